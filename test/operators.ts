/** Operators' resources, and the pods and budgets that each operator would make of them. */
import { merged, type Json, type Manifest, type Part } from "@/lib/sample/manifest";
import { budget, deployment, HOSTNAME, object, pod, statefulSet, type PodOptions } from "./builders";

export const custom = (apiVersion: string, kind: string, name: string, body: Json = {}): Manifest =>
  object([apiVersion, kind], name, body, { namespace: "default" });

export const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }: Manifest): Json => ({
  metadata: { ownerReferences: [{ apiVersion, kind, name, uid, controller: true }] },
});

export const podUnder = (owner: Manifest, name: string, node: string, options: PodOptions = {}): Manifest =>
  pod(name, node, { ...options, labels: { app: owner.metadata.name, ...options.labels }, patch: ownedBy(owner) });

const selecting = (matchLabels: Json): Json => ({ selector: { matchLabels } });
const NEVER = { restartPolicy: "Never" };

const PG_HEALTHY = "Cluster in healthy state";
export const pgCluster = (instances: number, phase = PG_HEALTHY): Manifest =>
  custom("postgresql.cnpg.io/v1", "Cluster", "pg", { spec: { instances }, status: { phase } });

export const pgInstance = (cluster: Manifest, name: string, node: string, role: string): Manifest =>
  podUnder(cluster, name, node, {
    labels: { "cnpg.io/cluster": "pg", "cnpg.io/instanceRole": role },
    spec: { volumes: ["scratch-data", "plugins"].map((name) => ({ name, emptyDir: {} })) },
    container: {
      volumeMounts: [
        { name: "scratch-data", mountPath: "/controller" },
        { name: "plugins", mountPath: "/plugins" },
      ],
    },
  });

/** The first is the primary. */
export function pgInstances(cluster: Manifest, on: readonly string[]): Part {
  const guard = (name: string, role: string, minAvailable: number): Manifest =>
    budget(name, { minAvailable, ...selecting({ "cnpg.io/instanceRole": role }) }, { patch: ownedBy(cluster) });
  return [
    on.map((node, index) => pgInstance(cluster, `pg-${index + 1}`, node, index === 0 ? "primary" : "replica")),
    guard("pg-primary", "primary", 1),
    on.length < 3 ? [] : guard("pg", "replica", on.length - 2),
  ];
}

export const postgresql = (spec: Json = {}): Manifest =>
  custom("acid.zalan.do/v1", "postgresql", "acid", { spec, status: { PostgresClusterStatus: "Running" } });

/** Patroni labels the members once they run. */
export const spilo = (on: readonly string[], spec?: Json): Part => [
  statefulSet("acid", on, { spec, labels: { application: "spilo", "cluster-name": "acid" } }),
  budget("acid", { minAvailable: 1, ...selecting({ "cluster-name": "acid", "spilo-role": "master" }) }),
];

export const zalandoConfiguration = (configuration: Json): Manifest =>
  custom("acid.zalan.do/v1", "OperatorConfiguration", "postgres-operator", { configuration });

export const kafka = (type = "Ready"): Manifest =>
  custom("kafka.strimzi.io/v1beta2", "Kafka", "bus", {
    status: { conditions: [{ type, status: "True", reason: "Why" }] },
  });

export const podSet = custom("core.strimzi.io/v1beta2", "StrimziPodSet", "bus-kafka");

export const broker = (set: Manifest, name: string, node: string): Manifest =>
  podUnder(set, name, node, {
    labels: { "strimzi.io/kind": "Kafka", "strimzi.io/cluster": "bus", "strimzi.io/name": "bus-kafka" },
  });

export const brokers = (set: Manifest, on: readonly string[], spared = 1): Part => [
  on.map((node, index) => broker(set, `bus-kafka-${index}`, node)),
  budget("bus-kafka", { minAvailable: on.length - spared }),
];

export const elasticsearch = (health: string): Manifest =>
  custom("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", "logs", { status: { health } });

