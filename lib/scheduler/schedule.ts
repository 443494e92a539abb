import type { Node, Pod } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { byChance, draw } from "./draw";
import { Fit } from "./filters";
import { layoutOf } from "./layout";
import { awaitsVictims, preempt, type Preemption } from "./preemption";
import type { Rejection } from "./rejection";
import { bestNodes } from "./scores";

export type Decision =
  | { outcome: "placed"; node: string; feasible: number; tied: boolean }
  | { outcome: "unschedulable"; rejections: readonly Rejection[]; preemption?: Preemption };

/** Beyond this many nodes the real scheduler scores a sample from a start that nobody can know, so a small one will do. */
const FULLY_SEARCHED = 100;
const SAMPLE = 10;

/** What the scheduler would do with the pod now. The seed settles what the real one leaves to chance. */
export function schedule(state: ClusterState, pod: Pod, seed = 0, among = layoutOf(state).names): Decision {
  const fit = new Fit(state, pod);
  const nominated = state.get("Node", pod.nominatedNode ?? "");
  if (nominated && !fit.firstRejection(nominated))
    return { outcome: "placed", node: nominated.name, feasible: 1, tied: false };

  const sampled = among.length > FULLY_SEARCHED;
  const start = sampled ? draw(seed, pod.key) : 0;
  const feasible: Node[] = [];
  const rejections = new Map<Node, Rejection>();
  for (let step = 0; step < among.length && !(sampled && feasible.length === SAMPLE); step++) {
    const node = state.get("Node", among[(start + step) % among.length] ?? "");
    const rejection = node && fit.firstRejection(node);
    if (rejection) rejections.set(node, rejection);
    else if (node) feasible.push(node);
  }

  const [best, equal] = bestNodes(state, pod, feasible).toSorted(byChance(seed, pod.key));
  if (best) return { outcome: "placed", node: best.name, feasible: feasible.length, tied: equal !== undefined };
  const preemption = awaitsVictims(state, pod) ? undefined : preempt(state, pod, fit, rejections, seed);
  return { outcome: "unschedulable", rejections: [...rejections.values()], preemption };
}

/** Whether some node outside `avoid` would take the pod as things stand, without preemption. */
export function fitsSomewhere(state: ClusterState, pod: Pod, avoid?: ReadonlySet<string>): boolean {
  if (pod.node !== undefined) return !avoid?.has(pod.node);
  const fit = new Fit(state, pod);
  return layoutOf(state).names.some((name) => {
    const node = avoid?.has(name) ? undefined : state.get("Node", name);
    return node !== undefined && !fit.firstRejection(node);
  });
}
