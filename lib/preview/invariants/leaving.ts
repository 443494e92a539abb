/** Every pod that has to leave does. */
import { ownerOf } from "@/lib/cluster/owners/list";
import { isDaemon, isFinished, isMirror } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { backendsOf } from "@/lib/cluster/webhooks";
import {
  isSurelyBlocked,
  subjectOf,
  withFate,
  type Fate,
  type Lateness,
  type Move,
  type WhyBlocked,
} from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import { cordonRefusal } from "../scenario";
import type { Simulation } from "../simulate/simulation";
import { breaches, type Breach } from "./breach";

const isDead = (state: ClusterState, node: string): boolean => state.get("Node", node)?.ready === "Unknown";

/** Whatever else holds a pod, on a dead node it would not finish terminating either. */
function causesOf(
  { state, options }: Simulation,
  { node, fate: { why } }: Move<Fate & { outcome: "blocked" }>,
): WhyBlocked[] {
  const isHidden = why.reason !== "dead-node" && isDead(state, node) && !options.poweredOff;
  return isHidden && !options.skipWaitForDeleteTimeoutSeconds ? [{ reason: "dead-node", node }, why] : [why];
}

const mayWrite = ({ pod, workload }: Move): boolean =>
  pod.spec.claims.length > 0 || ownerOf(workload).keepsNames === true;

export function everyPodLeaves(simulation: Simulation): Breach[] {
  const { state, options, moves, lockedOut, comeBack } = simulation;
  return [
    ...breaches(
      "misses-deadline",
      moves.filter((move): move is Move & { late: Lateness } => move.late !== undefined),
    ),
    ...breaches(
      "may-still-run",
      options.poweredOff ? moves.filter((move) => move.taken && !isFinished(move.pod) && mayWrite(move)) : [],
    ),
    // It is not Ready now, so no workload's count shows that it does not return.
    ...breaches(
      "stays-down",
      withFate(moves, "pending").filter(({ pod, node }) => !pod.ready && isDead(state, node)),
    ),
    // A node that cannot be cordoned is one breach, with or without pods.
    ...breaches(
      "blocked",
      withFate(moves, "blocked")
        .filter((move) => isSurelyBlocked(move) && move.fate.why.reason !== "cordon")
        .flatMap((move) => causesOf(simulation, move).map((why) => ({ ...move, why }))),
    ),
    ...breaches("returns", withFate(moves, "returns")),
    ...breaches(
      "left-on-node",
      moves.filter(({ pod, stopped }) => stopped && !isDaemon(pod) && !isMirror(pod)),
    ),
    ...breaches(
      "locked-out",
      lockedOut.map(({ node, webhook }) => {
        const about = backendsOf(state, webhook).map((pod) => subjectOf(state, pod));
        return { node, webhook, about, isAwaited: comeBack };
      }),
    ),
  ];
}

export function drainCanBegin({ nodes, moves, options, config }: Prediction): Breach[] {
  const left = moves.filter(({ pod }) => !isDaemon(pod) && !isMirror(pod) && !isFinished(pod)).length;
  const selectsNothing = options.podSelector && left > 0 && moves.every(({ fate }) => fate.outcome === "stays");
  return [
    ...breaches(
      "not-cordoned",
      nodes.flatMap((node) => {
        const refusal = cordonRefusal(config, node);
        return refusal ? { node, refusal, about: withFate(moves, "blocked").filter((move) => move.node === node) } : [];
      }),
    ),
    ...breaches(
      "lacks-option",
      moves.flatMap((move) => move.lacks.map((option) => ({ ...move, option }))),
    ),
    ...breaches(
      "may-not-surge",
      moves.filter(({ surged, pod }) => surged && config.surgeDenials?.has(pod.namespace)),
    ),
    ...breaches("nothing-selected", selectsNothing ? [{ left, about: [] }] : []),
  ];
}