export const elasticNodes = (on: readonly string[], spared = 1, roles: Record<string, string> = {}): Part => [
  statefulSet("logs-es", on, {
    parallel: true,
    labels: {
      "elasticsearch.k8s.elastic.co/cluster-name": "logs",
      "common.k8s.elastic.co/type": "elasticsearch",
      ...roles,
    },
  }),
  budget("logs-es", { minAvailable: on.length - spared }),
];

export const cephCluster = (...checks: string[]): Manifest =>
  custom("ceph.rook.io/v1", "CephCluster", "ceph", {
    status: {
      ceph: {
        health: checks.length > 0 ? "HEALTH_WARN" : "HEALTH_OK",
        details: Object.fromEntries(checks.map((check) => [check, { severity: "HEALTH_WARN" }])),
      },
    },
  });

export const osdBudget = budget("rook-ceph-osd", { maxUnavailable: 1 });

export const osds = (on: readonly string[]): Part => [
  on.map((node, id) => {
    const labels = { app: "rook-ceph-osd", osd: `${id}`, rook_cluster: "default", "topology-location-host": node };
    const osd = deployment(`rook-ceph-osd-${id}`, [node], { labels, spec: { nodeSelector: { [HOSTNAME]: node } } });
    return merged(osd, {
      spec: { strategy: { type: "Recreate" }, ...selecting({ app: labels.app, osd: labels.osd }) },
    });
  }),
  osdBudget,
];

/** One Deployment for each, under one budget. */
export function cephDaemons(kind: string, on: readonly string[]): Part {
  const app = `rook-ceph-${kind}`;
  const daemons = on.map((node, id) =>
    deployment(`${app}-${id}`, [node], {
      labels: { app, id: `${id}`, rook_cluster: "default" },
      spec: { volumes: [{ name: "ceph-daemon-data", emptyDir: {} }] },
      container: { volumeMounts: [{ name: "ceph-daemon-data", mountPath: `/var/lib/ceph/${kind}` }] },
      patch: { spec: selecting({ app, id: `${id}` }) },
    }),
  );
  return [daemons, budget(app, { maxUnavailable: 1 })];
}

const LONGHORN = "longhorn.io/v1beta2";

export const drainPolicy = (value = "block-if-contains-last-replica"): Manifest =>
  custom(LONGHORN, "Setting", "node-drain-policy", { value });

export const longhornVolume = (on: readonly string[], robustness = "healthy"): Manifest[] => [
  custom(LONGHORN, "Volume", "vol", { status: { robustness } }),
  ...on.map((nodeID) =>
    custom(LONGHORN, "Replica", `vol-r-${nodeID}`, {
      spec: { volumeName: "vol", nodeID, healthyAt: "2025-06-01T00:00:00Z" },
      status: { currentState: "running" },
    }),
  ),
];

export const instanceManager = (node: string): Manifest => custom(LONGHORN, "InstanceManager", `manager-${node}`);

export const managerPod = (manager: Manifest): Part => [
  podUnder(manager, manager.metadata.name, manager.metadata.name.slice("manager-".length), { spec: NEVER }),
  budget(manager.metadata.name, { minAvailable: 1 }),
];

export const machine = (evictionStrategy?: string, migratable = true): Manifest =>
  custom("kubevirt.io/v1", "VirtualMachineInstance", "vm", {
    spec: { evictionStrategy },
    status: {
      conditions: [{ type: "LiveMigratable", status: migratable ? "True" : "False", reason: "DisksNotLiveMigratable" }],
    },
  });

export const launcher = (owner: Manifest, name: string, node: string): Manifest =>
  podUnder(owner, name, node, { cpu: 1, spec: NEVER });

export const taskRun = custom("tekton.dev/v1", "TaskRun", "build");
export const step = (owner: Manifest, node: string, spec: Json = {}): Manifest =>
  podUnder(owner, "build-pod", node, { spec: { ...NEVER, ...spec } });
