import { unacceptedOf } from "@/lib/api/acceptance";
import { FLAGS } from "@/lib/api/command";
import { count } from "@/lib/api/common";
import { isSluiceError } from "@/lib/api/errors";
import type { Finding, Preview } from "@/lib/api/preview";
import type { DrainRequest } from "@/lib/api/runs";
import { pastStartWarning } from "@/lib/api/schedule";
import type { Client } from "../client/client";
import { clusterOf } from "../command";
import { tell, warn } from "../terminal/output";
import { isInteractive, refused, requireConsent } from "../terminal/prompt";
import { during, progressOf } from "../terminal/status-line";
import { previewLines } from "../views/preview";
import { refusalLines } from "../views/refusal";

export const idsOf = (findings: Finding[]): string[] => findings.map(({ id }) => id);

/** Which findings are accepted: every one, only the request's, or also those that the person agrees to. */
type Accepting = "all" | "listed" | "asked";

/** Starts the run once every risk and blocker is accepted, and returns its id. */
export async function startAccepted(
  client: Client,
  request: DrainRequest,
  accepting: Accepting,
  stop: AbortSignal,
): Promise<string> {
  const warning = pastStartWarning(request.schedule, Date.now());
  if (warning) warn(warning);
  if (warning && accepting !== "all" && isInteractive()) await requireConsent("start now", stop);
  const accept = [...request.accept];
  const manner = { acceptsAll: accepting === "all", onProgress: progressOf("Planning the roll") };
  // Through a server, --yes is refused once for the findings that it then names.
  const unattended = (!isInteractive() && !(accepting === "all" && client.remote)) || undefined;
  for (;;) {
    if (stop.aborted) throw refused("Interrupted");
    try {
      return (await during("Previewing", () => client.startRun({ ...request, accept, unattended }, manner))).id;
    } catch (error) {
      if (!isSluiceError(error) || error.code !== "unaccepted") throw error;
      const preview = error.details.preview as Preview;
      tell([...previewLines(preview, clusterOf(client)), ""]);
      requireAcceptable(preview);
      const unaccepted = unacceptedOf(preview.findings, { ...request, accept });
      if (accepting === "listed" || !isInteractive()) tell(refusalLines(unaccepted, request.cluster !== undefined));
      const findings = count(unaccepted.length, "finding");
      if (accepting === "listed")
        throw refused(`This has ${findings} that ${request.cluster ? "the plan" : "--accept"} does not name`);
      await requireConsent(
        `accept ${findings} and ${preview.options.roll ? "roll" : "drain"} on ${clusterOf(client)}`,
        stop,
      );
      accept.push(...idsOf(preview.findings));
    }
  }
}

function requireAcceptable({ findings }: Preview): void {
  const needed = findings.filter(({ acceptable }) => !acceptable);
  if (needed.length === 0) return;
  const flags = new Set(needed.flatMap(({ option }) => (option ? FLAGS[option] : [])));
  if (flags.size === 0) throw refused("This has a blocker that cannot be accepted");
  throw refused(`This needs ${[...flags].join(" and ")}, which --yes does not stand in for`);
}
