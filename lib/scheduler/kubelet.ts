import type { Node, Pod } from "@/lib/cluster/objects";
import { podsOn } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { tolerates } from "@/lib/cluster/taints";
import { nodeAffinity } from "./filters/node-affinity";
import { nodePorts } from "./filters/node-ports";
import { nodeResources } from "./filters/node-resources";
import type { Rejection } from "./rejection";

/** A pod that names its node skips the scheduler and the cordon. The kubelet repeats only a few of the checks. */
export function kubeletRejection(state: ClusterState, pod: Pod, node: Node): Rejection | undefined {
  const taint = node.taints.find((one) => one.effect === "NoExecute" && !tolerates(pod.spec.tolerations, one));
  if (taint) return { reason: "taint", taint };
  return [nodeResources, nodeAffinity, nodePorts]
    .map((filter) => filter(pod, state)?.({ node, residents: podsOn(state, node.name), supposed: false }))
    .find((rejection) => rejection !== undefined);
}
