import { randomUUID } from "node:crypto";
import { budget, refusingPolicy } from "@/lib/sample/build-objects";
import { pod, UNSCHEDULED } from "@/lib/sample/build-workloads";
import { conditionOf, type Manifest } from "@/lib/sample/manifest";
import { ignoring, type Api } from "./api";
import { collectionOf } from "./paths";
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

/**
 * Returns once admission has seen these objects come or go. It reloads its policies only once a second, and all
 * together, so it is enough that one more is in force.
 */
export async function catchUpAdmission(api: Api, changed: readonly Manifest[]): Promise<void> {
  if (!changed.some(({ kind }) => kind.startsWith("ValidatingAdmissionPolicy"))) return;
  const name = `probe-${randomUUID()}`;
  const policy = refusingPolicy(name, "configmaps", "a probe", `request.name != "${name}"`);
  const probe = { apiVersion: "v1", kind: "ConfigMap", metadata: { name, namespace: PROBE_NAMESPACE } };
  await Promise.all(policy.map((part) => api.create(part)));
  await until(
    "admission",
    async () => !(await api.create(probe, `${collectionOf(probe)}?dryRun=All`).catch(ignoring(422))),
  );
  await Promise.all(policy.map((part) => api.delete(part)));
}
