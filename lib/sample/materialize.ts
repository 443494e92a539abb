import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { CORDON_TAINT } from "@/lib/cluster/taints";
import { namespace } from "./build-objects";
import { CONTROLLERS } from "./controllers";
import { stored } from "./identity";
import { merged, type Json, type Manifest, type Status } from "./manifest";
import { laterPatch, scripted } from "./script";
import { condition, nodeConditions, startedStatus, timestamp } from "./statuses";

const AGE_MS = 3 * 24 * 3600_000;
const DEFAULT_START_MS = 5000;
const BUILT_IN_PRIORITIES: Readonly<Record<string, number>> = {
  "system-cluster-critical": 2_000_000_000,
  "system-node-critical": 2_000_001_000,
};

/** The objects that a cluster holds at `now` once these manifests run, each pod where its script starts it. */
export function materialize(manifests: readonly Manifest[], now: number): Manifest[] {
  const createdAt = now - AGE_MS;
  const all = [...missingNamespaces(manifests), ...manifests].map((manifest) => stored(manifest, createdAt));
  const nodes = all.filter(({ kind }) => kind === "Node");
  const cluster: Cluster = {
    createdAt,
    dead: new Set(nodes.filter((node) => scripted(node, "dead")).map(({ metadata }) => metadata.name)),
    priorityClasses: all.filter(({ kind }) => kind === "PriorityClass"),
  };
  return all
    .flatMap((object) => CONTROLLERS[object.kind]?.(object, { nodes, createdAt }) ?? object)
    .map((object) => merged(stored(object, createdAt), laterPatch(object)))
    .map((object) => merged(object, running(object, cluster)));
}

export function missingNamespaces(manifests: readonly Manifest[]): Manifest[] {
  const names = new Set(manifests.flatMap(({ metadata }) => metadata.namespace ?? []));
  for (const { kind, metadata } of manifests) if (kind === "Namespace") names.delete(metadata.name);
  return [...names].map((name) => namespace(name));
}

interface Cluster {
  createdAt: number;
  dead: ReadonlySet<string>;
  priorityClasses: readonly Manifest[];
}

/** What admission, controllers and kubelets add. A status that the manifest gives has the last word. */
function running(object: Manifest, cluster: Cluster): Json {
  const { name } = object.metadata;
  switch (object.kind) {
    case "Namespace":
      return { metadata: { labels: { "kubernetes.io/metadata.name": name } } };
    case "Node":
      return runningNode(object, !cluster.dead.has(name), cluster.createdAt);
    case "Pod":
      return { spec: priorityOf(object, cluster), status: { ...podStatus(object, cluster), ...object.status } };
    case "PersistentVolume":
      return { status: { phase: object.spec?.claimRef ? "Bound" : "Available", ...object.status } };
    case "PersistentVolumeClaim":
      return object.spec?.volumeName
        ? {
            metadata: {
              annotations: { [ANNOTATIONS.bindCompleted]: "yes" },
              deletionTimestamp: scripted(object, "deleted") && timestamp(cluster.createdAt),
            },
            status: { phase: "Bound", ...object.status },
          }
        : { status: { phase: "Pending", ...object.status } };
    default:
      return {};
  }
}

function runningNode({ spec, status }: Manifest, alive: boolean, since: number): Json {
  const unreachable = ["NoSchedule", "NoExecute"].map((effect) => ({ key: "node.kubernetes.io/unreachable", effect }));
  const taints = [
    ...(spec?.taints ?? []),
    ...(spec?.unschedulable ? [CORDON_TAINT] : []),
    ...(alive ? [] : unreachable),
  ];
  return { spec: { taints }, status: { conditions: nodeConditions(alive, since), ...status } };
}

function priorityOf({ spec }: Manifest, { priorityClasses }: Cluster): Json {
  const name = spec?.priorityClassName;
  const found = priorityClasses.find((each) => (name ? each.metadata.name === name : each.globalDefault));
  return {
    priorityClassName: found?.metadata.name,
    priority: spec?.priority ?? found?.value ?? BUILT_IN_PRIORITIES[name ?? ""] ?? 0,
    preemptionPolicy: found?.preemptionPolicy,
  };
}

function podStatus(pod: Manifest, { createdAt, dead }: Cluster): Status {
  const node = pod.spec?.nodeName;
  const scheduled = condition("PodScheduled", Boolean(node), createdAt);
  if (!node) {
    return {
      phase: "Pending",
      conditions: [{ ...scheduled, reason: "Unschedulable", message: "No node is available." }],
    };
  }
  const status = startedStatus(pod, createdAt, createdAt + Number(scripted(pod, "startMs") ?? DEFAULT_START_MS));
  // The node lifecycle controller marks the pods of a silent node as not Ready.
  const conditions = dead.has(node) ? [condition("Ready", false, createdAt)] : (status.conditions ?? []);
  return { ...status, conditions: [scheduled, ...conditions] };
}
