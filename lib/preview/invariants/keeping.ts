/** Nothing that holds data or unfinished work is destroyed, or left where it cannot be reached. */
import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { isOneOff, runsToCompletion } from "@/lib/cluster/completion";
import { ownAnnotations } from "@/lib/cluster/cordon-note";
import { claimsEndingWith, directoriesOnNode, volumesDeletedWith } from "@/lib/cluster/local-data";
import type { Node, Pod } from "@/lib/cluster/objects";
import { isFinished } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { workloadController } from "@/lib/cluster/workloads";
import { interrupted, withFate, type Move } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";
import { breaches, type Breach } from "./breach";

export function nothingIsLost({ state, how, options, moves, nodes }: Simulation): Breach[] {
  const stopped = interrupted(moves);
  const { gracePeriodSeconds = -1 } = options;
  // Nobody chooses a failure, so it goes against nobody's wishes.
  const chosen = how === "lost" ? [] : stopped;
  const marked = (how === "lost" ? [] : nodes).flatMap((name) => state.get("Node", name) ?? []).filter(protectionOf);
  const isWork = ({ pod }: Move): boolean => pod.owner !== undefined && runsToCompletion(pod);
  return [
    ...breaches(
      "volume-deleted",
      stopped.flatMap((move) => volumesDeletedWith(move.pod).map((volume) => ({ ...move, volume }))),
    ),
    ...breaches(
      "claim-deleted",
      moves
        .filter(({ pod, taken }) => taken && !isFinished(pod))
        .flatMap((move) => claimsEndingWith(state, move.pod).map((claim) => ({ ...move, claim }))),
    ),
    ...breaches(
      "left-behind",
      withFate(stopped, "moves").flatMap((move) =>
        directoriesOnNode(state, move.pod).map((directory) => ({ ...move, directory })),
      ),
    ),
    ...breaches(
      "work-lost",
      stopped.filter((move) => isWork(move) && losesWork(state, move)),
    ),
    ...breaches(
      "unreplaced",
      withFate(moves, "gone").filter(
        (move) => move.fate.why?.reason === "no-owner" || (move.fate.why && !isWork(move) && isOneOff(state, move.pod)),
      ),
    ),
    ...breaches(
      "killed-early",
      chosen.filter(({ pod }) => gracePeriodSeconds >= 0 && pod.spec.gracePeriodSeconds > gracePeriodSeconds),
    ),
    ...breaches("protected", [
      ...chosen.filter(({ pod }) => protectionOf(pod)).map((move) => ({ object: move.pod, about: [move] })),
      ...marked.map((node) => ({ object: node, about: [] })),
    ]),
  ];
}

/** A pod that has yet to start loses nothing, if another takes its place. */
const losesWork = (state: ClusterState, { pod, fate, workload }: Move): boolean =>
  pod.phase !== "Pending" ||
  (fate.outcome === "gone" && ((fate.why && "job" in fate.why) || !workloadController(state, workload)));

/** The annotation with which someone has asked an autoscaler not to disrupt it. */
export function protectionOf(object: Node | Pod): string | undefined {
  const annotations = object.kind === "Node" ? ownAnnotations(object) : object.annotations;
  const key =
    [ANNOTATIONS.doNotDisrupt, ANNOTATIONS.doNotEvict].find((name) => (annotations[name] ?? "false") !== "false") ??
    (annotations[ANNOTATIONS.safeToEvict] === "false" ? ANNOTATIONS.safeToEvict : undefined) ??
    (annotations[ANNOTATIONS.scaleDownDisabled] === "true" ? ANNOTATIONS.scaleDownDisabled : undefined);
  return key && `${key}=${annotations[key]}`;
}
