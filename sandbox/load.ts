import { conditionOf, merged, type Manifest } from "@/lib/sample/manifest";
import { missingNamespaces } from "@/lib/sample/materialize";
import { laterPatch, SCRIPT, scripted, sickReplicas, startNodes } from "@/lib/sample/script";
import { nodeConditions } from "@/lib/sample/statuses";
import { ignoring, type Api } from "./api";
import { catchUp, catchUpAdmission } from "./catch-up";
import type { Kubelets } from "./kubelets";
import { NODES, pathOf, PODS } from "./paths";
import { hasStarted, isServing, ownerOf } from "./pods";
import { until } from "./until";
import { uidOf, type Watch } from "./watch";

/** They would keep the pods of the same load from being created. */
const GATES = /^(ResourceQuota|(Validating|Mutating)WebhookConfiguration)$/;

type Stage = "namespace" | "setting" | "workload" | "node" | "gate";

function stageOf({ kind, spec }: Manifest): Stage {
  if (kind === "Namespace") return "namespace";
  if (kind === "Node") return "node";
  if (kind === "Pod" || spec?.template) return "workload";
  return GATES.test(kind) ? "gate" : "setting";
}

/**
 * Brings about the cluster that `materialize` describes. Pods are bound by hand before their nodes exist,
 * so the scheduler has no say in where they start.
 */
export async function load(
  api: Api,
  kubelets: Pick<Kubelets, "hurried" | "makeUnready">,
  manifests: readonly Manifest[],
): Promise<void> {
  const all = [...missingNamespaces(manifests), ...manifests];
  const stage = (name: Stage): Manifest[] => all.filter((manifest) => stageOf(manifest) === name);
  const [pods, nodes] = await Promise.all([api.watch(PODS), api.watch(NODES)]);
  const placed = stage("workload").some((workload) => startNodes(workload).length > 0);
  const open = placed ? nodes.items.filter(({ spec }) => !spec?.unschedulable) : [];
  try {
    await each(stage("namespace"), (namespace) => api.apply(namespace));
    await each(stage("setting"), (setting) => api.create(setting));
    await each(open, (node) => api.patch(node, { spec: { unschedulable: true } }));
    kubelets.hurried = true;
    const replicas = await each(stage("workload"), (workload) => startWorkload(api, pods, workload));
    await each(open, (node) => api.patch(node, { spec: { unschedulable: null } }));
    await each(stage("node"), (node) => api.create(aliveAndReady(node)));
    await converge(api, pods, nodes);

    const sick = stage("workload").flatMap((workload, index) =>
      sickReplicas(workload).flatMap((position) => replicas[index]?.[position] ?? []),
    );
    const dead = stage("node").filter((node) => scripted(node, "dead"));
    const changed = all.filter(laterPatch);
    await each(sick, (pod) => kubelets.makeUnready(pod));
    await each(dead, (node) => api.patch(node, { metadata: { annotations: node.metadata.annotations } }));
    await each(changed, (object) => api.patch(object, laterPatch(object) ?? {}));
    if (sick.length + dead.length + changed.length > 0) await converge(api, pods, nodes);

    const deleted = all.filter((object) => scripted(object, "deleted"));
    await each(deleted, (claim) => until(pathOf(claim), () => isInForce(api, claim)).then(() => api.delete(claim)));
    await each(stage("gate"), (gate) => api.create(gate));
    await each(all, (object) => until(pathOf(object), () => isInForce(api, object)));
    await catchUpAdmission(api, all);
  } finally {
    kubelets.hurried = false;
    pods.stop();
    nodes.stop();
  }
}

const each = <T>(objects: readonly Manifest[], work: (object: Manifest) => Promise<T>): Promise<T[]> =>
  Promise.all(objects.map(work));

const aliveAndReady = (node: Manifest): Manifest =>
  merged(node, {
    metadata: { annotations: { [SCRIPT.dead]: null } },
    status: { conditions: nodeConditions(true, Date.now()) },
  });

