import type { Manifest } from "@/lib/sample/manifest";
import { SCRIPT } from "@/lib/sample/script";
import { nodeConditions } from "@/lib/sample/statuses";
import { ignoring, type Api } from "./api";
import { AUTOSCALER_STATUS } from "./autoscaler";
import { catchUpAdmission } from "./catch-up";
import { NODES, pathOf } from "./paths";
import { until } from "./until";

const within = (group: string, ...resources: string[]): string[] => resources.map((name) => `${group}/${name}`);

/** Owners go before what they own, which they would otherwise replace. */
const WAVES = [
  [
    ...within(
      "/apis/admissionregistration.k8s.io/v1",
      "validatingwebhookconfigurations",
      "mutatingwebhookconfigurations",
    ),
    ...within(
      "/apis/admissionregistration.k8s.io/v1",
      "validatingadmissionpolicies",
      "validatingadmissionpolicybindings",
    ),
    ...within("/apis/apps/v1", "deployments", "statefulsets", "daemonsets"),
    ...within("/api/v1", "replicationcontrollers", "resourcequotas", "limitranges", "services"),
    "/apis/batch/v1/jobs",
    "/apis/policy/v1/poddisruptionbudgets",
  ],
  within("/apis/apps/v1", "replicasets", "controllerrevisions"),
  ["/api/v1/pods"],
  [
    ...within("/api/v1", "nodes", "persistentvolumeclaims", "persistentvolumes"),
    ...within("/apis/storage.k8s.io/v1", "storageclasses", "csinodes", "volumeattachments"),
    "/apis/scheduling.k8s.io/v1/priorityclasses",
    "/apis/node.k8s.io/v1/runtimeclasses",
  ],
];

const isBuiltIn = ({ kind, metadata: { name } }: Manifest): boolean =>
  (kind === "Service" && name === "kubernetes") || (kind === "PriorityClass" && name.startsWith("system-"));

export async function reset(api: Api, hasControllers: boolean): Promise<void> {
  if (hasControllers) await Promise.all((await api.list(NODES)).map((node) => revive(api, node)));
  await removeAllBut(api, () => false);
}

/** Removes whatever bears on a drain. Namespaces stay without their labels, as do accounts, rights and events. */
export async function removeAllBut(api: Api, stays: (object: Manifest) => boolean): Promise<void> {
  await api.delete(AUTOSCALER_STATUS).catch(ignoring(404));
  await Promise.all((await api.list("/api/v1/namespaces")).map((namespace) => unlabel(api, namespace)));
  const removed: Manifest[] = [];
  await until("an empty cluster", async () => {
    const before = removed.length;
    for (const wave of WAVES) {
      const objects = (await Promise.all(wave.map((path) => api.list(path))))
        .flat()
        .filter((each) => !isBuiltIn(each) && !stays(each));
      // A policy against deletions holds for a moment after it has gone, so the next round tries again.
      await Promise.all(objects.map((object) => remove(api, object).catch(ignoring(404, 422))));
      removed.push(...objects);
    }
    return removed.length === before;
  });
  await catchUpAdmission(api, removed);
}

/** A label such as Pod Security's would hold for the next load's pods. The API server keeps the one for the name. */
async function unlabel(api: Api, namespace: Manifest): Promise<void> {
  if (Object.keys(namespace.metadata.labels ?? {}).length > 1)
    await api.patch(namespace, { metadata: { labels: null } }).catch(ignoring(404));
}

async function remove(api: Api, object: Manifest): Promise<void> {
  await api.delete(object, { gracePeriodSeconds: 0, propagationPolicy: "Background" });
  if (object.metadata.finalizers) await api.patch(object, { metadata: { finalizers: null } });
}

/**
 * The node lifecycle controller remembers a node's health by name, and would mark the pods of a later namesake unready.
 * It lifts this taint once it has seen the node well.
 */
async function revive(api: Api, node: Manifest): Promise<void> {
  const taint = { key: "node.kubernetes.io/unreachable", effect: "NoExecute" };
  await api.patch(node, { metadata: { annotations: { [SCRIPT.dead]: null } } });
  await api.patch(`${pathOf(node)}/status`, { status: { conditions: nodeConditions(true, Date.now()) } });
  await api.patch(node, { spec: { taints: [taint] } });
  await until(
    `${pathOf(node)} to be well`,
    async () => !(await api.get(node)).spec?.taints?.some(({ effect }) => effect === taint.effect),
  );
}
