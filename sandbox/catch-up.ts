import { randomUUID } from "node:crypto";
import { budget } from "@/lib/kube/sample/build-objects";
import { pod, UNSCHEDULED } from "@/lib/kube/sample/build-workloads";
import { conditionOf } from "@/lib/kube/sample/manifest";
import type { Api } from "./api";
import { until } from "./until";

export const PROBE_NAMESPACE = "kube-public";

/**
 * Returns once the scheduler and the controllers have seen every change to pods so far. They see pods in order,
 * so it is enough that they react to one more: the scheduler refuses it, and a budget counts it.
 */
export async function catchUp(api: Api): Promise<void> {
  const name = `probe-${randomUUID()}`;
  const namespace = PROBE_NAMESPACE;
  const [probe, counter] = await Promise.all([
    api.create(pod(name, UNSCHEDULED, { namespace, spec: { nodeSelector: { nowhere: name } } })),
    api.create(budget(name, { minAvailable: 1 }, { namespace })),
  ]);
  await until("the scheduler", async () => conditionOf(await api.get(probe), "PodScheduled"));
  await until("the controllers", async () => (await api.get(counter)).status?.expectedPods === 1);
  await Promise.all([api.delete(probe), api.delete(counter)]);
}
