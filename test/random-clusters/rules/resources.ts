import type { Json } from "@/lib/sample/manifest";
import { deployment, object, priorityClass, quota, type PodOptions } from "../../builders";
import { GPU, quantity, type ClusterBuilder, type Rule } from "../cluster-builder";

/** Each is more than all the small apps of a cluster request together. */
const LARGE = { cpu: 3000, memory: 6 * 2 ** 30, "ephemeral-storage": 2 ** 33, [GPU]: 2 };

/** One of the ways in which a pod comes to request `amount`. */
function requesting(builder: ClusterBuilder, resource: string, amount: number): PodOptions {
  const sized = (share: number): Json => {
    const amounts = { [resource]: quantity(resource, amount * share) };
    return { requests: amounts, ...(resource === GPU && { limits: amounts }) };
  };
  const container = (name: string, share: number, sidecar = false): Json => ({
    name,
    image: "example.invalid/helper:1",
    resources: sized(share),
    ...(sidecar && { restartPolicy: "Always" }),
  });
  const half = { resources: sized(1 / 2) };
  const ways: (() => PodOptions)[] = [
    () => ({ container: { resources: sized(1) } }),
    () => ({ spec: { containers: [{ ...container("main", 1), resources: { limits: sized(1).requests } }] } }),
    () => ({ container: half, spec: { initContainers: [container("setup", 1)] } }),
    () => ({ container: half, spec: { initContainers: [container("setup", 1 / 2), container("proxy", 1 / 2, true)] } }),
    () => ({ container: half, spec: { initContainers: [container("proxy", 1 / 2, true), container("setup", 1 / 2)] } }),
  ];
  if (resource === "cpu" || resource === "memory") ways.push(() => ({ spec: { resources: sized(1) } }));
  return builder.dice.pick(ways)();
}

/** The remaining nodes have room for `movers` pods of `amount`, each beside all the small ones. Crossing takes one unit from one. */
function leaveRoom(builder: ClusterBuilder, resource: string, amount: number, movers: number, crosses: boolean): void {
  const places = builder.elsewhere(movers);
  builder.limit(resource, (node, leaving) => {
    const large = places.filter((place) => place === node).length * amount;
    return crosses && node === places[0] ? large - 1 : large + Math.max(0, leaving - movers * amount);
  });
}

const room: Rule = (builder, app, crosses) => {
  const [resource, amount] = builder.dice.pick([...Object.entries(LARGE), ...Object.entries(LARGE).slice(0, 2)]);
  const movers = builder.dice.between(1, 3);
  builder.app(app, [...builder.elsewhere(1), ...builder.here(movers)], requesting(builder, resource, amount));
  leaveRoom(builder, resource, amount, movers, crosses);
};

/** The pod's overhead comes from its RuntimeClass, at admission. */
const overhead: Rule = (builder, app, crosses) => {
  builder.add(
    object(["node.k8s.io/v1", "RuntimeClass"], app, { handler: "kata", overhead: { podFixed: { cpu: "1" } } }),
  );
  builder.app(app, [...builder.elsewhere(1), ...builder.here()], {
    cpu: 2,
    spec: { runtimeClassName: app, overhead: { cpu: "1" } },
  });
  leaveRoom(builder, "cpu", LARGE.cpu, 1, crosses);
};

const podSlots: Rule = (builder, app, crosses) => {
  builder.app(app, builder.usual());
  const count = builder.others.length;
  builder.limit("pods", (node, leaving) => {
    const slots = leaving - Number(crosses);
    return Math.floor(slots / count) + Number(builder.others.indexOf(node) < slots % count);
  });
};

const preemption: Rule = (builder, app, crosses) => {
  const [host = "", ...rest] = builder.dice.shuffled(builder.others);
  const polite = crosses && builder.dice.chance(25);
  builder.add(priorityClass(app, 1000, polite ? { preemptionPolicy: "Never" } : {}));
  builder.app(app, [...rest.slice(0, 1), ...builder.here()], { cpu: 3, spec: { priorityClassName: app } });
  builder.add(deployment(`${app}-batch`, [host, host], builder.options({ cpu: "1500m" })));
  builder.limit(
    "cpu",
    (node, leaving) => Math.max(0, leaving - LARGE.cpu) + (node === host && !crosses ? LARGE.cpu : 0),
  );
};

const lowQuota: Rule = (builder, app, crosses) => {
  const on = builder.usual();
  const [resource, each] = builder.dice.pick([
    ["pods", 1],
    ["requests.cpu", 200],
    ["memory", 2 ** 27],
  ] as const);
  const hard = { [resource]: quantity(resource.replace("requests.", ""), on.length * each - Number(crosses)) };
  builder.app(app, on, { namespace: app, cpu: "200m", memory: "128Mi" });
  builder.add(quota("limit", hard, { namespace: app }));
  // A scope that the pods are outside of does not count them.
  if (builder.dice.chance(30))
    builder.add(quota("idle", { pods: 0 }, { namespace: app, patch: { spec: { scopes: ["BestEffort"] } } }));
};

export const RESOURCE_RULES = { room, moreRoom: room, overhead, podSlots, preemption, lowQuota };
