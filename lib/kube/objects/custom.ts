/** Kinds that are read only where a pod calls for them. */
import { z } from "zod";
import { parseSelector, type Selector } from "@/lib/cluster/selector";
import { conditionOf, conditions, flag, integer, labels, optional, struct, text, texts } from "./fields";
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
      spec: struct({
        maintenanceWindows: texts,
        nodeAffinity: struct({
          requiredDuringSchedulingIgnoredDuringExecution: struct({
            nodeSelectorTerms: z.array(struct({ matchExpressions: z.array(z.object({ key: text })) })),
          }),
        }),
      }),
      status: struct({ PostgresClusterStatus: text }),
    }),
    model: ({ spec, status }) => ({
      status: status?.PostgresClusterStatus || undefined,
      maintenanceWindows: spec?.maintenanceWindows ?? [],
      affinityKeys: (spec?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [])
        .flatMap(({ matchExpressions }) => matchExpressions ?? [])
        .map(({ key }) => key),
    }),
  }),
  resource({
    kind: "OperatorConfiguration",
    apiVersion: "acid.zalan.do/v1",
    plural: "operatorconfigurations",
    scope,
    shape: optional({
      configuration: struct({
        enable_maintenance_windows: flag,
        maintenance_windows: texts,
        kubernetes: struct({ node_readiness_label: labels }),
      }),
    }),
    model: ({ configuration }) => ({
      readinessLabel: configuration?.kubernetes?.node_readiness_label ?? {},
      maintenanceWindows: configuration?.maintenance_windows ?? [],
      ignoresWindows: configuration?.enable_maintenance_windows === false,
    }),
  }),
  resource({
    kind: "CloneSet",
    apiVersion: "apps.kruise.io/v1alpha1",
    plural: "clonesets",
    scope,
    shape: optional({
      apiVersion: text,
      spec: struct({ scaleStrategy: struct({ disablePVCReuse: flag, enablePVCReuse: flag }) }),
    }),
    // The next version turns the setting round, and its default too.
    model: ({ apiVersion, spec }) => ({
      reusesClaims: apiVersion?.endsWith("/v1alpha1")
        ? !spec?.scaleStrategy?.disablePVCReuse
        : Boolean(spec?.scaleStrategy?.enablePVCReuse),
    }),
  }),
  resource({
    kind: "LeaderWorkerSet",
    apiVersion: "leaderworkerset.x-k8s.io/v1",
    plural: "leaderworkersets",
    scope,
    shape: optional({
      spec: struct({ replicas: integer, leaderWorkerTemplate: struct({ size: integer, restartPolicy: text }) }),
    }),
    model: ({ spec }) => ({
      groups: spec?.replicas ?? 1,
      size: spec?.leaderWorkerTemplate?.size ?? 1,
      // "Default" is the old name of None, and not the default.
      restartsGroup: !["None", "Default"].includes(spec?.leaderWorkerTemplate?.restartPolicy ?? ""),
    }),
  }),
  resource({
    kind: "JobSet",
    apiVersion: "jobset.x-k8s.io/v1alpha2",
    plural: "jobsets",
    scope,
    shape: optional({
      spec: struct({
        failurePolicy: struct({
          maxRestarts: integer,
          rules: z.array(
            struct({
              action: text,
              onJobFailureReasons: texts,
              onJobFailureMessagePatterns: texts,
              targetReplicatedJobs: texts,
            }),
          ),
        }),
      }),
      status: struct({
        restartsCountTowardsMax: integer,
        replicatedJobsStatus: z.array(struct({ jobRestartsCountTowardsMax: z.array(integer) })),
      }),
    }),
    model({ spec, status }) {
      const ofJobs = status?.replicatedJobsStatus?.flatMap((jobs) => jobs.jobRestartsCountTowardsMax ?? []) ?? [];
      const used = ofJobs.reduce((sum, restarts) => sum + restarts, status?.restartsCountTowardsMax ?? 0);
      return {
        restartsLeft: Math.max(0, (spec?.failurePolicy?.maxRestarts ?? 0) - used),
        rules: (spec?.failurePolicy?.rules ?? []).map((rule) => ({
          action: rule.action ?? "",
          reasons: rule.onJobFailureReasons ?? [],
          jobs: rule.targetReplicatedJobs ?? [],
          readsMessage: Boolean(rule.onJobFailureMessagePatterns?.length),
        })),
      };
    },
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
    shape: optional({
      spec: struct({ evictionStrategy: text, domain: struct({ cpu: struct({ model: text }) }) }),
      status: struct({ conditions }),
    }),
    model: ({ spec, status }) => ({
      evictionStrategy: spec?.evictionStrategy || undefined,
      hasHostModel: (spec?.domain?.cpu?.model || "host-model") === "host-model",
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
