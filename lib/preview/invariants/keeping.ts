/** Nothing that holds data or unfinished work is destroyed, or left where it cannot be reached. */
import { listed } from "@/lib/api/common";
import { secondsIn } from "@/lib/api/duration";
import { distinct } from "@/lib/api/group";
import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { isOneOff, runsToCompletion } from "@/lib/cluster/completion";
import { ownAnnotations } from "@/lib/cluster/cordon-note";
import { claimsEndingWith, directoriesOnNode, volumesDeletedWith } from "@/lib/cluster/local-data";
import type { Node, Pod } from "@/lib/cluster/objects";
import { claimsDeletedWith } from "@/lib/cluster/operators/list";
import { isFinished } from "@/lib/cluster/pods";
import { timeOfState } from "@/lib/cluster/starting";
import type { ClusterState } from "@/lib/cluster/state";
import { workloadController } from "@/lib/cluster/workloads";
import { interrupted, withFate, type Move } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";
import { breaches, type Breach } from "./breach";

export function nothingIsLost({ state, how, options, moves, nodes, config }: Simulation): Breach[] {
  const stopped = interrupted(moves);
  const { gracePeriodSeconds = -1 } = options;
  // Nobody chooses a failure, so it goes against nobody's wishes.
  const chosen = how === "lost" ? [] : stopped;
  const marked = (how === "lost" ? [] : nodes)
    .flatMap((name) => state.get("Node", name) ?? [])
    .filter((node) => protectionOf(node));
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
        .flatMap((move) =>
          distinct([...claimsEndingWith(state, move.pod), ...claimsDeletedWith(state, move.pod)]).map((claim) => ({
            ...move,
            claim,
          })),
        ),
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
      ...chosen
        .filter(({ pod }) => protectionOf(pod, timeOfState(state, config.now)))
        .map((move) => ({ object: move.pod, about: [move] })),
      ...marked.map((node) => ({ object: node, about: [] })),
    ]),
  ];
}

/** A pod that has yet to start loses nothing, if another takes its place. */
const losesWork = (state: ClusterState, { pod, fate, workload }: Move): boolean =>
  pod.phase !== "Pending" ||
  (fate.outcome === "gone" && ((fate.why && "job" in fate.why) || !workloadController(state, workload)));

/**
 * IsDoNotDisruptActive in pkg/utils/pod/scheduling.go of github.com/kubernetes-sigs/karpenter at 226646810: on a pod the
 * value may be a duration, which counts from its start.
 */
function hasRunOut(object: Node | Pod, value: string, now: number): boolean {
  return object.kind === "Pod" && now >= (object.startedAt ?? Infinity) + secondsIn(value) * 1000;
}

/** How someone has asked that it not be disrupted, in a way that does not hold a drain. Without `now`, no time has run out. */
export function protectionOf(object: Node | Pod, now = -Infinity): string | undefined {
  const annotations = object.kind === "Node" ? ownAnnotations(object) : object.annotations;
  const asks = (value = "false"): boolean => value !== "false" && !hasRunOut(object, value, now);
  const key =
    [ANNOTATIONS.doNotDisrupt, ANNOTATIONS.doNotEvict].find((name) => asks(annotations[name])) ??
    (annotations[ANNOTATIONS.safeToEvict] === "false" ? ANNOTATIONS.safeToEvict : undefined) ??
    (annotations[ANNOTATIONS.scaleDownDisabled] === "true" ? ANNOTATIONS.scaleDownDisabled : undefined);
  if (key) return `The annotation ${key}=${annotations[key]} holds an autoscaler back, but not a drain.`;
  // core/v1/types.go of k8s.io/api at 10b39a39b, alpha in 1.37.
  const responders = object.kind === "Pod" ? object.spec.evictionResponders : [];
  if (responders.length === 0) return undefined;
  return `An EvictionRequest would let ${listed(responders)} prepare it to stop, and the eviction that a drain makes does not.`;
}
