import { count, listed } from "@/lib/api/common";
import { groups } from "@/lib/api/group";
import { say } from "@/lib/api/message";
import { minorOf } from "@/lib/cluster/control-plane";
import { subjectsOf } from "../invariants/breach";
import type { Prediction } from "../outcomes/prediction";
import { sentence } from "./phrases";
import type { Breaches, Rule, Wording } from "./rule";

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

export const dryRunInconclusive: Rule<Prediction> = (breaches) =>
  groups(breaches.of("unanswered"), ({ request, refusal }) => `${request} ${refusal.cause}`).map((explains) => {
    const [{ request, refusal }] = explains;
    const [cordons, pods] = [explains.flatMap(({ node }) => node ?? []), explains.flatMap(subjectsOf).length];
    const { what, instead } = request === "admission" ? { what: "the eviction", instead: "" } : UNCHECKED[request];
    const unchecked = [
      ...(cordons.length > 0 ? [`the cordon of ${listed(cordons)}`] : []),
      ...(pods > 0 ? [`${what} of ${count(pods, "pod")}`] : []),
    ];
    return {
      code: "dry-run-inconclusive",
      cause: request === "admission" ? refusal.cause : `${request} ${refusal.cause}`,
      title: say`Admission and rights were not checked for ${listed(unchecked)}.`,
      detail: say`The dry run gave no verdict: ${sentence(refusal.message)}${instead && ` ${instead}`}`,
      remedy:
        refusal.cause === "no-dry-run"
          ? "Ask whoever runs that webhook whether it will allow the real request."
          : "Preview again to repeat the check.",
      explains,
    };
  });

export const admissionNotAsked: Rule<Prediction> = (_, { state, moves }) =>
  (["creations", "deletions"] as const).flatMap((request) => {
    const { what, instead, verb } = UNCHECKED[request];
    const pods = moves.filter(({ pod }) => state.answers?.unanswered[request].get(pod.uid)?.cause === "forbidden");
    if (pods.length === 0) return [];
    return {
      code: "admission-not-asked",
      cause: `${request} forbidden`,
      title: say`Admission was not asked about ${what} of ${count(pods.length, "pod")}.`,
      detail: say`Its dry run needs the right to ${verb} pods. ${instead}`,
      remedy: say`To have it checked, preview as someone who may ${verb} pods.`,
    };
  });

export function serverWarnings(_: Breaches, { state }: Prediction): Wording[] {
  const warnings = state.answers?.warnings ?? [];
  if (warnings.length === 0) return [];
  const more = warnings.length > MOST_WARNINGS ? ` There are ${warnings.length - MOST_WARNINGS} more.` : "";
  return [
    {
      code: "server-warning",
      title: say`The API server gave ${count(warnings.length, "warning")} in the dry run.`,
      detail: warnings.slice(0, MOST_WARNINGS).map(sentence).join(" ") + more,
      remedy: "A warning refuses nothing today. Tell whoever owns what it names.",
    },
  ];
}

export function untestedVersion(_: Breaches, { state }: Prediction): Wording[] {
  const minor = minorOf(state.answers?.version);
  if (minor === undefined || (minor >= TESTED.oldest && minor <= TESTED.newest)) return [];
  const age = minor < TESTED.oldest ? "older" : "newer";
  return [
    {
      code: "untested-version",
      cause: age,
      title: say`Kubernetes 1.${minor} is ${age} than what Sluice is tested with.`,
      detail: say`Its model has been compared with 1.${TESTED.oldest} and 1.${TESTED.newest}, and the scheduler and controllers of this version may differ.`,
      remedy: age === "newer" ? "Look for a newer Sluice." : "Read placements as estimates.",
    },
  ];
}
