import type { Code } from "@/lib/api/finding-codes";
import { formatAmount } from "@/lib/cluster/quantity";
import { workloadController } from "@/lib/cluster/workloads";
import { whyNoSharing } from "@/lib/drain/surge/surge";
import type { Fixer } from "./fixer";
import { changing } from "./object-change";

const CODES: readonly Code[] = ["outage", "budget-blocks", "webhook-down", "new-node", "pending-until-return"];

/** Only for a Deployment that shows no sign of having to run alone. What another member means to a StatefulSet is its own affair. */
export const replicaFixes: Fixer = ({ code, cause, about: [first] }, { prediction: { state } }) => {
  const deployment = first && CODES.includes(code) ? workloadController(state, first.workload) : undefined;
  // A pod that is sick says nothing good of another like it.
  if (!first?.pod.ready || deployment?.kind !== "Deployment") return [];
  // Another replica would not have the role that its budget guards.
  if (cause === "role") return [];
  if (deployment.strategy.type === "Recreate" || whyNoSharing(state, first.pod)) return [];
  const { cpu = 0, memory = 0 } = first.pod.spec.requests;
  const replicas = deployment.replicas + 1;
  return changing(deployment, {
    title: `Run ${replicas} replicas of ${deployment.key}`,
    cost: `One more pod, of ${formatAmount("cpu", cpu)} CPU and ${formatAmount("memory", memory)} of memory. If a HorizontalPodAutoscaler scales it, raise that one's minimum instead.`,
    apiVersion: "apps/v1",
    patch: { replicas },
  });
};
