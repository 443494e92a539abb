import { z } from "zod";
import type { Node } from "@/lib/cluster/objects";
import { toResources } from "@/lib/cluster/quantity";
import type { Taint } from "@/lib/cluster/taints";
import { conditionOf, conditions, flag, optional, quantities, struct, text, timeOf } from "./fields";
import { TAINT_EFFECTS } from "./placement";
import { resource } from "./resource";
import { shared } from "./share";

const UNHEALTHY_TAINTS = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];

function readiness(status: string | undefined, taints: Taint[]): Node["ready"] {
  if (status === "True" || status === "False") return status;
  // A real node that has not reported yet is tainted. One without the taint was written by hand.
  return status || taints.some(({ key }) => UNHEALTHY_TAINTS.includes(key)) ? "Unknown" : "True";
}

export const nodes = resource({
  kind: "Node",
  apiVersion: "v1",
  plural: "nodes",
  scope: "cluster",
  shape: optional({
    spec: struct({
      unschedulable: flag,
      taints: z.array(z.object({ key: text, value: text.optional(), effect: z.enum(TAINT_EFFECTS) })),
    }),
    status: struct({
      capacity: quantities,
      allocatable: quantities,
      conditions,
      volumesAttached: z.array(z.object({ name: text })),
      nodeInfo: struct({ bootID: text, kubeletVersion: text, kernelVersion: text, osImage: text }),
    }),
  }),
  model({ metadata, spec, status }) {
    const taints = (spec?.taints ?? []).map(({ key, value = "", effect }) => ({ key, value, effect }));
    return {
      resourceVersion: metadata.resourceVersion ?? "",
      unschedulable: spec?.unschedulable ?? false,
      taints: shared(taints),
      allocatable: shared(toResources(status?.allocatable ?? status?.capacity ?? {})),
      ready: readiness(conditionOf(status?.conditions, "Ready")?.status, taints),
      conditions: (status?.conditions ?? []).map(({ type, status, reason, message, lastTransitionTime }) => ({
        type,
        status,
        reason: reason || undefined,
        message: message || undefined,
        since: timeOf(lastTransitionTime),
      })),
      attachedVolumes: (status?.volumesAttached ?? []).map(({ name }) => name),
      bootId: status?.nodeInfo?.bootID || undefined,
      kubeletVersion: status?.nodeInfo?.kubeletVersion || undefined,
      kernelVersion: status?.nodeInfo?.kernelVersion || undefined,
      osImage: status?.nodeInfo?.osImage || undefined,
    };
  },
});
