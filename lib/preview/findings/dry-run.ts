import { count, listed } from "@/lib/api/common";
import { judgeEviction } from "@/lib/cluster/budgets";
import { groups } from "@/lib/api/group";
import type { Prediction } from "../prediction";
import { isInconclusive, standingRefusal } from "../question";
import { kubectl, podsNamed, sentence } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

/** The server refuses now what the budgets, as Sluice reads them, allow now. The server is the one that decides. */
export function serverDisagrees(prediction: Prediction): RuleFinding[] {
  const { state, config, moves } = prediction;
  const disputed = moves.flatMap((move) => {
    const refusal = config.refusals?.pods.get(move.pod.uid);
    const leaves = move.taken && refusal?.cause === "budget" && !standingRefusal(prediction, move.pod.uid);
    return leaves && judgeEviction(state, move.pod).allowed ? [{ ...move, refusal }] : [];
  });
  return byWorkload(disputed).map((about) => ({
    code: "server-disagrees",
    severity: "risk",
    title: `The API server refuses for now to evict ${podsNamed(about)}.`,
    detail: `The budget seems to allow it, yet the dry run says: ${sentence(about[0].refusal.message)}`,
    remedy: "Preview again in a moment. If this stays, the drain may wait on that budget.",
    command: kubectl(about[0].pod, "get", "pdb"),
    about,
  }));
}

export function dryRunInconclusive({ nodes, moves, config: { refusals } }: Prediction): RuleFinding[] {
  if (!refusals) return [];
  const answers = [
    ...nodes.map((node) => ({ node, move: undefined, refusal: refusals.nodes.get(node) })),
    ...moves.map((move) => ({ node: undefined, move, refusal: refusals.pods.get(move.pod.uid) })),
  ].flatMap(({ refusal, ...subject }) => (refusal && isInconclusive(refusal) ? [{ ...subject, refusal }] : []));
  return groups(answers, ({ refusal }) => refusal.cause).map((group) => {
    const [{ refusal }] = group;
    const [cordons, about] = [group.flatMap(({ node }) => node ?? []), group.flatMap(({ move }) => move ?? [])];
    const unchecked = [
      ...(cordons.length > 0 ? [`the cordon of ${listed(cordons)}`] : []),
      ...(about.length > 0 ? [`the eviction of ${count(about.length, "pod")}`] : []),
    ];
    return {
      code: "dry-run-inconclusive",
      // What went unchecked may be the very thing that refuses, so this is never called safe.
      severity: "risk",
      cause: refusal.cause,
      title: `Admission and rights were not checked for ${listed(unchecked)}.`,
      detail: `The dry run gave no verdict: ${sentence(refusal.message)}`,
      remedy:
        refusal.cause === "no-dry-run"
          ? "Ask whoever runs that webhook whether it will allow the real request."
          : "Preview again to repeat the check.",
      about,
    };
  });
}
