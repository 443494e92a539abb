import { z } from "zod";
import { podTotal, type PodSpec, type Quantities, type Resources } from "@/lib/cluster/pod-spec";
import { parseQuantity } from "@/lib/cluster/quantity";
import { conditionOf, conditions, integer, optional, quantities, struct, text, timeOf, timestamp } from "./fields";
import { spec, toPodSpec } from "./pod-spec";
import { resource } from "./resource";
import { sharing } from "./share";

const containerStatus = struct({
  name: text,
  restartCount: integer,
  state: struct({ waiting: struct({ reason: text }), terminated: struct({ reason: text, exitCode: integer }) }),
  lastState: struct({ terminated: struct({ reason: text }) }),
  allocatedResources: quantities,
  resources: struct({ requests: quantities }),
});
type ContainerStatus = z.infer<typeof containerStatus>;

const status = struct({
  phase: z.enum(["Pending", "Running", "Succeeded", "Failed", "Unknown"]),
  conditions,
  reason: text,
  startTime: timestamp,
  nominatedNodeName: text,
  extendedResourceClaimStatus: struct({}),
  initContainerStatuses: z.array(containerStatus),
  containerStatuses: z.array(containerStatus),
});

const shareFinalizers = sharing();

const ORDINARY_WAITS = ["ContainerCreating", "PodInitializing"];

function largest(lists: (Quantities | null | undefined)[]): Quantities {
  const result: Record<string, string> = {};
  for (const list of lists) {
    for (const [name, amount] of Object.entries(list ?? {})) {
      const known = result[name];
      if (!known || (known !== amount && parseQuantity(amount) > parseQuantity(known))) result[name] = amount;
    }
  }
  return result;
}

const isSame = (a: Quantities, b: Quantities): boolean =>
  Object.keys({ ...a, ...b }).every((name) => a[name] === b[name]);

/** During a resize the scheduler counts the largest of what is wanted, allocated and in effect. */
function occupiedInResize(spec: PodSpec, statuses: ContainerStatus[], infeasible: boolean): Resources | undefined {
  const containers = spec.containers.map((container) => {
    const status = statuses.find(({ name }) => name === container.name);
    if (!status?.resources || container.role === "init") return container;
    const requests = largest([
      infeasible ? {} : container.requests,
      status.resources.requests,
      status.allocatedResources,
    ]);
    return isSame(requests, container.requests) ? container : { ...container, requests };
  });
  const resizing = containers.some((container, index) => container !== spec.containers[index]);
  return resizing ? podTotal({ ...spec, containers }, "requests") : undefined;
}

const exitCodeOf = (statuses: ContainerStatus[]): number | undefined =>
  statuses.map(({ state }) => state?.terminated?.exitCode || undefined).find(Boolean);

export const pods = resource({
  kind: "Pod",
  apiVersion: "v1",
  plural: "pods",
  scope: "namespace",
  shape: optional({ spec, status }),
  model({ metadata, spec: rawSpec, status }, known) {
    // The scheduler makes a claim for an extended resource that DRA backs, and only the status tells of it.
    const resourceClaims = status?.extendedResourceClaimStatus ? [{ name: "extended" }] : rawSpec?.resourceClaims;
    const spec = known ?? toPodSpec({ ...rawSpec, resourceClaims });
    const node = rawSpec?.nodeName || undefined;
    const scheduled = conditionOf(status?.conditions, "PodScheduled");
    const ready = conditionOf(status?.conditions, "Ready");
    const resize = conditionOf(status?.conditions, "PodResizePending");
    const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
    // The API server always gives a phase. A pod that was written by hand onto a node is meant to be serving.
    const assumedServing = node !== undefined && !status?.phase;
    return {
      spec,
      node,
      nominatedNode: status?.nominatedNodeName || undefined,
      edited: (metadata.generation ?? 1) > 1 && !metadata.deletionTimestamp,
      phase: status?.phase ?? (assumedServing ? "Running" : "Pending"),
      ready: ready ? ready.status === "True" : assumedServing,
      scheduledAt: scheduled?.status === "True" ? timeOf(scheduled.lastTransitionTime) : undefined,
      readyAt: ready?.status === "True" ? timeOf(ready.lastTransitionTime) : undefined,
      startedAt: timeOf(status?.startTime),
      restarts: containers.reduce((sum, { restartCount }) => sum + (restartCount ?? 0), 0),
      unschedulable: scheduled?.status === "False" ? scheduled.message || scheduled.reason || undefined : undefined,
      creating:
        (status?.phase === "Pending" &&
          containers.length > 0 &&
          containers.every(({ state }) => ORDINARY_WAITS.includes(state?.waiting?.reason ?? ""))) ||
        undefined,
      trouble: containers
        .map(({ state }) => state?.waiting?.reason || undefined)
        .find((reason) => reason && !ORDINARY_WAITS.includes(reason)),
      stopReason:
        status?.reason ||
        containers
          .map(({ state }) => state?.terminated?.reason || undefined)
          .find((reason) => reason && reason !== "Completed"),
      exitCode:
        status?.phase === "Failed" ? exitCodeOf([...(status.containerStatuses ?? []), ...containers]) : undefined,
      lastExit: containers.map(({ lastState }) => lastState?.terminated?.reason || undefined).find(Boolean),
      occupies: occupiedInResize(spec, containers, resize?.reason === "Infeasible"),
      finalizers: shareFinalizers(metadata.finalizers ?? []),
    };
  },
});
