import type { Outcome } from "@/lib/api/common";
import { distinct, least, type Group } from "@/lib/api/group";
import { say, textOf } from "@/lib/api/message";
import { consentSchema, type Consent, type PreviewPod } from "@/lib/api/preview";
import { fullName } from "@/lib/api/preview-tables";
import { isDaemon, isFinished, isMirror, livePod } from "@/lib/cluster/pods";
import { outcomeOf, type Fate, type Move } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";

const WORST_FIRST: readonly Outcome[] = ["blocked", "pending", "unknown", "returns", "gone", "moves", "stays"];

const NOTES = {
  "not-selected": "not selected",
  "long-deleted": "terminating for too long to wait for",
  daemon: "daemon pod",
  mirror: "mirror pod",
  "serves-roll": "part of a roll",
  cordon: "its node cannot be cordoned",
  refused: "refused by the API server",
  budget: "held by its budget",
  "budgets-overlap": "several budgets select it",
  pace: "held by the careful pace",
  "never-finishes": "waited for, and never finishes",
  "dead-node": "its node is unreachable",
  finalizers: "held by finalizers",
  "deletion-refused": "its deletion is refused",
  "no-owner": "no controller",
  "namespace-terminating": "its namespace is being deleted",
  "job-failed": "its Job fails",
  "index-failed": "its index fails",
  "not-wanted": "its controller wants no other",
  "no-node": "no node can take it",
  quota: "over quota",
  admission: "admission refuses its replacement",
  "name-taken": "its replacement waits until it is gone",
  "ordered-set": "waits for a lower member",
  "webhook-down": "a webhook is down",
  "priority-class-missing": "its priority class is missing",
  kubelet: "its template names a node",
  "custom-scheduler": "custom scheduler",
  "unknown-controller": "unknown controller",
  "device-claim": "device claim",
  unmodelled: "uses a field that is not modelled",
  forbidden: "depends on what may not be listed",
  absent: "its volume is not in the snapshot",
};

/** Each pod that is on the nodes now, with the moves of its replacements in a roll. */
export function moveChainsOf({ state, moves }: Prediction): Group<Move>[] {
  const byPod = new Map(moves.map((move) => [move.pod.uid, move]));
  const from = (move: Move): Group<Move> => {
    const next = byPod.get(move.successor ?? "");
    return next ? [move, ...from(next)] : [move];
  };
  return moves.filter(({ pod, node }) => livePod(state, pod)?.node === node).map(from);
}

export const consentsOf = ({ moves }: Prediction): Consent[] =>
  consentSchema.shape.option.options.flatMap((option) => {
    const workloads = distinct(
      moves.flatMap(({ needs, workload }) => (needs.includes(option) ? fullName(workload) : [])),
    );
    return workloads.length > 0 ? [{ option, workloads }] : [];
  });

export function previewPodOf({ tight }: Prediction, chain: Group<Move>): PreviewPod {
  const [{ pod, node, workload, surged }] = chain;
  const worst = least(chain, (move) => [WORST_FIRST.indexOf(outcomeOf(move)), Number(move.untilNodeReturns)]);
  const outcome = outcomeOf(worst);
  const { fate } = chain.findLast((move) => move.fate.outcome !== "stays") ?? worst;
  const notes = [
    noteOn(worst),
    chain.length > 1 && `moved ${chain.length === 2 ? "twice" : `${chain.length} times`} in all`,
    chain.some((move) => tight.has(move.pod.uid)) && "tight fit",
  ];
  return {
    uid: pod.uid,
    namespace: pod.namespace,
    name: pod.name,
    node,
    workload,
    outcome,
    target: outcome === "moves" && fate.outcome === "moves" ? fate.node : null,
    note: notes.filter(Boolean).join("; ") || undefined,
    daemon: isDaemon(pod) || isMirror(pod),
    surge: surged,
    untilNodeReturns: outcome === "pending" && worst.untilNodeReturns,
  };
}

function noteOn(move: Move): string | undefined {
  const { pod, fate, lacks, unknowns, surged, untilNodeReturns } = move;
  if (lacks.length > 0) return lacks.map((option) => textOf(say`needs ${{ option }}`)).join(" and ");
  if (unknowns[0] && outcomeOf(move) === "unknown") return NOTES[unknowns[0].reason];
  if (move.stopped && !isDaemon(pod) && !isMirror(pod)) return "not selected, and stops with the node";
  if (move.late) return "lost with the node at the deadline";
  if (move.waitedFor && fate.outcome === "gone") return "waited for until it finishes";
  if (untilNodeReturns) return `until ${move.node} returns`;
  if (fate.outcome === "gone" && !fate.why) return isFinished(pod) ? "finished" : "terminating already";
  if (move.operatorSays && fate.outcome === "moves") return "when its operator lets it";
  return surged ? "its replacement starts first" : reasonFor(fate);
}

function reasonFor(fate: Fate): string | undefined {
  if ("node" in fate) return fate.outcome === "returns" ? `lands on ${fate.node}` : undefined;
  return fate.why && NOTES[typeof fate.why === "string" ? fate.why : fate.why.reason];
}
