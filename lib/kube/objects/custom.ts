/** Kinds that are read only where a pod calls for them. */
import { z } from "zod";
import { parseSelector, type Selector } from "@/lib/cluster/selector";
import { conditionOf, conditions, integer, optional, struct, text } from "./fields";
import { resource, type Resource } from "./resource";

const scope = "namespace";
const LONGHORN = { apiVersion: "longhorn.io/v1beta2", scope } as const;

/** Why a condition is not true. `negative` is one that an operator reports in its place. */
function whyNot(
  list: z.infer<typeof conditions> | null | undefined,
  type: string,
  negative = type,
): string | undefined {
  const condition = conditionOf(list, type) ?? conditionOf(list, negative);
  if (condition?.type === type && condition.status === "True") return undefined;
  return condition?.message || condition?.reason || `no ${type} condition`;
}

export const OPERATOR_RESOURCES: readonly Resource[] = [
  resource({
    kind: "Cluster",
    apiVersion: "postgresql.cnpg.io/v1",
    plural: "clusters",
    scope,
    shape: optional({ spec: struct({ instances: integer }), status: struct({ phase: text }) }),
    model: ({ spec, status }) => ({ instances: spec?.instances ?? 1, phase: status?.phase || undefined }),
  }),
  resource({
    kind: "postgresql",
    apiVersion: "acid.zalan.do/v1",
    plural: "postgresqls",
    scope,
    shape: optional({
      spec: struct({ maintenanceWindows: z.array(text) }),
      status: struct({ PostgresClusterStatus: text }),
    }),
    model: ({ spec, status }) => ({
      status: status?.PostgresClusterStatus || undefined,
      hasMaintenanceWindows: Boolean(spec?.maintenanceWindows?.length),
    }),
  }),
  resource({
    kind: "Kafka",
    apiVersion: "kafka.strimzi.io/v1beta2",
    plural: "kafkas",
    scope,
    shape: optional({ status: struct({ conditions }) }),
    model: ({ status }) => ({ notReady: whyNot(status?.conditions, "Ready", "NotReady") }),
  }),
  resource({
    kind: "Elasticsearch",
    apiVersion: "elasticsearch.k8s.elastic.co/v1",
    plural: "elasticsearches",
    scope,
    shape: optional({ status: struct({ health: text }) }),
    model: ({ status }) => ({ health: status?.health || "unknown" }),
  }),
  resource({
    kind: "CephCluster",
    apiVersion: "ceph.rook.io/v1",
    plural: "cephclusters",
    scope,
    shape: optional({ status: struct({ ceph: struct({ health: text, details: z.record(z.string(), struct({})) }) }) }),
    model: ({ status }) => ({
      health: status?.ceph?.health || undefined,
      checks: Object.keys(status?.ceph?.details ?? {}).sort(),
    }),
  }),
  resource({
    kind: "VirtualMachineInstance",
    apiVersion: "kubevirt.io/v1",
    plural: "virtualmachineinstances",
    scope,
    shape: optional({ spec: struct({ evictionStrategy: text }), status: struct({ conditions }) }),
    model: ({ spec, status }) => ({
      evictionStrategy: spec?.evictionStrategy || undefined,
      notMigratable: whyNot(status?.conditions, "LiveMigratable"),
    }),
  }),
  resource({
    ...LONGHORN,
    kind: "Replica",
    plural: "replicas",
    shape: optional({
      spec: struct({ volumeName: text, nodeID: text, healthyAt: text, failedAt: text }),
      status: struct({ currentState: text }),
    }),
    model: ({ spec, status }) => ({
      volume: spec?.volumeName ?? "",
      node: spec?.nodeID || undefined,
      health: spec?.failedAt ? ("failed" as const) : spec?.healthyAt ? ("healthy" as const) : ("unused" as const),
      stopped: status?.currentState === "stopped",
    }),
  }),
  resource({
    ...LONGHORN,
    kind: "Volume",
    plural: "volumes",
    shape: optional({ status: struct({ robustness: text }) }),
    model: ({ status }) => ({ robustness: status?.robustness || undefined }),
  }),
  resource({
    ...LONGHORN,
    kind: "Setting",
    plural: "settings",
    only: { name: "node-drain-policy", fieldSelector: "metadata.name=node-drain-policy" },
    shape: optional({ value: text }),
    model: ({ value }) => ({ value: value || undefined }),
  }),
];

/** An owner writes what it likes there, and one that cannot be read narrows nothing. */
function selectorIn(written: string | null | undefined): Selector | undefined {
  try {
    return written ? parseSelector(written) : undefined;
  } catch {
    return undefined;
  }
}

export const scales = resource({
  kind: "Scale",
  apiVersion: "autoscaling/v1",
  plural: "scale",
  scope,
  shape: optional({ spec: struct({ replicas: integer }), status: struct({ selector: text }) }),
  model: ({ spec, status }) => ({ replicas: spec?.replicas ?? 0, selector: selectorIn(status?.selector) }),
});
