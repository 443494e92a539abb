import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Json, Manifest } from "@/lib/sample/manifest";
import { condition, nodeConditions, SILENCE_MS, timestamp } from "@/lib/sample/statuses";
import { ignoring, type Api } from "./api";
import type { Kubelets } from "./kubelets";
import { NODES, PODS } from "./paths";
import { isServing } from "./pods";

/** How a node comes back. By default, as it was. */
export interface Reboot {
  staysDown?: boolean;
  /** Its pods do not start until `restartPods` is called. */
  podsStayDown?: boolean;
  /** These outlive Ready, until someone removes them. */
  taints?: readonly { key: string; effect: string }[];
  /** Conditions that are True afterwards. */
  conditions?: readonly string[];
  /** Merged into its status, such as `nodeInfo.kernelVersion` or `allocatable`. */
  nodeInfo?: Json;
  allocatable?: Json;
}

/** The node is not Ready for a pod's start time, and comes back with a new boot ID. Its pods then start again. */
export async function reboot(
  api: Api,
  kubelets: Kubelets,
  name: string,
  how: Reboot = {},
): Promise<{ restartPods(): void }> {
  const path = `${NODES}/${name}`;
  const pods = (await api.list(`${PODS}?fieldSelector=spec.nodeName=${name}`)).filter(isServing);
  const restartPods = (): void => pods.forEach((pod) => kubelets.restart(pod));
  const down = { ...condition("Ready", false, Date.now()), lastHeartbeatTime: timestamp(Date.now() - SILENCE_MS) };
  await api.patch(`${path}/status`, { status: { conditions: [down] } }, "strategic-merge");
  await Promise.all(pods.map((pod) => kubelets.makeUnready(pod).catch(ignoring(404, 409, 422))));
  if (how.staysDown) return { restartPods };
  if (how.taints) await addTaints(api, path, how.taints);
  await sleep(kubelets.timing.startMs);
  const added = how.conditions?.map((type) => condition(type, true, Date.now())) ?? [];
  const status = {
    conditions: [...nodeConditions(true, Date.now()), ...added],
    nodeInfo: { bootID: randomUUID(), ...how.nodeInfo },
    allocatable: how.allocatable,
  };
  await api.patch(`${path}/status`, { status });
  if (!how.podsStayDown) restartPods();
  return { restartPods };
}

async function addTaints(api: Api, path: string, taints: NonNullable<Reboot["taints"]>): Promise<void> {
  const { metadata, spec }: Manifest = await api.get(path);
  const patch = {
    metadata: { resourceVersion: metadata.resourceVersion },
    spec: { taints: [...(spec?.taints ?? []), ...taints] },
  };
  // The node lifecycle controller writes taints too.
  if (!(await api.patch(path, patch).catch(ignoring(409)))) await addTaints(api, path, taints);
}
