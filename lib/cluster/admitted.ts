import { runsOnFargate } from "./node-groups/fargate";
import {
  podSpec,
  type Container,
  type PodAffinity,
  type PodAffinityTerm,
  type PodSpec,
  type Quantities,
  type SecurityViolation,
} from "./pod-spec";
import { parseQuantity } from "./quantity";
import { labelValue, type Labels, type Requirement, type Selector } from "./selector";
import type { ClusterState } from "./state";
import type { Toleration } from "./taints";

const DEFAULT_TOLERATIONS = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];

/** The entries of `all` whose keys `known` lacks. */
export const beyond = (all: Labels, known: Labels): Labels =>
  Object.fromEntries(Object.entries(all).filter(([key]) => !Object.hasOwn(known, key)));

const identify = ({ key, operator, value, effect }: Toleration): string => [key, operator, value, effect].join();

const isDefault = ({ effect, key }: Toleration): boolean => effect === "NoExecute" && DEFAULT_TOLERATIONS.includes(key);

/**
 * A running pod can be given tolerations and be resized, by container or as a whole, and its replacement inherits
 * neither. An autoscaler's webhook may size the replacement as it did the pod, so of the two requests the larger counts. Admission gives its tolerations
 * to every pod of a template, so only one that a sibling lacks was added later.
 */
export function withoutEdits(live: PodSpec, template: PodSpec, siblings: readonly PodSpec[]): PodSpec {
  const isCommon = (toleration: Toleration): boolean =>
    siblings.every(({ tolerations }) => tolerations.map(identify).includes(identify(toleration)));
  const atLeast = <T extends { requests: Quantities }>(sized: T, asked: Quantities = {}): T => {
    const larger = Object.entries(asked).filter(
      ([name, amount]) => parseQuantity(amount) > parseQuantity(sized.requests[name] ?? "0"),
    );
    return { ...sized, requests: { ...sized.requests, ...Object.fromEntries(larger) } };
  };
  return podSpec({
    ...live,
    containers: live.containers.map((container) =>
      atLeast(container, template.containers.find(({ name }) => name === container.name)?.requests),
    ),
    podLevel: atLeast(live.podLevel, template.podLevel.requests),
    tolerations: [...template.tolerations, ...live.tolerations.filter(isCommon)],
  });
}

/**
 * A template plus what admission evidently added to a live pod. `origin` is the template that the live pod came from.
 * Without it an addition looks like something that was edited out, so only the usual additions are believed.
 */
export function withAdditions(template: PodSpec, live: PodSpec, origin?: PodSpec): PodSpec {
  const before = origin ?? template;
  const namesake = ({ containers }: PodSpec, { name }: Container): Container | undefined =>
    containers.find((container) => container.name === name);
  const withDefaults = (container: Container): Container => {
    const defaults = (side: "requests" | "limits"): Labels =>
      beyond(namesake(live, container)?.[side] ?? {}, namesake(before, container)?.[side] ?? {});
    return {
      ...container,
      requests: { ...defaults("requests"), ...container.requests },
      limits: { ...defaults("limits"), ...container.limits },
    };
  };
  const injected = live.containers.filter((each) => !namesake(before, each) && !namesake(template, each));
  const containers = [...injected, ...template.containers.map(withDefaults)];
  const isAdded = (toleration: Toleration): boolean =>
    origin ? !origin.tolerations.map(identify).includes(identify(toleration)) : isDefault(toleration);
  const fails = ({ securityViolations }: PodSpec, { check }: SecurityViolation): boolean =>
    securityViolations.some((violation) => violation.check === check);

  return podSpec({
    ...template,
    // What the old template failed and the live pod does not, a mutating webhook mends.
    securityViolations: template.securityViolations.filter((each) => fails(live, each) || !fails(before, each)),
    containers: [
      ...containers.filter(({ role }) => role !== "app"),
      ...containers.filter(({ role }) => role === "app"),
    ],
    schedulerName: runsOnFargate({ spec: live }) ? live.schedulerName : template.schedulerName,
    overhead: { ...live.overhead, ...template.overhead },
    nodeSelector: { ...(origin && beyond(live.nodeSelector, origin.nodeSelector)), ...template.nodeSelector },
    tolerations: [...template.tolerations, ...live.tolerations.filter(isAdded)],
    priority: template.priorityClassName === live.priorityClassName ? live.priority : template.priority,
  });
}

const SYSTEM_PRIORITIES: ReadonlyMap<string, number> = new Map([
  ["system-cluster-critical", 2_000_000_000],
  ["system-node-critical", 2_000_001_000],
]);

/** Admission refuses a pod whose priority class has been deleted. */
export const lacksPriorityClass = (state: ClusterState, { priorityClassName: name }: PodSpec): boolean =>
  !!name && !SYSTEM_PRIORITIES.has(name) && !state.gaps.has("PriorityClass") && !state.get("PriorityClass", name);

/** Admission looks the class up anew for every pod. */
export function withPriority(state: ClusterState, spec: PodSpec): PodSpec {
  const name = spec.priorityClassName;
  const found = name ? state.get("PriorityClass", name) : state.all("PriorityClass").find((one) => one.globalDefault);
  const priority = found?.value ?? SYSTEM_PRIORITIES.get(name ?? "") ?? spec.priority;
  const neverPreempts = found?.neverPreempts ?? spec.neverPreempts;
  if (priority === spec.priority && neverPreempts === spec.neverPreempts) return spec;
  return { ...spec, priority, neverPreempts, priorityClassName: found?.name ?? name };
}

/** Narrows a selector to the pod's own values of some keys, in place of any values that it had for them. */
export function narrowed(
  selector: Selector | undefined,
  labels: Labels,
  keys: readonly string[],
  operator: "In" | "NotIn" = "In",
): Selector | undefined {
  if (!selector || keys.length === 0) return selector;
  const own = keys.flatMap((key): Requirement[] => {
    const value = labelValue(labels, key);
    return value === undefined ? [] : [{ key, operator, values: [value] }];
  });
  return [...selector.filter(({ key }) => !keys.includes(key)), ...own];
}

/** The API server folds `matchLabelKeys` and `mismatchLabelKeys` into affinity terms when it creates a pod. */
export function withLabelKeys(spec: PodSpec, labels: Labels): PodSpec {
  const fold = (term: PodAffinityTerm): PodAffinityTerm => ({
    ...term,
    selector: narrowed(narrowed(term.selector, labels, term.matchLabelKeys), labels, term.mismatchLabelKeys, "NotIn"),
  });
  const foldAll = ({ required, preferred }: PodAffinity): PodAffinity => ({
    required: required.map(fold),
    preferred: preferred.map(({ weight, term }) => ({ weight, term: fold(term) })),
  });
  return { ...spec, podAffinity: foldAll(spec.podAffinity), podAntiAffinity: foldAll(spec.podAntiAffinity) };
}
