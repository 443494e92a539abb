import { isSluiceError, messageOf } from "@/lib/api/errors";
import type { Refusal, RefusalCause } from "@/lib/api/steps";
import { statusOf, type Reply } from "./http/reply";
import { isStatusError } from "./status-error";

const ADMISSION = /admission webhook .* denied the request|failed calling webhook|ValidatingAdmissionPolicy/;

function causeOf({ status, message }: Reply, reasons: unknown[]): RefusalCause {
  // A webhook chooses its own status and words, so it is ruled out first.
  if (ADMISSION.test(message)) return "admission";
  if (/admission webhook .* does not support dry run/.test(message)) return "no-dry-run";
  if (/more than one PodDisruptionBudget/.test(message)) return "budgets-overlap";
  if (reasons.includes("NamespaceTerminating")) return "namespace-terminating";
  if (reasons.includes("DisruptionBudget") || /disruption budget|^poddisruptionbudgets?\b/i.test(message)) {
    return "budget";
  }
  if (status === 401) return "unauthenticated";
  if (status === 403) return "forbidden";
  if (status === 409) return "conflict";
  if (status === 429) return "throttled";
  return status >= 500 || status === 408 || status < 300 ? "uncertain" : "rejected";
}

export function refusalOf(reply: Reply): Refusal {
  const causes = statusOf(reply.body)?.details?.causes ?? [];
  const reasons = causes.map(({ reason }) => reason);
  // A budget's name and numbers are in its cause alone.
  const detail = causes.find(({ reason }) => reason === "DisruptionBudget")?.message;
  const message = [reply.message || `The server answered ${reply.status}.`, detail].filter(Boolean).join(" ");
  const { retryAfterSeconds } = reply;
  return { cause: causeOf(reply, reasons), message, ...(retryAfterSeconds && { retryAfterSeconds }) };
}

/** For a request that threw. */
export function refusalFor(error: unknown): Refusal {
  if (isStatusError(error)) return refusalOf(error.reply);
  const isLogin = isSluiceError(error) && error.code === "cluster-login";
  return { cause: isLogin ? "unauthenticated" : "uncertain", message: messageOf(error) };
}
