/** What each workload controller makes of a workload that starts from nothing. */
import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { matches, selectorOf, type Labels } from "@/lib/cluster/selector";
import { tolerates, type Toleration } from "@/lib/cluster/taints";
import { nameHash, ownedBy, stored } from "./identity";
import { merged, type Json, type Manifest, type Template } from "./manifest";
import { laterPatch, script, sickReplicas, startNodes } from "./script";

export interface Setting {
  nodes: readonly Manifest[];
  createdAt: number;
}

/** Gives the workload as it ends up, and all that it owns. Its pods have no status yet. */
type Controller = (workload: Manifest, setting: Setting) => Manifest[];

const REVISION_LABEL = "controller-revision-hash";
const DAEMON_TOLERATIONS: Partial<Toleration>[] = ["not-ready", "unreachable", "unschedulable"].map((key) => ({
  key: `node.kubernetes.io/${key}`,
  operator: "Exists",
}));

const templateOf = (workload: Manifest): Template => workload.spec?.template ?? { metadata: {}, spec: {} };

const hashOf = (workload: Manifest): string => nameHash(JSON.stringify(templateOf(workload)), 10);

function podOf(owner: Manifest, name: string, node: string, patch?: Json): Manifest {
  const { metadata, spec } = templateOf(owner);
  const pod = { apiVersion: "v1", kind: "Pod", metadata: { ...metadata, name }, spec: { ...spec } };
  if (node) pod.spec.nodeName = node;
  return ownedBy(owner, merged(pod, patch));
}

/** Sorted, so that the order of the pods' names is the order of their nodes in the list. */
function generatedNames({ metadata }: Manifest, count: number): string[] {
  // Among thousands of workloads, five characters do collide.
  const names = new Set<string>();
  for (let index = 0; names.size < count; index++)
    names.add(`${metadata.name}-${nameHash(`${metadata.uid}/${index}`, 5)}`);
  return [...names].sort();
}

function replicas(workload: Manifest, owner = workload, names?: readonly string[]): Manifest[] {
  const nodes = startNodes(workload);
  const sick = sickReplicas(workload);
  return (names ?? generatedNames(owner, nodes.length)).map((name, index) =>
    podOf(owner, name, nodes[index] ?? "", { metadata: { annotations: script({ neverReady: sick.includes(index) }) } }),
  );
}

const withPods: Controller = (workload) => [workload, ...replicas(workload)];

const deployment: Controller = (workload, { createdAt }) => {
  const labels: Labels = { "pod-template-hash": hashOf(workload) };
  const annotations = { [ANNOTATIONS.revision]: "1" };
  const template = merged(templateOf(workload), { metadata: { labels } });
  const {
    replicas: count,
    selector,
    minReadySeconds,
  } = merged(workload.spec ?? {}, { selector: { matchLabels: labels } });
  const manifest = {
    apiVersion: "apps/v1",
    kind: "ReplicaSet",
    metadata: { name: `${workload.metadata.name}-${hashOf(workload)}`, labels: template.metadata.labels, annotations },
    spec: { replicas: count, selector, minReadySeconds, template },
  };
  const set = stored(ownedBy(workload, manifest), createdAt);
  const observed = merged(workload, { metadata: { annotations }, status: { observedGeneration: 1 } });
  return [observed, set, ...replicas(workload, set)];
};

function revisionOf(set: Manifest, revision: number): Manifest {
  const template = templateOf(set);
  return ownedBy(set, {
    apiVersion: "apps/v1",
    kind: "ControllerRevision",
    metadata: { name: `${set.metadata.name}-${hashOf(set)}`, labels: template.metadata.labels },
    data: { spec: { template: { $patch: "replace", ...template } } },
    revision,
  });
}

const statefulSet: Controller = (set) => {
  const current = revisionOf(set, 1);
  const update = revisionOf(merged(set, laterPatch(set)), 2);
  const first = set.spec?.ordinals?.start ?? 0;
  const names = startNodes(set).map((_, index) => `${set.metadata.name}-${first + index}`);
  const members = replicas(set, set, names).map((pod, index) => {
    const { name } = pod.metadata;
    const claims = (set.spec?.volumeClaimTemplates ?? []).map(({ metadata }) => ({
      name: metadata.name,
      persistentVolumeClaim: { claimName: `${metadata.name}-${name}` },
    }));
    const labels = {
      [REVISION_LABEL]: current.metadata.name,
      "statefulset.kubernetes.io/pod-name": name,
      "apps.kubernetes.io/pod-index": `${first + index}`,
    };
    return merged(pod, { metadata: { labels }, spec: { volumes: [...claims, ...(pod.spec?.volumes ?? [])] } });
  });
  const [currentRevision, updateRevision] = [current.metadata.name, update.metadata.name];
  const status = { observedGeneration: 1, currentRevision, updateRevision, currentReplicas: members.length };
  return [merged(set, { status }), current, ...(updateRevision === currentRevision ? [] : [update]), ...members];
};

const daemonSet: Controller = (set, { nodes }) => {
  const { nodeSelector = {}, tolerations: own = [] } = templateOf(set).spec;
  const tolerations = [...own, ...DAEMON_TOLERATIONS];
  const complete = tolerations.map((given): Toleration => ({
    key: "",
    operator: "Equal",
    value: "",
    effect: "",
    ...given,
  }));
  const hosts = nodes.filter(
    ({ metadata, spec }) =>
      matches(selectorOf(nodeSelector), metadata.labels ?? {}) &&
      (spec?.taints ?? []).every(
        (taint) => taint.effect === "PreferNoSchedule" || tolerates(complete, { value: "", ...taint }),
      ),
  );
  const pods = hosts.map(({ metadata: { name } }) =>
    podOf(set, `${set.metadata.name}-${nameHash(`${set.metadata.uid}/${name}`, 5)}`, name, { spec: { tolerations } }),
  );
  return [set, ...pods];
};

export const CONTROLLERS: Readonly<Record<string, Controller>> = {
  Deployment: deployment,
  ReplicaSet: withPods,
  ReplicationController: withPods,
  Job: withPods,
  StatefulSet: statefulSet,
  DaemonSet: daemonSet,
};
