/** The part of a pod's spec that says where it may run. */
import { z } from "zod";
import type { PodAffinity, PodAffinityTerm, PodSpecFields, SpreadConstraint } from "@/lib/cluster/pod-spec";
import { integer, labels, optional, struct, text, texts } from "./fields";
import {
  labelSelector,
  nodeSelector,
  nodeSelectorTerm,
  toNodeSelector,
  toNodeSelectorTerm,
  toSelector,
} from "./selectors";
import { shared } from "./share";

export const TAINT_EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"] as const;

const affinityTerm = z.object({
  topologyKey: text,
  ...optional({
    labelSelector,
    namespaces: texts,
    namespaceSelector: labelSelector,
    matchLabelKeys: texts,
    mismatchLabelKeys: texts,
  }),
});

const podAffinity = struct({
  requiredDuringSchedulingIgnoredDuringExecution: z.array(affinityTerm),
  preferredDuringSchedulingIgnoredDuringExecution: z.array(
    z.object({ weight: integer, podAffinityTerm: affinityTerm }),
  ),
});

const nodeAffinity = struct({
  requiredDuringSchedulingIgnoredDuringExecution: nodeSelector,
  preferredDuringSchedulingIgnoredDuringExecution: z.array(
    z.object({ weight: integer, preference: nodeSelectorTerm.nullish() }),
  ),
});

const spreadConstraint = z.object({
  topologyKey: text,
  maxSkew: integer,
  ...optional({
    labelSelector,
    whenUnsatisfiable: text,
    minDomains: integer,
    nodeAffinityPolicy: text,
    nodeTaintsPolicy: text,
    matchLabelKeys: texts,
  }),
});

export const placement = struct({
  nodeSelector: labels,
  affinity: struct({ nodeAffinity, podAffinity, podAntiAffinity: podAffinity }),
  topologySpreadConstraints: z.array(spreadConstraint),
  tolerations: z.array(
    struct({
      key: text,
      operator: text,
      value: text,
      effect: z.enum([...TAINT_EFFECTS, ""]),
      tolerationSeconds: integer,
    }),
  ),
});

type Placement = Pick<
  PodSpecFields,
  "nodeSelector" | "nodeAffinity" | "podAffinity" | "podAntiAffinity" | "spread" | "tolerations"
>;

const toTerm = (term: z.infer<typeof affinityTerm>): PodAffinityTerm => ({
  selector: toSelector(term.labelSelector),
  topologyKey: term.topologyKey,
  namespaces: term.namespaces ?? [],
  namespaceSelector: toSelector(term.namespaceSelector),
  matchLabelKeys: term.matchLabelKeys ?? [],
  mismatchLabelKeys: term.mismatchLabelKeys ?? [],
});

const toPodAffinity = (affinity: z.infer<typeof podAffinity> | null | undefined): PodAffinity => ({
  required: (affinity?.requiredDuringSchedulingIgnoredDuringExecution ?? []).map(toTerm),
  preferred: (affinity?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map(({ weight, podAffinityTerm }) => ({
    weight,
    term: toTerm(podAffinityTerm),
  })),
});

const toNodeAffinity = (affinity: z.infer<typeof nodeAffinity> | null | undefined): Placement["nodeAffinity"] => ({
  required: toNodeSelector(affinity?.requiredDuringSchedulingIgnoredDuringExecution),
  preferred: (affinity?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map(({ weight, preference }) => ({
    weight,
    term: toNodeSelectorTerm(preference),
  })),
});

const toSpread = (constraint: z.infer<typeof spreadConstraint>): SpreadConstraint => ({
  selector: toSelector(constraint.labelSelector),
  topologyKey: constraint.topologyKey,
  maxSkew: constraint.maxSkew,
  minDomains: constraint.minDomains ?? 1,
  required: constraint.whenUnsatisfiable !== "ScheduleAnyway",
  honorsNodeAffinity: constraint.nodeAffinityPolicy !== "Ignore",
  honorsTaints: constraint.nodeTaintsPolicy === "Honor",
  matchLabelKeys: constraint.matchLabelKeys ?? [],
});

export const toPlacement = (spec: z.infer<typeof placement>): Placement => ({
  nodeSelector: spec.nodeSelector ?? {},
  nodeAffinity: toNodeAffinity(spec.affinity?.nodeAffinity),
  podAffinity: toPodAffinity(spec.affinity?.podAffinity),
  podAntiAffinity: toPodAffinity(spec.affinity?.podAntiAffinity),
  spread: (spec.topologySpreadConstraints ?? []).map(toSpread),
  // Most pods have the same two.
  tolerations: shared(
    (spec.tolerations ?? []).map(({ key, operator, value, effect, tolerationSeconds }) => ({
      key: key ?? "",
      operator: operator === "Exists" ? "Exists" : "Equal",
      value: value ?? "",
      effect: effect ?? "",
      expires: typeof tolerationSeconds === "number" || undefined,
    })),
  ),
});
