import type { Refusal } from "@/lib/api/steps";
import type { Pod } from "@/lib/cluster/objects";
import { operatorOf, reactionTo } from "@/lib/cluster/operators/list";
import { isActive, podWith } from "@/lib/cluster/pods";
import type { ControllerManager } from "./controllers/manager";
import type { World } from "./world";

function swapLabel({ state }: World, label: string, one: Pod, other: Pod): void {
  state.put(podWith(one, { labels: { ...one.labels, [label]: other.labels[label] ?? "" } }));
  state.put(podWith(other, { labels: { ...other.labels, [label]: one.labels[label] ?? "" } }));
}

/**
 * The answer to an eviction once the pod's operator has had its say. `refusal` is what the server would answer without.
 * A drain keeps asking, so an operator that acts on the cordon can just as well act here.
 */
export function afterOperator(
  world: World,
  controllers: ControllerManager,
  pod: Pod,
  refusal: Refusal | undefined,
): Refusal | undefined {
  const reaction = isActive(pod) ? reactionTo(world.state, pod) : undefined;
  const signal = operatorOf(pod)?.signal;
  const isTheirs = !refusal || refusal.cause === "budget" || signal?.test(refusal.message);
  if (!reaction || !isTheirs) return refusal;
  const { step, says } = reaction;
  const isIntercepted = signal !== undefined && step !== "hold";
  if (!refusal && !isIntercepted) {
    // Nothing holds the pod, so it is gone before its operator has acted.
    if (step === "switch-over") world.record({ type: "fails-over", pod });
    return undefined;
  }
  world.record({ type: "operator-answers", pod, reaction });
  if (step === "release") return undefined;
  if (step === "switch-over") swapLabel(world, reaction.label, pod, reaction.to);
  if (step === "restart" || (step === "migrate" && controllers.startSuccessor(pod, reaction.nodeSelector)))
    world.deletePod(pod, "rolled");
  return refusal ?? { cause: "admission", message: says };
}
