import { z } from "zod";
import type { BudgetStatus } from "@/lib/cluster/objects";
import { toResources } from "@/lib/cluster/quantity";
import { selectorOf } from "@/lib/cluster/selector";
import {
  conditionOf,
  conditions,
  flag,
  integer,
  intOrPercent,
  labels,
  optional,
  quantities,
  struct,
  text,
  texts,
} from "./fields";
import { resource } from "./resource";
import { labelSelector, operator, toSelector } from "./selectors";

const budgetStatus = struct({
  observedGeneration: integer,
  disruptionsAllowed: integer,
  currentHealthy: integer,
  desiredHealthy: integer,
  expectedPods: integer,
  conditions,
});

function toBudgetStatus(status: z.infer<typeof budgetStatus>, generation: number): BudgetStatus | undefined {
  const { observedGeneration, disruptionsAllowed, expectedPods } = status;
  // `kubectl create --dry-run` writes a status of zeros for a budget that no controller has seen.
  const isPlaceholder = !generation && !observedGeneration && !disruptionsAllowed && !expectedPods;
  if (typeof disruptionsAllowed !== "number" || isPlaceholder) return undefined;
  const verdict = conditionOf(status.conditions, "DisruptionAllowed");
  return {
    observed: (observedGeneration ?? 0) >= generation,
    allowed: disruptionsAllowed,
    currentHealthy: status.currentHealthy ?? 0,
    desiredHealthy: status.desiredHealthy ?? 0,
    expectedPods: expectedPods ?? 0,
    syncFailure: verdict?.reason === "SyncFailed" ? verdict.message || verdict.reason : undefined,
  };
}

export const budgets = resource({
  kind: "PodDisruptionBudget",
  apiVersion: "policy/v1",
  plural: "poddisruptionbudgets",
  scope: "namespace",
  shape: optional({
    spec: struct({
      selector: labelSelector,
      minAvailable: intOrPercent,
      maxUnavailable: intOrPercent,
      unhealthyPodEvictionPolicy: text,
    }),
    status: budgetStatus,
  }),
  model: ({ metadata, spec, status }) => ({
    resourceVersion: metadata.resourceVersion ?? "",
    selector: toSelector(spec?.selector),
    minAvailable: spec?.minAvailable ?? undefined,
    maxUnavailable: spec?.maxUnavailable ?? undefined,
    alwaysAllowsUnhealthy: spec?.unhealthyPodEvictionPolicy === "AlwaysAllow",
    status: toBudgetStatus(status ?? {}, metadata.generation ?? 0),
  }),
});

export const quotas = resource({
  kind: "ResourceQuota",
  apiVersion: "v1",
  plural: "resourcequotas",
  scope: "namespace",
  shape: optional({
    spec: struct({
      hard: quantities,
      scopes: texts,
      scopeSelector: struct({
        matchExpressions: z.array(z.object({ scopeName: text, operator, values: texts.nullish() })),
      }),
    }),
  }),
  model: ({ spec }) => ({
    hard: toResources(spec?.hard ?? {}),
    scopes: [
      ...(spec?.scopes ?? []).map((key) => ({ key, operator: "Exists" as const, values: [] })),
      ...(spec?.scopeSelector?.matchExpressions ?? []).map(({ scopeName, operator, values }) => ({
        key: scopeName,
        operator,
        values: values ?? [],
      })),
    ],
  }),
});

const limit = struct({
  type: text,
  min: quantities,
  max: quantities,
  default: quantities,
  defaultRequest: quantities,
  maxLimitRequestRatio: quantities,
});

export const limitRanges = resource({
  kind: "LimitRange",
  apiVersion: "v1",
  plural: "limitranges",
  scope: "namespace",
  shape: optional({ spec: struct({ limits: z.array(limit) }) }),
  model: ({ spec }) => ({
    limits: (spec?.limits ?? []).map(({ type, min, max, maxLimitRequestRatio, ...given }) => {
      // As the API server fills in a container's defaults.
      const limits = type === "Container" ? { ...max, ...given.default } : {};
      return {
        type: type ?? "",
        min: min ?? {},
        max: max ?? {},
        default: limits,
        defaultRequest: { ...min, ...limits, ...given.defaultRequest },
        maxLimitRequestRatio: maxLimitRequestRatio ?? {},
      };
    }),
  }),
});

export const priorityClasses = resource({
  kind: "PriorityClass",
  apiVersion: "scheduling.k8s.io/v1",
  plural: "priorityclasses",
  scope: "cluster",
  shape: optional({ value: integer, globalDefault: flag, preemptionPolicy: text }),
  model: ({ value, globalDefault, preemptionPolicy }) => ({
    value: value ?? 0,
    globalDefault: globalDefault ?? false,
    neverPreempts: preemptionPolicy === "Never",
  }),
});

export const namespaces = resource({
  kind: "Namespace",
  apiVersion: "v1",
  plural: "namespaces",
  scope: "cluster",
  shape: {},
  model: () => ({}),
});

export const services = resource({
  kind: "Service",
  apiVersion: "v1",
  plural: "services",
  scope: "namespace",
  shape: optional({ spec: struct({ type: text, selector: labels, clusterIP: text, externalTrafficPolicy: text }) }),
  model({ spec }) {
    const selector = selectorOf(spec?.selector ?? {});
    return {
      selector: selector.length > 0 && spec?.type !== "ExternalName" ? selector : undefined,
      clusterIp: spec?.clusterIP || undefined,
      balancesLocally: spec?.type === "LoadBalancer" && spec.externalTrafficPolicy === "Local",
    };
  },
});
