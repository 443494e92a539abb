import { memo } from "@/lib/cluster/memo";
import { poolOf, zoneOf } from "@/lib/cluster/nodes";
import type { Node, Pod } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { Fit } from "./filters";
import { wantsNode } from "./filters/node-affinity";
import { HOSTNAME, surveyOf } from "./survey";
import { sum } from "./plugin";
import { phrases, type Rejection } from "./rejection";

export interface Reason {
  phrase: string;
  nodes: number;
  /** That of the first such node. */
  rejection: Rejection;
}

export interface Explanation {
  nodes: number;
  /** Each node counts under the first filter that rejects it, as in the scheduler's message. Commonest first. */
  reasons: Reason[];
  /** The open node that comes nearest to taking the pod, and all that stands in the way there. */
  cure?: { node: string; zone?: string; rejections: Rejection[] };
  /** Set if a fresh, empty copy of an existing node would take the pod. */
  newNode?: { like: string; zone?: string };
}

/** Why a pod finds no node. The nodes in `avoid` count as cordoned. */
export function explain(state: ClusterState, pod: Pod, avoid?: ReadonlySet<string>): Explanation {
  const fit = new Fit(state, pod);
  const survey = surveyOf(state);
  const nodes: Node[] = [];
  const firsts: Rejection[] = [];
  let nearest: { node: Node; rejections: Rejection[]; far: number } | undefined;
  for (const name of survey.layout().names) {
    const site = survey.site(name);
    if (!site) continue;
    nodes.push(site.node);
    const rejections: Rejection[] = avoid?.has(name) ? [{ reason: "cordoned" }] : fit.allRejections(site);
    const [first] = rejections;
    if (first) firsts.push(first);
    if (!first || first.reason === "cordoned") continue;
    const far = rejections.reduce((total, one) => total + distance(one, pod), 0);
    if (far < (nearest?.far ?? Infinity)) nearest = { node: site.node, rejections, far };
  }
  const like = newNodeFor(state, pod, nodes);
  return {
    nodes: nodes.length,
    reasons: tally(firsts),
    cure: nearest && { node: nearest.node.name, zone: zoneOf(nearest.node), rejections: nearest.rejections },
    newNode: like && { like: like.name, zone: zoneOf(like) },
  };
}

/** In the form of the scheduler's own message. */
export function schedulerMessage(rejections: readonly Rejection[]): string {
  const reasons = tally(rejections).map(({ phrase, nodes }) => `${phrase} (${nodes})`);
  return `0/${rejections.length} nodes are available: ${reasons.join(", ")}.`;
}

function tally(rejections: readonly Rejection[]): Reason[] {
  const reasons = new Map<string, Reason>();
  for (const rejection of rejections) {
    for (const phrase of phrases(rejection)) {
      const reason = reasons.get(phrase) ?? { phrase, nodes: 0, rejection };
      reason.nodes += 1;
      reasons.set(phrase, reason);
    }
  }
  return [...reasons.values()].sort((a, b) => b.nodes - a.nodes || (a.phrase < b.phrase ? -1 : 1));
}

/** Finding room is the easiest cure, the more so the less of the request is lacking; moving data is the hardest. */
function distance(rejection: Rejection, { spec: { requests } }: Pod): number {
  if (rejection.reason === "volume-elsewhere") return 1000;
  if (rejection.reason !== "no-room") return 100;
  return Math.min(99, sum(Object.entries(rejection.lacking).map(([name, amount]) => amount / (requests[name] ?? 1))));
}

const sortOf = memo((node: Node) => {
  const { cpu, memory } = node.allocatable;
  return [zoneOf(node), poolOf(node), cpu, memory, ...ownTaints(node).map(({ key }) => key)].join();
});

function newNodeFor(state: ClusterState, pod: Pod, nodes: readonly Node[]): Node | undefined {
  const sorts = new Map<string, Node>();
  for (const node of nodes) {
    const sort = sortOf(node);
    if (!sorts.has(sort) && wantsNode(pod, node)) sorts.set(sort, node);
  }
  const grown = state.fork();
  const copies = [...sorts.values()].map((node) => ({ node, copy: freshCopy(node) }));
  for (const { copy } of copies) grown.put(copy);
  const fit = new Fit(grown, pod);
  return copies.find(({ copy }) => !fit.firstRejection({ node: copy, residents: [], supposed: false }))?.node;
}

const ownTaints = (node: Node): Node["taints"] =>
  node.taints.filter(({ key }) => !key.startsWith("node.kubernetes.io/"));

function freshCopy(node: Node): Node {
  const name = `like ${node.name}`;
  // Whatever label holds the node's name, such as a local disk driver's, is unique to it.
  const isOwn = (key: string, value: string): boolean => key === HOSTNAME || value === node.name;
  const labels = Object.fromEntries(
    Object.entries(node.labels).map(([key, value]) => [key, isOwn(key, value) ? name : value]),
  );
  return {
    ...node,
    key: name,
    name,
    labels,
    unschedulable: false,
    ready: "True",
    conditions: [],
    taints: ownTaints(node),
  };
}
