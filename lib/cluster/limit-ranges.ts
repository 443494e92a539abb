import { where } from "./indexes";
import { byKey, type Limit } from "./objects";
import { podSpec, type Container, type PodSpec, type Quantities } from "./pod-spec";
import { formatAmount, parseQuantity } from "./quantity";
import type { ClusterState } from "./state";

const limitsIn = (state: ClusterState, namespace: string): (Limit & { name: string })[] =>
  state
    .find("LimitRange", where.namespace(namespace))
    .toSorted(byKey)
    .flatMap(({ name, limits }) => limits.map((limit) => ({ ...limit, name })));

/** Admission gives each container the requests and limits that it does not state. */
export function withDefaultResources(state: ClusterState, namespace: string, spec: PodSpec): PodSpec {
  const defaults = limitsIn(state, namespace).filter(({ type }) => type === "Container");
  const fill = (container: Container, limit: Limit): Container => ({
    ...container,
    requests: { ...limit.defaultRequest, ...container.requests },
    limits: { ...limit.default, ...container.limits },
  });
  if (defaults.length === 0) return spec;
  return podSpec({ ...spec, containers: spec.containers.map((container) => defaults.reduce(fill, container)) });
}

type Sized = Pick<Container, "requests" | "limits">;

const amountIn = (quantities: Quantities, resource: string): number | undefined =>
  quantities[resource] === undefined ? undefined : Number(parseQuantity(quantities[resource])) / 1e9;

function breachesOf({ type, min, max, maxLimitRequestRatio: ratios }: Limit, { requests, limits }: Sized): string[] {
  return Object.keys({ ...min, ...max, ...ratios }).flatMap((resource) => {
    const [least, most, ratio, request, limit] = [min, max, ratios, requests, limits].map((each) =>
      amountIn(each, resource),
    );
    const [asked, capped] = [requests[resource] ?? "not set", limits[resource] ?? "not set"];
    const per = `${resource} per ${type}`;
    if (least !== undefined && (request ?? 0) < least)
      return `the minimum ${per} is ${min[resource]}, and its request is ${asked}`;
    if (most !== undefined && (limit ?? Infinity) > most)
      return `the maximum ${per} is ${max[resource]}, and its limit is ${capped}`;
    if (ratio !== undefined && (limit ?? Infinity) / (request ?? 0) > ratio + 1e-9)
      return `the limit of ${per} may be ${ratios[resource]} times the request, which are ${capped} and ${asked}`;
    return [];
  });
}

const asQuantities = (amounts: PodSpec["requests"]): Quantities =>
  Object.fromEntries(Object.entries(amounts).map(([name, amount]) => [name, formatAmount(name, amount)]));

/** Why the namespace's LimitRanges refuse a pod that has been given their defaults. */
export function limitRangeRefusal(state: ClusterState, namespace: string, spec: PodSpec): string | undefined {
  for (const limit of limitsIn(state, namespace)) {
    const whole = { requests: asQuantities(spec.requests), limits: asQuantities(spec.limits) };
    const subjects = { Container: spec.containers, Pod: [whole] }[limit.type] ?? [];
    const overdrawn = Object.keys(limit.default).filter((resource) =>
      spec.containers.some(
        ({ requests, limits }) => (amountIn(requests, resource) ?? 0) > (amountIn(limits, resource) ?? Infinity),
      ),
    );
    const [breach] = [
      ...subjects.flatMap((subject) => breachesOf(limit, subject)),
      ...overdrawn.map(
        (resource) => `the default limit of ${resource}, ${limit.default[resource]}, is below its request`,
      ),
    ];
    if (breach) return `under LimitRange ${limit.name} ${breach}`;
  }
  return undefined;
}
