import { z } from "zod";
import type { Node } from "@/lib/cluster/objects";
import { toResources } from "@/lib/cluster/quantity";
import type { Taint } from "@/lib/cluster/taints";
import { conditionOf, conditions, flag, optional, quantities, struct, text, texts, timeOf, timestamp } from "./fields";
import { TAINT_EFFECTS } from "./placement";
import { imageName } from "./pod-needs";
import { metadata, resource } from "./resource";
import { shared } from "./share";

const UNHEALTHY_TAINTS = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];

function readiness(status: string | undefined, taints: Taint[]): Node["ready"] {
  if (status === "True" || status === "False") return status;
  // A real node that has not reported yet is tainted. One without the taint was written by hand.
  return status || taints.some(({ key }) => UNHEALTHY_TAINTS.includes(key)) ? "Unknown" : "True";
}

const managedFields = z.array(
  struct({
    manager: text,
    time: timestamp,
    fieldsV1: struct({
      "f:spec": struct({ "f:unschedulable": z.object({}) }),
      "f:metadata": struct({ "f:annotations": struct({ "f:sluice/cordon": z.object({}) }) }),
    }),
  }),
);

function outsideCordon(managers: z.infer<typeof managedFields> | null | undefined): Node["outsideCordon"] {
  const owners = managers?.filter(({ fieldsV1 }) => fieldsV1?.["f:spec"]?.["f:unschedulable"]) ?? [];
  const wroteNote = owners.some(({ fieldsV1 }) => fieldsV1?.["f:metadata"]?.["f:annotations"]?.["f:sluice/cordon"]);
  return owners[0] && !wroteNote ? { manager: owners[0].manager ?? "", at: timeOf(owners[0].time) ?? 0 } : undefined;
}

export const nodes = resource({
  kind: "Node",
  apiVersion: "v1",
  plural: "nodes",
  scope: "cluster",
  shape: {
    metadata: metadata.extend(optional({ managedFields })),
    ...optional({
      spec: struct({
        unschedulable: flag,
        taints: z.array(z.object({ key: text, value: text.optional(), effect: z.enum(TAINT_EFFECTS) })),
      }),
      status: struct({
        capacity: quantities,
        allocatable: quantities,
        // The last heartbeat dates a snapshot. The model leaves it out, or each would count as a change.
        conditions: z.array(conditions.element.extend(optional({ lastHeartbeatTime: timestamp }))),
        images: z.array(
          struct({ names: texts.transform((names) => names.filter((name) => !name.includes("@")).map(imageName)) }),
        ),
        volumesAttached: z.array(z.object({ name: text })),
        nodeInfo: struct({ bootID: text, kubeletVersion: text, kernelVersion: text, osImage: text }),
      }),
    }),
  },
  model({ metadata, spec, status }) {
    const taints = (spec?.taints ?? []).map(({ key, value = "", effect }) => ({ key, value, effect }));
    return {
      resourceVersion: metadata.resourceVersion ?? "",
      unschedulable: spec?.unschedulable ?? false,
      outsideCordon: spec?.unschedulable ? outsideCordon(metadata.managedFields) : undefined,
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
      images: shared((status?.images ?? []).flatMap(({ names }) => names ?? [])),
      bootId: status?.nodeInfo?.bootID || undefined,
      kubeletVersion: status?.nodeInfo?.kubeletVersion || undefined,
      kernelVersion: status?.nodeInfo?.kernelVersion || undefined,
      osImage: status?.nodeInfo?.osImage || undefined,
    };
  },
});

const heartbeats = struct({ status: struct({ conditions: z.array(struct({ lastHeartbeatTime: timestamp })) }) });

export const heartbeatOf = (raw: unknown): number =>
  Math.max(0, ...(heartbeats.parse(raw).status?.conditions ?? []).map((one) => timeOf(one.lastHeartbeatTime) ?? 0));
