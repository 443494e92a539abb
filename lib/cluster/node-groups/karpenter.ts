import { listed } from "@/lib/api/common";
import { addedBy, oneOfEachKind } from "../new-nodes";
import { isControlPlane, nodesByName } from "../nodes";
import { byKey, type Node, type NodePool } from "../objects";
import { formatAmount } from "../quantity";
import { matches, type Labels } from "../selector";
import type { ClusterState } from "../state";
import { NO_MODEL, startTimeOf, type NodeGroup } from "./node-group";
import { isFargateNode } from "./signs";

/** github.com/kubernetes-sigs/karpenter at 226646810: Compatible in pkg/scheduling/requirements.go, and pkg/apis/v1/labels.go. */

export const NODE_POOL = "karpenter.sh/nodepool";
const ZONE = "topology.kubernetes.io/zone";
/** Karpenter asks for the machine itself, with no scaling group in between. */
const BOOT_MS = 30_000;

const amountOn = (node: Node, resource: string): number =>
  resource === "nodes" ? 1 : (node.allocatable[resource] ?? 0);

const total = (nodes: readonly Node[], resource: string): number =>
  nodes.reduce((sum, node) => sum + amountOn(node, resource), 0);

/** Limits bound capacity, which is a little more than is allocatable. The pool's status shows by how much. */
function limitsPassedBy({ limits, used }: NodePool, members: readonly Node[], model: Node): string[] {
  const real = members.filter((node) => addedBy(node) === undefined);
  return Object.entries(limits).flatMap(([resource, limit]) => {
    const scale = Math.max(1, (used[resource] ?? 0) / (total(real, resource) || Infinity));
    return Math.round(scale * total([...members, model], resource)) > limit ? [resource] : [];
  });
}

/** Karpenter or its provider sets these. It makes no node for a pod that asks for any other that the pool does not name. */
const WELL_KNOWN =
  /^((beta|node|topology|failure-domain\.beta)\.)?kubernetes\.io\/|^(karpenter|topology)\.[\w.]+\/|^(eks\.amazonaws|kubernetes\.azure)\.com\//;
const CAPACITY_TYPE = "karpenter.sh/capacity-type";

/** Every way to pick values for the labels that Karpenter is free to choose, whatever the machine. */
function choicesOf({ requirements }: NodePool): Labels[] {
  let choices: Labels[] = [{}];
  for (const { key, operator, values } of requirements) {
    if (operator !== "In" || (key !== CAPACITY_TYPE && WELL_KNOWN.test(key))) continue;
    // Reserved capacity may be used up.
    const free = values.filter((value) => key !== CAPACITY_TYPE || value !== "reserved");
    choices = choices.flatMap((choice) => [choice, ...free.map((value) => ({ ...choice, [key]: value }))]);
  }
  return choices;
}

/** The machines that the pool has now, as its template would make them, in each zone that it may use and that is in use. */
function modelsOf(pool: NodePool, members: readonly Node[], zones: readonly string[]): Node[] {
  const named = pool.requirements.map(({ key }) => key);
  const variants = [{}, ...zones.map((zone) => ({ [ZONE]: zone }))].flatMap((zone) =>
    choicesOf(pool).map((choice) => ({ ...zone, ...choice })),
  );
  const models = oneOfEachKind(members).flatMap((member) => {
    const own = Object.entries(member.labels).filter(([key]) => WELL_KNOWN.test(key) || named.includes(key));
    const labels = { ...Object.fromEntries(own), ...pool.nodeLabels };
    return variants.map((variant): Node => ({ ...member, labels: { ...labels, ...variant }, taints: pool.taints }));
  });
  // Karpenter gives a new node some allowed value for each label that its requirements name.
  const allowed = models.filter(({ labels }) =>
    pool.requirements.every((requirement) => !(requirement.key in labels) || matches([requirement], labels)),
  );
  return oneOfEachKind(allowed, ({ labels }) => named.map((key) => labels[key]).join());
}

const DESCRIBES_MACHINE = /^((beta|node|topology)\.)?kubernetes\.io\/|^karpenter\.[\w.]+\/instance-/;

/** For a pool that has no node: the cluster's other machines that meet all of its requirements, as they would be in it. */
function machinesFor({ name, requirements }: NodePool, nodes: readonly Node[]): Node[] {
  const ofMachine = requirements.filter(({ key }) => key !== CAPACITY_TYPE && WELL_KNOWN.test(key));
  return oneOfEachKind(
    nodes.filter((node) => !isControlPlane(node) && !isFargateNode(node) && matches(ofMachine, node.labels)),
  ).map((node) => {
    const labels = Object.entries(node.labels).filter(([key]) => DESCRIBES_MACHINE.test(key));
    return { ...node, labels: { ...Object.fromEntries(labels), [NODE_POOL]: name } };
  });
}

/** The heaviest pool first, as Karpenter tries them. */
export function karpenterGroups(state: ClusterState): NodeGroup[] {
  const pools = state.all("NodePool").toSorted((a, b) => b.weight - a.weight || byKey(a, b));
  if (pools.length === 0) return [];
  const nodes = nodesByName(state);
  const zones = [...new Set(nodes.flatMap(({ labels }) => labels[ZONE] ?? []))];
  return pools.map((pool): NodeGroup => {
    const members = nodes.filter(({ labels }) => labels[NODE_POOL] === pool.name);
    const models = modelsOf(pool, members.length > 0 ? members : machinesFor(pool, nodes), zones);
    const allowed = models.filter((model) => limitsPassedBy(pool, members, model).length === 0);
    const limits = listed(Object.entries(pool.limits).map(([name, most]) => `${formatAmount(name, most)} ${name}`));
    const growth =
      allowed.length === 0 ? `is at its limit of ${limits}` : limits ? `may grow to ${limits}` : "has no limit";
    return {
      name: pool.name,
      autoscaler: "Karpenter",
      confirmed: true,
      members,
      models: pool.halted ? [] : allowed,
      standing: pool.halted ?? (models.length > 0 ? growth : NO_MODEL),
      startMs: startTimeOf(members, BOOT_MS),
    };
  });
}
