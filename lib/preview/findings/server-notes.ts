import { count } from "@/lib/api/common";
import type { Refusal } from "@/lib/api/steps";
import { groups } from "@/lib/api/group";
import type { Prediction } from "../prediction";
import { sentence } from "./phrases";
import type { RuleFinding } from "./rule-finding";

/** The minor versions of Kubernetes 1 that the model has been compared with. */
const TESTED = { oldest: 30, newest: 34 };
const MOST_WARNINGS = 5;

const UNCHECKED = {
  creations: {
    what: "the replacement",
    instead:
      "Pod Security, LimitRanges and what controllers report are taken into account. Webhooks and policies are not.",
    verb: "create",
  },
  deletions: {
    what: "the deletion",
    instead: "A webhook or policy covers it, and if that denies the kubelet's delete, the pod stays Terminating.",
    verb: "delete",
  },
};

/** A drain needs neither right, so lacking one is no alarm. Any other failure leaves open what the right would have shown. */
export function unanswered({ state, moves }: Prediction): RuleFinding[] {
  return (["creations", "deletions"] as const).flatMap((request) => {
    const { what, instead, verb } = UNCHECKED[request];
    const open = moves.flatMap((move) => {
      const refusal: Refusal | undefined = state.answers?.unanswered[request].get(move.pod.uid);
      return refusal ? [{ ...move, refusal }] : [];
    });
    return groups(open, ({ refusal }) => refusal.cause).map((about): RuleFinding => {
      const [{ refusal }] = about;
      const title = `Admission was not asked about ${what} of ${count(about.length, "pod")}.`;
      const cause = `${request} ${refusal.cause}`;
      if (refusal.cause !== "forbidden") {
        const detail = `The dry run gave no verdict: ${sentence(refusal.message)} ${instead}`;
        const remedy = "Preview again to repeat the check.";
        return { code: "dry-run-inconclusive", severity: "risk", cause, title, detail, remedy, about };
      }
      return {
        code: "admission-not-asked",
        severity: "info",
        cause,
        title,
        detail: `Its dry run needs the right to ${verb} pods. ${instead}`,
        remedy: `To have it checked, preview as someone who may ${verb} pods.`,
        about: [],
      };
    });
  });
}

export function serverWarnings({ state }: Prediction): RuleFinding[] {
  const warnings = state.answers?.warnings ?? [];
  if (warnings.length === 0) return [];
  const more = warnings.length > MOST_WARNINGS ? ` There are ${warnings.length - MOST_WARNINGS} more.` : "";
  return [
    {
      code: "server-warning",
      severity: "info",
      title: `The API server gave ${count(warnings.length, "warning")} in the dry run.`,
      detail: warnings.slice(0, MOST_WARNINGS).map(sentence).join(" ") + more,
      remedy: "A warning refuses nothing today. Tell whoever owns what it names.",
      about: [],
    },
  ];
}

export function untestedVersion({ state }: Prediction): RuleFinding[] {
  const [, major, minor] = (/^v?(\d+)\.(\d+)/.exec(state.answers?.version ?? "") ?? []).map(Number);
  if (minor === undefined || (major === 1 && minor >= TESTED.oldest && minor <= TESTED.newest)) return [];
  const age = major === 1 && minor < TESTED.oldest ? "older" : "newer";
  return [
    {
      code: "untested-version",
      severity: "info",
      cause: age,
      title: `Kubernetes ${major}.${minor} is ${age} than what Sluice is tested with.`,
      detail: `Its model has been compared with 1.${TESTED.oldest} and 1.${TESTED.newest}, and the scheduler and controllers of this version may differ.`,
      remedy: age === "newer" ? "Look for a newer Sluice." : "Read placements as estimates.",
      about: [],
    },
  ];
}
