import { z } from "zod";
import type { Meta, ReplicaSet } from "@/lib/cluster/objects";
import { conditionOf, conditions, flag, integer, intOrPercent, optional, struct, text } from "./fields";
import { template, toTemplate } from "./pod-spec";
import { resource } from "./resource";

const APPS = { apiVersion: "apps/v1", scope: "namespace" } as const;

const replicated = struct({ replicas: integer, minReadySeconds: integer, template });

const replicaStatus = struct({ conditions });

function creationFailureIn(list: z.infer<typeof replicaStatus>["conditions"]): string | undefined {
  const failure = conditionOf(list, "ReplicaFailure");
  if (failure?.status !== "True" || failure.reason === "FailedDelete") return undefined;
  return failure.message || failure.reason || failure.type;
}

const toReplicated = (object: {
  metadata: { generation?: number | null };
  spec?: z.infer<typeof replicated> | null;
  status?: z.infer<typeof replicaStatus> | null;
}): Omit<ReplicaSet, keyof Meta | "kind"> => ({
  generation: object.metadata.generation ?? 1,
  replicas: object.spec?.replicas ?? 1,
  template: toTemplate(object.spec?.template),
  minReadySeconds: object.spec?.minReadySeconds ?? 0,
  creationFailure: creationFailureIn(object.status?.conditions),
});

export const replicaSets = resource({
  ...APPS,
  kind: "ReplicaSet",
  plural: "replicasets",
  shape: optional({ spec: replicated, status: replicaStatus }),
  model: toReplicated,
});

export const replicationControllers = resource({
  kind: "ReplicationController",
  apiVersion: "v1",
  plural: "replicationcontrollers",
  scope: "namespace",
  shape: optional({ spec: replicated, status: replicaStatus }),
  model: toReplicated,
});

export const deployments = resource({
  ...APPS,
  kind: "Deployment",
  plural: "deployments",
  shape: optional({
    spec: replicated.extend(
      optional({
        paused: flag,
        strategy: struct({
          type: text,
          rollingUpdate: struct({ maxSurge: intOrPercent, maxUnavailable: intOrPercent }),
        }),
      }),
    ),
    status: struct({ observedGeneration: integer }),
  }),
  model: ({ metadata, spec, status }) => ({
    paused: spec?.paused ?? false,
    ...toReplicated({ metadata, spec }),
    strategy:
      spec?.strategy?.type === "Recreate"
        ? { type: "Recreate" as const }
        : {
            type: "RollingUpdate" as const,
            maxSurge: spec?.strategy?.rollingUpdate?.maxSurge ?? "25%",
            maxUnavailable: spec?.strategy?.rollingUpdate?.maxUnavailable ?? "25%",
          },
    observedGeneration: status?.observedGeneration ?? undefined,
  }),
});

/** Older API servers store a StatefulSet's template unchecked, and refuse only the pods that are made from it. */
const NEVER_STARTS = { spec: { schedulingGates: [{ name: "invalid-template" }] } };

export const statefulSets = resource({
  ...APPS,
  kind: "StatefulSet",
  plural: "statefulsets",
  shape: optional({
    spec: replicated.extend(
      optional({
        template: template.catch(NEVER_STARTS),
        podManagementPolicy: text,
        ordinals: struct({ start: integer }),
        updateStrategy: struct({ type: text, rollingUpdate: struct({ partition: integer }) }),
        volumeClaimTemplates: z.array(struct({ metadata: struct({ name: text }) })),
      }),
    ),
    status: struct({ currentReplicas: integer, currentRevision: text, updateRevision: text }),
  }),
  model({ metadata, spec, status }) {
    // The API server fills in the block only where the type is missing too.
    const lacksBlock = spec?.updateStrategy?.type && !spec.updateStrategy.rollingUpdate;
    return {
      ...toReplicated({ metadata, spec }),
      ordered: spec?.podManagementPolicy !== "Parallel",
      firstOrdinal: spec?.ordinals?.start ?? 0,
      updateStrategy: spec?.updateStrategy?.type === "OnDelete" ? ("OnDelete" as const) : ("RollingUpdate" as const),
      partition: (lacksBlock ? status?.currentReplicas : spec?.updateStrategy?.rollingUpdate?.partition) ?? 0,
      currentRevision: status?.currentRevision || undefined,
      updateRevision: status?.updateRevision || undefined,
      claimTemplates: (spec?.volumeClaimTemplates ?? []).map(({ metadata }) => metadata?.name ?? ""),
    };
  },
});

export const controllerRevisions = resource({
  ...APPS,
  kind: "ControllerRevision",
  plural: "controllerrevisions",
  // Operators store whatever they like in `data`.
  shape: optional({ data: struct({ spec: struct({ template }) }).catch({}) }),
  model: ({ data }) => ({ template: data?.spec?.template ? toTemplate(data.spec.template) : undefined }),
});

export const daemonSets = resource({
  ...APPS,
  kind: "DaemonSet",
  plural: "daemonsets",
  shape: optional({ spec: struct({ template, minReadySeconds: integer }) }),
  model: ({ spec }) => ({ template: toTemplate(spec?.template), minReadySeconds: spec?.minReadySeconds ?? 0 }),
});
