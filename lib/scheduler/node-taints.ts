import { memo } from "@/lib/cluster/memo";
import type { Node, Pod } from "@/lib/cluster/objects";
import { CORDON_TAINT, tolerates, type Taint } from "@/lib/cluster/taints";

const CONDITION_TAINTS: Readonly<Record<string, string>> = {
  "Ready=False": "node.kubernetes.io/not-ready",
  "Ready=Unknown": "node.kubernetes.io/unreachable",
  "MemoryPressure=True": "node.kubernetes.io/memory-pressure",
  "DiskPressure=True": "node.kubernetes.io/disk-pressure",
  "PIDPressure=True": "node.kubernetes.io/pid-pressure",
  "NetworkUnavailable=True": "node.kubernetes.io/network-unavailable",
};

/** The taints that keep pods off, with those that the node controller is about to derive from cordon and conditions. */
const barriersOf = memo((node: Node): readonly Taint[] => {
  const derived = [{ type: "Ready", status: node.ready }, ...node.conditions].flatMap(({ type, status }): Taint[] => {
    const key = CONDITION_TAINTS[`${type}=${status}`];
    return key ? [{ key, value: "", effect: "NoSchedule" }] : [];
  });
  const stored = node.taints.filter(({ key, effect }) => effect !== "PreferNoSchedule" && key !== CORDON_TAINT.key);
  return [...stored, ...derived, ...(node.unschedulable ? [CORDON_TAINT] : [])];
});

export const untoleratedTaint = (pod: Pod, node: Node): Taint | undefined =>
  barriersOf(node).find((taint) => !tolerates(pod.spec.tolerations, taint));
