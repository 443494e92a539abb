import { HOSTNAME } from "@/lib/sample/build-objects";
import type { Manifest } from "@/lib/sample/manifest";
import { nodeConditions } from "@/lib/sample/statuses";

/** A node as it would register from the same machine template: without the taints that its state has earned it. */
export const nodeLike = ({ metadata, spec, status }: Manifest, name: string): Manifest => ({
  apiVersion: "v1",
  kind: "Node",
  metadata: { name, labels: { ...metadata.labels, [HOSTNAME]: name } },
  spec: { taints: spec?.taints?.filter(({ key }) => !key.startsWith("node.kubernetes.io/")) },
  status: {
    capacity: status?.capacity,
    allocatable: status?.allocatable,
    nodeInfo: status?.nodeInfo,
    conditions: nodeConditions(true, Date.now()),
  },
});
