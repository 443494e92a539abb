import { verdictSchema } from "@/lib/api/common";
import type { Check, CheckEntry, PreviewRequest } from "@/lib/api/preview";
import type { Rejection } from "@/lib/scheduler/rejection";
import { describeGroup, nodeGroups, withoutAutoscalers } from "@/lib/cluster/node-groups/list";
import { nodesByName, poolOf, requestedOn, zoneOf } from "@/lib/cluster/nodes";
import type { Node } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { checkLoss, checkNodes } from "./check";
import { distinct, groupBy, groups } from "@/lib/api/group";
import { withFate } from "./outcomes/moves";
import type { Question } from "./question";
import { contactOf } from "./report/report";
import { simulate } from "./simulate/simulation";
import { asLoss } from "./what-if/lose";
import { suppose, type ManifestReader } from "./what-if/suppose";

/** A loss cannot be simulated in turn, and that of a larger zone would take many minutes. */
const LARGEST_LOSS = 200;
/** Nobody needs to know how many more nodes than this a pool can spare. */
const MOST_SPARE = 16;

type OnNode = (entry: CheckEntry, done: number) => void;

const badness = ({ verdict }: Pick<CheckEntry, "verdict">): number => verdictSchema.options.indexOf(verdict);

/** The whole zones or pools that these nodes are in, by name. */
function wholeOf({ state, nodes }: Question, nameOf: (node: Node) => string | undefined): [string, Node[]][] {
  const wanted = new Set(nodes.flatMap((name) => state.get("Node", name) ?? []).map(nameOf));
  const members = nodesByName(state).filter((node) => nameOf(node) !== undefined && wanted.has(nameOf(node)));
  return [...groupBy(members, (node) => nameOf(node) ?? "")].sort(([a], [b]) => (a < b ? -1 : 1));
}

const zonesOf = (question: Question): [string, string[]][] =>
  wholeOf(question, zoneOf).map(([zone, members]) => [zone, members.map(({ name }) => name)]);

/** Each zone that the nodes are in, drained at once. */
export function* checkZones(question: Question): Generator<void, CheckEntry[]> {
  const { state, options, config } = question;
  const zones: CheckEntry[] = [];
  for (const [zone, members] of zonesOf(question))
    zones.push(yield* checkNodes(state, zone, members, { ...options, parallel: members.length }, config));
  return zones;
}

/** Each of the nodes by itself, drained or with `lose` lost; then each of their zones drained at once. */
function* checkDrains(
  question: Question,
  onNode: OnNode,
  lose = false,
): Generator<void, Pick<Check, "verdict" | "nodes" | "zones">> {
  const { state, options, config } = question;
  const nodes: CheckEntry[] = [];
  for (const name of question.nodes) {
    const entry = yield* lose
      ? checkLoss(name, { ...question, nodes: [name] })
      : checkNodes(state, name, [name], options, config);
    onNode(entry, nodes.push(entry));
    yield;
  }
  const zones = yield* checkZones(question);
  nodes.sort((a, b) => badness(a) - badness(b) || a.findings.length - b.findings.length);
  return { verdict: nodes.at(-1)?.verdict ?? "safe", nodes, zones };
}

/** Can this cluster be upgraded? Without `nodes`, all of its nodes are asked about. */
export function* readinessWork(
  state: ClusterState,
  { nodes, options, assume }: Omit<PreviewRequest, "nodes"> & { nodes?: readonly string[] },
  config: Question["config"],
  { onNode, read }: { onNode: OnNode; read?: ManifestReader },
): Generator<void, Check> {
  const supposed = yield* suppose({ state, nodes: nodes ?? [], options, config }, assume, read);
  // Pods that are supposed may have landed on nodes that are, too.
  const question = {
    ...supposed.question,
    nodes: nodes ?? nodesByName(supposed.question.state).map(({ name }) => name),
  };
  const drains = yield* checkDrains(question, onNode, assume?.lose);
  const members = new Map(zonesOf(question));
  const zones: Check["zones"] = [];
  for (const zone of drains.zones) {
    const nodes = members.get(zone.name) ?? [];
    const lost = nodes.length > LARGEST_LOSS ? undefined : yield* checkLoss(zone.name, { ...question, nodes });
    zones.push({ ...zone, lost });
  }
  const pools: Check["pools"] = [];
  for (const [name, pool] of wholeOf(question, (node) => poolOf(node) ?? ""))
    pools.push(yield* poolEntry(question, name, pool));
  return { ...drains, whatIf: supposed.whatIf, zones, workloads: workloadsIn(question, drains.nodes), pools };
}

function workloadsIn(question: Question, entries: readonly CheckEntry[]): Check["workloads"] {
  const mentions = entries.flatMap(({ name: node, findings }) =>
    findings.flatMap((finding) => finding.workloads.map((workload) => ({ node, finding, workload }))),
  );
  const workloads = groups(mentions, ({ workload }) => workload.uid).map((own): Check["workloads"][number] => ({
    workload: own[0].workload,
    contact: contactOf(question, own[0].workload),
    verdict: own.some(({ finding }) => finding.severity === "blocker") ? "blocked" : "risky",
    titles: groups(own, ({ finding }) => finding.code).map(([{ finding }]) => finding.title),
    nodes: distinct(own.map(({ node }) => node)).sort(),
  }));
  const nameOf = ({ workload }: Check["workloads"][number]): string => `${workload.namespace}/${workload.name}`;
  return workloads.sort((a, b) => badness(b) - badness(a) || (nameOf(a) < nameOf(b) ? -1 : 1));
}

/** Only room counts here. Budgets, and pods that are tied to one node, show under their workloads. */
function* poolEntry(question: Question, name: string, pool: readonly Node[]): Generator<void, Check["pools"][number]> {
  const state = withoutAutoscalers(question.state, "any");
  const fullness = (node: Node): number =>
    Math.max(...["cpu", "memory"].map((of) => (requestedOn(state, node.name)[of] ?? 0) / (node.allocatable[of] || 1)));
  const open = pool.filter((node) => !node.unschedulable && node.ready === "True");
  const fullest = open.sort((a, b) => fullness(b) - fullness(a)).map((node) => node.name);
  const most = Math.min(fullest.length, MOST_SPARE);
  let [spare, tooMany] = [0, most + 1];
  for (let next = most; next > spare; next = Math.floor((spare + tooMany) / 2)) {
    const { moves } = yield* simulate(asLoss({ ...question, state, nodes: fullest.slice(0, next) }));
    const lacksRoom = withFate(moves, "pending").some(
      ({ fate: { why } }) => why.reason === "no-node" && !why.explanation.cure?.rejections.some(isLocalVolume),
    );
    if (lacksRoom) tooMany = next;
    else spare = next;
  }
  const growing = nodeGroups(question.state).filter(({ members }) => members.some((node) => pool.includes(node)));
  return {
    name,
    nodes: pool.length,
    spare,
    atLeast: spare === MOST_SPARE && fullest.length > MOST_SPARE,
    growth: growing.map(describeGroup),
  };
}

const isLocalVolume = (rejection: Rejection): boolean => rejection.reason === "volume-elsewhere" && rejection.local;