/** Returns its pods in the order of `start-on`. */
async function startWorkload(api: Api, pods: Watch, workload: Manifest): Promise<Manifest[]> {
  // Admission refuses a pod until it has seen the pod's PriorityClass.
  const refusals = workload.spec?.priorityClassName ? [403] : [];
  const created = await until(pathOf(workload), () => api.create(workload).catch(ignoring(...refusals)));
  const replicas: Manifest[] = [];
  for (const [position, node] of startNodes(workload).entries()) {
    const pod = await until(`replica ${position} of ${pathOf(workload)}`, () =>
      pods.items.find(
        (pod) => isReplica(pod, created, position) && !replicas.some((taken) => uidOf(taken) === uidOf(pod)),
      ),
    );
    replicas.push(pod);
    if (!node || pod.spec?.nodeName) continue;
    const binding = {
      apiVersion: "v1",
      kind: "Binding",
      metadata: { name: pod.metadata.name },
      target: { name: node },
    };
    await api.create(binding, `${pathOf(pod)}/binding`);
  }
  return replicas;
}

function isReplica(pod: Manifest, { kind, metadata, spec }: Manifest, position: number): boolean {
  const owner = ownerOf(pod);
  if (pod.metadata.namespace !== metadata.namespace || !owner) return false;
  if (kind === "Deployment") return owner.name === `${metadata.name}-${pod.metadata.labels?.["pod-template-hash"]}`;
  const member = `${metadata.name}-${(spec?.ordinals?.start ?? 0) + position}`;
  return owner.uid === metadata.uid && (kind !== "StatefulSet" || pod.metadata.name === member);
}

/** Waits until nodes carry the taints of their state, daemon pods exist, and every bound pod has been reported on. */
async function converge(api: Api, pods: Watch, nodes: Watch): Promise<void> {
  const unsettled = (): Manifest[] => {
    const dead = new Set(nodes.items.filter((node) => scripted(node, "dead")).map(({ metadata }) => metadata.name));
    return [
      ...nodes.items.filter((node) => !hasTaintsOfItsState(node)),
      ...pods.items.filter((pod) => {
        const node = pod.spec?.nodeName;
        if (!node) return !conditionOf(pod, "PodScheduled") && pod.spec?.schedulerName === "default-scheduler";
        return dead.has(node) ? isServing(pod) : !hasStarted(pod);
      }),
    ];
  };
  const versions = async (): Promise<string> => {
    const objects = (await Promise.all([api.list(PODS), api.list(NODES)])).flat();
    return objects.map(({ metadata }) => metadata.resourceVersion).join();
  };
  await until("the cluster to come to rest", async () => {
    await until(
      () => unsettled().map(pathOf).join(", "),
      () => unsettled().length === 0,
    );
    const before = await versions();
    await catchUp(api);
    return unsettled().length === 0 && before === (await versions());
  });
}

function hasTaintsOfItsState(node: Manifest): boolean {
  const has = (name: string): boolean =>
    node.spec?.taints?.some(({ key }) => key === `node.kubernetes.io/${name}`) ?? false;
  const ready = conditionOf(node, "Ready")?.status;
  return (
    has("not-ready") === (ready === "False") &&
    has("unreachable") === (Boolean(scripted(node, "dead")) || ready === "Unknown") &&
    has("unschedulable") === Boolean(node.spec?.unschedulable)
  );
}

async function isInForce(api: Api, object: Manifest): Promise<unknown> {
  switch (object.kind) {
    case "PodDisruptionBudget":
      return conditionOf(await api.get(object), "DisruptionAllowed");
    case "ResourceQuota":
      return (await api.get(object)).status?.used;
    case "PersistentVolumeClaim":
      return !object.spec?.volumeName || (await api.get(object)).status?.phase === "Bound";
    default:
      return true;
  }
}
