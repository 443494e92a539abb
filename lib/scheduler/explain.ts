import { memo } from "@/lib/cluster/memo";
import { poolOf, zoneOf } from "@/lib/cluster/nodes";
import type { Node, Pod } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { Fit } from "./filters";
import { wantsNode } from "./filters/node-affinity";
import { HOSTNAME, surveyOf } from "./survey";
import { sum, type Site } from "./plugin";
import type { Rejection } from "./rejection";
import { Tally, type Reason } from "./tally";

export interface Explanation {
  nodes: number;
  reasons: Reason[];
  /** The open node that comes nearest to taking the pod, and all that stands in the way there. */
  cure?: { node: string; zone?: string; rejections: Rejection[] };
  /** Set if a fresh, empty copy of an existing node would take the pod. */
  newNode?: { like: string; zone?: string };
}

/** The distance of any rejection that is about neither room nor data. */
const A_RULE = 100;

/** Why a pod finds no node. */
export function explain(state: ClusterState, pod: Pod): Explanation {
  const fit = new Fit(state, pod);
  const survey = surveyOf(state);
  const layout = survey.layout();
  const tally = new Tally();
  let nearest: { node: Node; rejections: Rejection[]; far: number } | undefined;
  const isNearer = (far: number, name: string): boolean =>
    !nearest || far < nearest.far || (far === nearest.far && name < nearest.node.name);
  const examine = (site: Site): Rejection | undefined => {
    const rejections = fit.allRejections(site);
    const [first] = rejections;
    const far = rejections.reduce((total, one) => total + distance(one, pod), 0);
    if (first && first.reason !== "cordoned" && isNearer(far, site.node.name))
      nearest = { node: site.node, rejections, far };
    return first;
  };

  const wanted = layout.wantedBy(pod).names.flatMap((name) => survey.site(name) ?? []);
  for (const site of wanted) {
    const first = examine(site);
    if (first) tally.add(first);
  }
  const nodes = wanted.map(({ node }) => node);
  tally.addAllBut(nodes, state, pod);
  // Any other node is at least one rule away: the pod's node selector or affinity.
  for (const name of wanted.length < layout.names.length ? layout.names : []) {
    if (!isNearer(A_RULE, name)) break;
    const site = survey.site(name);
    if (site && !wantsNode(pod, site.node)) examine(site);
  }
  const like = newNodeFor(state, pod, nodes);
  return {
    nodes: layout.names.length,
    reasons: tally.reasons(),
    cure: nearest && { node: nearest.node.name, zone: zoneOf(nearest.node), rejections: nearest.rejections },
    newNode: like && { like: like.name, zone: zoneOf(like) },
  };
}

/** Finding room is the easiest cure, the more so the less of the request is lacking; moving data is the hardest. */
function distance(rejection: Rejection, { spec: { requests } }: Pod): number {
  if (rejection.reason === "volume-elsewhere") return 1000;
  if (rejection.reason !== "no-room") return A_RULE;
  return Math.min(
    A_RULE - 1,
    sum(Object.entries(rejection.lacking).map(([name, amount]) => amount / (requests[name] ?? 1))),
  );
}

const sortOf = memo((node: Node) => {
  const { cpu, memory } = node.allocatable;
  return [zoneOf(node), poolOf(node), cpu, memory, ...ownTaints(node).map(({ key }) => key)].join();
});

function newNodeFor(state: ClusterState, pod: Pod, nodes: readonly Node[]): Node | undefined {
  const sorts = new Map<string, Node>();
  for (const node of nodes) {
    const sort = sortOf(node);
    if (!sorts.has(sort)) sorts.set(sort, node);
  }
  if (sorts.size === 0) return undefined;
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
