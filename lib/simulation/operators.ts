import type { Refusal } from "@/lib/api/steps";
import type { Pod } from "@/lib/cluster/objects";
import { operatorOf, reactionTo } from "@/lib/cluster/operators/list";
import type { Reaction } from "@/lib/cluster/operators/operator";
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
  const reaction: Reaction | undefined = isActive(pod) ? reactionTo(world.state, pod) : undefined;
  const signal = operatorOf(pod)?.signal;
  const isTheirs = !refusal || refusal.cause === "budget" || signal?.test(refusal.message);
  if (!reaction || !isTheirs) return refusal;
  const turnedAway: Refusal = refusal ?? { cause: "admission", message: reaction.says };
  const note = (): void => world.record({ type: "operator-acts", pod, says: reaction.says });

  switch (reaction.step) {
    case "switch-over":
      // Without a budget, the pod is gone before the operator has acted.
      if (refusal) note();
      else world.record({ type: "fails-over", pod });
      if (refusal) swapLabel(world, reaction.label, pod, reaction.to);
      return refusal;
    case "release":
      if (refusal) note();
      return undefined;
    case "migrate":
      note();
      if (controllers.startSuccessor(pod)) world.deletePod(pod, "rolled");
      return turnedAway;
    case "restart":
      note();
      world.deletePod(pod, "rolled");
      return turnedAway;
    case "refuse":
      return turnedAway;
    case "wait":
      return signal ? turnedAway : refusal;
    case "hold":
      return refusal;
  }
}
