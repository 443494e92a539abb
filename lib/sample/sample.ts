/**
 * A web shop on twelve nodes in three zones. With default options general-a1 is safe to drain, general-b1 is risky
 * (it holds the only replica of checkout, which surge would save) and data-c1 is blocked (by the search budget).
 */
import { budget, node, priorityClass, service, type BudgetSpec } from "./build-objects";
import { storageClass, volume } from "./build-storage";
import { apart, daemonSet, deployment, job, spread, statefulSet, type StatefulSetOptions } from "./build-workloads";
import { manifests, merged, type Manifest, type Part } from "./manifest";
import { materialize } from "./materialize";

const POOLS = {
  system: { cpu: "1930m", memory: "7Gi", type: "standard-2", nodes: ["a1", "b1"] },
  general: { cpu: "3920m", memory: "14Gi", type: "standard-4", nodes: ["a1", "a2", "b1", "b2", "c1", "c2"] },
  data: { cpu: "7910m", memory: "58Gi", type: "highmem-8", nodes: ["a1", "b1", "c1", "c2"] },
};
type Pool = keyof typeof POOLS;

const UPGRADED = ["system-a1", "system-b1", "general-a2", "general-c2"];

const zoneOf = (name: string): string => `eu-north-1${name.at(-2)}`;

const nodes = Object.entries(POOLS).flatMap(([pool, { cpu, memory, type, nodes: suffixes }]) =>
  suffixes.map((suffix) => {
    const name = `${pool}-${suffix}`;
    return node(name, {
      cpu,
      memory,
      pods: 58,
      zone: zoneOf(name),
      labels: { pool, "kubernetes.io/os": "linux", "node.kubernetes.io/instance-type": type },
      taints: pool === "data" ? [{ key: "dedicated", value: "data", effect: "NoSchedule" }] : [],
      ...(!UPGRADED.includes(name) && { kubeletVersion: "v1.33.5", kernelVersion: "6.8.0-51" }),
    });
  }),
);

interface App extends StatefulSetOptions {
  budget?: BudgetSpec;
  /** Nothing calls it, so it has no Service. */
  worker?: boolean;
  /** Makes it a StatefulSet with a zonal disk of this size for each member. */
  disk?: string;
}

/** One team's applications in one namespace and pool. `on` lists nodes without the pool's name. */
function team(name: string, namespace: string, pool: Pool, apps: Record<string, App & { on: string }>): Part {
  const tolerations = pool === "data" ? [{ key: "dedicated", value: "data" }] : [];
  return Object.entries(apps).map(([app, { on, disk, worker, budget: rule, ...given }]) => {
    const hosts = on.split(" ").map((suffix) => `${pool}-${suffix}`);
    const shared = { namespace, labels: { team: name }, spec: { nodeSelector: { pool }, tolerations } };
    const options = merged(shared, given);
    const disks = hosts.map((host, member) =>
      volume(`disk-${app}-${member}`, { namespace, zone: zoneOf(host), size: disk, storageClass: "ssd" }),
    );
    return [
      disk ? [statefulSet(app, hosts, { ...options, claimTemplate: "disk" }), disks] : deployment(app, hosts, options),
      worker ? [] : service(app, { namespace }),
      rule ? budget(app, rule, { namespace }) : [],
    ];
  });
}

const pace = (start: number, stop: number): App => ({
  startMs: start * 1000,
  stopMs: stop * 1000,
  spec: { terminationGracePeriodSeconds: 2 * stop },
});

const app = (on: string, cpu: string, memory: string, ...more: App[]): App & { on: string } =>
  more.reduce<App & { on: string }>(merged, { on, cpu, memory });

const ONE_AT_A_TIME: App = { budget: { maxUnavailable: 1 } };

const applications = [
  team("storefront", "shop", "general", {
    web: app("a1 a1 b1 b2 c1 c2", "400m", "768Mi", pace(6, 3), ONE_AT_A_TIME, { spec: spread("web", { maxSkew: 2 }) }),
    catalog: app("a1 b2 c1", "500m", "1536Mi", pace(9, 3), { budget: { minAvailable: 2 } }),
    cart: app("a2 b1", "250m", "512Mi", pace(4, 2)),
    "image-resizer": app("a1 c2", "600m", "1Gi", pace(3, 2)),
    recommendations: app("a2 c1", "900m", "4Gi", pace(14, 3)),
  }),
  team("payments", "shop", "general", {
    checkout: app("b1", "500m", "1Gi", pace(12, 3)),
    payments: app("a2 b2 c2", "300m", "640Mi", pace(8, 4), ONE_AT_A_TIME, { spec: apart("payments") }),
    "order-worker": app("b2 b2", "200m", "384Mi", pace(3, 5), { worker: true }),
  }),
  team("platform", "ingress", "general", {
    gateway: app("a1 b1 c1", "300m", "384Mi", pace(5, 5), {
      budget: { minAvailable: 2 },
      hostPort: 443,
      spec: { priorityClassName: "edge" },
    }),
  }),
  team("platform", "kube-system", "system", {
    coredns: app("a1 b1", "100m", "128Mi", pace(3, 2), ONE_AT_A_TIME, {
      spec: { priorityClassName: "system-cluster-critical" },
    }),
    "metrics-server": app("a1 b1", "100m", "200Mi", pace(7, 1)),
    "external-dns": app("b1", "50m", "96Mi", pace(3, 1), { worker: true }),
  }),
  team("observability", "monitoring", "general", {
    prometheus: app("c2", "700m", "5Gi", pace(15, 5), { disk: "200Gi" }),
    grafana: app("a2 c1", "150m", "320Mi", pace(6, 1)),
  }),
  team("data", "data", "data", {
    postgres: app("a1 b1 c2", "3", "24Gi", pace(12, 5), ONE_AT_A_TIME, { disk: "500Gi", spec: apart("postgres") }),
    redis: app("a1 b1 c2", "1", "8Gi", pace(4, 2), ONE_AT_A_TIME, { disk: "20Gi", parallel: true }),
    search: app("c1 c1", "2", "16Gi", pace(18, 4), { budget: { minAvailable: 2 }, disk: "100Gi" }),
  }),
];

const daemon = (name: string, namespace: string, cpu: string, memory: string): Manifest =>
  daemonSet(name, {
    namespace,
    cpu,
    memory,
    labels: { team: "platform" },
    spec: { tolerations: [{ operator: "Exists" }], priorityClassName: "system-node-critical" },
  });

export const SAMPLE: readonly Manifest[] = manifests(
  nodes,
  storageClass("ssd"),
  priorityClass("edge", 10_000),
  applications,
  daemon("kube-proxy", "kube-system", "100m", "128Mi"),
  daemon("node-exporter", "monitoring", "50m", "64Mi"),
  daemon("log-shipper", "monitoring", "100m", "256Mi"),
  job("nightly-export", ["general-a1"], { namespace: "shop", labels: { team: "payments" }, phase: "Succeeded" }),
);

/** The raw objects of the running sample. */
export const sampleObjects = (now: number): Manifest[] => materialize(SAMPLE, now);
