import { isOneOff, workOf } from "@/lib/cluster/completion";
import type { Pod } from "@/lib/cluster/objects";
import { ownerOf } from "@/lib/cluster/owners/list";
import { isFinished, isTerminating, podsOn } from "@/lib/cluster/pods";
import { replacementFor } from "@/lib/cluster/replacement";
import type { ClusterState } from "@/lib/cluster/state";
import { CORDON_TAINT, tolerates } from "@/lib/cluster/taints";
import { builtInKind, controllerOf, workloadOf } from "@/lib/cluster/workloads";
import type { PlannedPod, RunEvent } from "../events";
import { followsWork, isUnforeseen } from "../forecast";
import type { PolicyInput } from "../policy-input";
import type { NodeProgress } from "../run";
import { selectPods } from "./selection";
import { attachedVolumes } from "./volumes";

function isReplaceable(state: ClusterState, pod: Pod): boolean {
  if (!pod.owner || isFinished(pod) || isOneOff(state, pod)) return false;
  const kind = builtInKind(pod.owner);
  if (kind && !state.gaps.has(kind) && !controllerOf(state, pod)) return false;
  // Other controllers have replaced a terminating pod already.
  return !isTerminating(pod) || (kind !== undefined && ownerOf(pod.owner).keepsNames === true);
}

function plannedPod(state: ClusterState, pod: Pod, node: string): PlannedPod {
  const { uid, key, namespace, name } = pod;
  const replaceable = isReplaceable(state, pod);
  const next = replaceable ? (replacementFor(state, pod) ?? { ...pod, node: undefined }) : undefined;
  const mayReturn = next !== undefined && (next.node !== undefined || tolerates(next.spec.tolerations, CORDON_TAINT));
  const volumes = attachedVolumes(state, pod, node);
  const onDeadNode = state.get("Node", node)?.ready === "Unknown" || undefined;
  const workload = workloadOf(state, pod);
  return { uid, key, namespace, name, node, workload, replaceable, mayReturn, onDeadNode, volumes };
}

const choicesOn = ({ state, run, now }: PolicyInput, node: NodeProgress) =>
  selectPods(state, node.name, run.plan.options, now).flatMap((choice) =>
    choice.stays || (choice.waitedFor && !followsWork(run)) ? [] : [choice],
  );

const podsToTake = (input: PolicyInput, node: NodeProgress) =>
  choicesOn(input, node).filter(({ needs }) => needs.every((need) => input.run.plan.options[need]));

export const holdsUnforeseenPod = (input: PolicyInput, node: NodeProgress): boolean =>
  podsToTake(input, node).some(({ pod }) => !isFinished(pod) && isUnforeseen(input.run, pod));

/** Fixes which pods the run takes from a cordoned node. It takes no other unless a person says so. */
export function planPods(input: PolicyInput, node: NodeProgress): RunEvent {
  const { state, run } = input;
  const pods = podsToTake(input, node)
    .filter(({ pod }) => !run.pods.has(pod.uid) && (isFinished(pod) || !isUnforeseen(run, pod)))
    .map(({ pod, waitedFor }) => ({
      ...plannedPod(state, pod, node.name),
      ...(waitedFor && { work: workOf(state, pod) }),
    }));
  return { type: "pods-planned", node: node.name, pods };
}

/** Pods that have landed on the node since, replacements that came back among them. */
export function arrivals(input: PolicyInput, node: NodeProgress): RunEvent[] {
  const { state, run } = input;
  if (podsOn(state, node.name).every((pod) => run.pods.has(pod.uid))) return [];
  return choicesOn(input, node)
    .filter(({ pod }) => !isFinished(pod) && !run.pods.has(pod.uid))
    .map(({ pod }) => ({ type: "pod-arrived", pod: plannedPod(state, pod, node.name) }));
}
