import type { PodEvent } from "../objects";

/**
 * Whether an event says that a node is coming. The scheduler has a FailedScheduling of its own, which says nothing of that.
 * EKS Auto Mode is Karpenter under another name, by its release notes of 2025-09-10.
 */
export function promisesNode({ reason, source }: Pick<PodEvent, "reason" | "source">): boolean | undefined {
  if (reason === "TriggeredScaleUp" || reason === "Nominated") return true;
  const refuses =
    reason === "FailedScheduling"
      ? /karpenter|^eks-auto-mode\/compute$/.test(source)
      : reason === "NotTriggerScaleUp" || reason === "FailedScaleUp";
  return refuses ? false : undefined;
}
