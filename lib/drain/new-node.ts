import { memo } from "@/lib/cluster/memo";
import { promisesNode } from "@/lib/cluster/node-groups/answers";
import { nodeGroups } from "@/lib/cluster/node-groups/list";
import type { NodeGroup } from "@/lib/cluster/node-groups/node-group";
import type { Pod } from "@/lib/cluster/objects";
import { livePod } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { growthFor } from "@/lib/scheduler/new-nodes";
import { expectsNewNode } from "./forecast";
import { outlasted, SETTLE_MS, type PolicyInput } from "./policy-input";
import type { PodProgress } from "./run";

const answersOf = memo<readonly NodeGroup[], Map<string, boolean>>(() => new Map());

/** Whether some group could grow by a node that takes the pod. Replicas share the answer until the groups change. */
export function mayGetNode(state: ClusterState, pod: Pod): boolean {
  const groups = nodeGroups(state);
  if (groups.length === 0) return false;
  const [answers, alike] = [answersOf(groups), [pod.owner?.uid, ...pod.spec.claims].join()];
  if (!answers.has(alike)) answers.set(alike, growthFor(state, pod) !== undefined);
  return answers.get(alike) === true;
}

export interface AwaitedNode {
  /** A clause for the pod's line while it waits. */
  message: string;
  /** Set once the node is not going to come. */
  setback?: { kind: "pending" | "failing"; message: string };
}

/** How a replacement that finds no node stands with the autoscaler, where one has a part in it. */
export function awaitedNode(input: PolicyInput, pod: PodProgress): AwaitedNode | undefined {
  const { state, run } = input;
  const { replacement } = pod;
  const live = replacement && livePod(state, replacement);
  if (!live || live.node || live.unschedulable === undefined) return undefined;
  const foreseen = expectsNewNode(run, pod);
  const answer = state.get("Event", live.uid);
  const said = answer ? ` (${answer.source || "the autoscaler"} says: ${answer.message})` : "";
  const message = `its replacement ${live.name} is waiting for a new node${said}`;

  if (answer && !promisesNode(answer)) {
    const refusal = `its replacement ${live.name} gets no new node${said}`;
    if (foreseen || pod.surge) return { message, setback: { kind: "failing", message: refusal } };
    const isSettled = pod.goneAt !== undefined && input.reached(pod.goneAt + SETTLE_MS);
    return isSettled ? { message, setback: { kind: "pending", message: refusal } } : undefined;
  }
  if (!answer && !foreseen && !mayGetNode(state, live)) return undefined;
  const { recoveryTimeoutSeconds } = run.plan.options;
  if (!outlasted(input, replacement.createdAt, recoveryTimeoutSeconds)) return { message };
  const late = `no new node took its replacement ${live.name} within ${recoveryTimeoutSeconds}s`;
  return { message, setback: { kind: "failing", message: late } };
}
