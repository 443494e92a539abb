import { memo } from "./memo";
import { poolOf, zoneOf } from "./nodes";
import type { Node } from "./objects";
import type { Taint } from "./taints";

/** Only nodes that a simulation has made carry these labels. */
const ADDED_BY = "sluice/added-by";
const LIKE = "sluice/like";

export const BY_A_PERSON = "";

/** These tell of the state that one node is in, and not of its kind. */
const PASSING_TAINT =
  /^(node|node\.cloudprovider)\.kubernetes\.io\/|^karpenter\.sh\/(disrupt|unregistered)|ClusterAutoscaler$/;

const lastingTaints = ({ taints }: Node): Taint[] => taints.filter(({ key }) => !PASSING_TAINT.test(key));

/** For a node that a simulation has made: the name of the group that grew, or `BY_A_PERSON`. */
export const addedBy = (node: Node | undefined): string | undefined => node?.labels[ADDED_BY];

export const isAutoscaled = (node: Node | undefined): boolean => Boolean(addedBy(node));

/** The real node that this one is modelled on, or the node itself. */
export const modelName = (node: Node): string => node.labels[LIKE] ?? node.name;

/** A node as `model` was when it joined: healthy, open and empty. */
export function nodeLike(model: Node, name: string, by: string, now: number): Node {
  // A local disk's driver has a label of its own for the node's name.
  const namesNode = (key: string, value: string): boolean =>
    key === "kubernetes.io/hostname" || (value === model.name && /(node|nodename|host|hostname)$/i.test(key));
  const labels = Object.entries(model.labels).map(([key, value]) => [key, namesNode(key, value) ? name : value]);
  return {
    ...model,
    key: name,
    name,
    uid: `Node:${name}`,
    labels: Object.fromEntries([...labels, [ADDED_BY, by], [LIKE, modelName(model)]]) as Node["labels"],
    annotations: {},
    createdAt: now,
    deletedAt: undefined,
    unschedulable: false,
    taints: lastingTaints(model),
    ready: "True",
    conditions: [],
    attachedVolumes: [],
  };
}

const kindOf = memo((node: Node) =>
  JSON.stringify([
    zoneOf(node),
    poolOf(node),
    node.labels["kubernetes.io/arch"],
    node.labels["kubernetes.io/os"],
    // Machines of one type differ by a few kilobytes of memory.
    Object.entries(node.allocatable).map(([name, amount]) => [name, amount.toPrecision(2)]),
    lastingTaints(node),
  ]),
);

/** The first real node of each kind: by zone, pool, platform, size, taints, and whatever `traitsOf` tells apart. */
export function oneOfEachKind(nodes: readonly Node[], traitsOf: (node: Node) => string = () => ""): Node[] {
  const kinds = new Map<string, Node>();
  for (const node of nodes.filter((node) => addedBy(node) === undefined)) {
    const kind = kindOf(node) + traitsOf(node);
    if (!kinds.has(kind)) kinds.set(kind, node);
  }
  return [...kinds.values()];
}
