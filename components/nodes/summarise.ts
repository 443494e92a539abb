import { share } from "@/components/ui/format";
import type { NodeRow } from "@/lib/api/nodes";

const SUGGESTIONS = 3;

export interface Summary {
  ready: number;
  /** Ready, but with a condition that shows trouble. */
  troubled: number;
  cordoned: number;
  /** What is not requested on the nodes that take any pod. Its share is also of those that are cordoned or down. */
  headroom: Record<"cpu" | "memory", { amount: number; share: number }>;
  /** Safe workers that are in service, those with the fewest pods first. */
  startWith: NodeRow[];
}

export function summarise(nodes: NodeRow[]): Summary {
  const open = nodes.filter((node) => node.status === "Ready" && !node.unschedulable);
  const workers = open.filter((node) => !node.controlPlane);
  const takingPods = open.filter((node) => !node.tainted);
  const ordinary = nodes.filter((node) => !node.dedicated);
  const headroom = (resource: "cpu" | "memory"): Summary["headroom"]["cpu"] => {
    const amount = takingPods.reduce(
      (sum, node) => sum + Math.max(0, node.allocatable[resource] - node.requested[resource]),
      0,
    );
    const total = ordinary.reduce((sum, node) => sum + node.allocatable[resource], 0);
    return { amount, share: share(amount, total) };
  };
  return {
    ready: nodes.filter(({ status }) => status === "Ready").length,
    troubled: nodes.filter(({ status, problems }) => status === "Ready" && problems.length > 0).length,
    cordoned: nodes.filter(({ unschedulable }) => unschedulable).length,
    headroom: { cpu: headroom("cpu"), memory: headroom("memory") },
    startWith: workers
      .filter(({ drain }) => drain?.verdict === "safe")
      .sort((a, b) => a.podCount - b.podCount)
      .slice(0, SUGGESTIONS),
  };
}
