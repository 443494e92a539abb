import { verdictSchema } from "@/lib/api/common";
import { distinct, groupBy, groups } from "@/lib/api/group";
import type { Check, CheckEntry, PreviewRequest } from "@/lib/api/preview";
import { describeGroup, nodeGroups, withoutAutoscalers } from "@/lib/cluster/node-groups/list";
import { nodesByName, poolOf, requestedOn, zoneOf } from "@/lib/cluster/nodes";
import type { Node } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import type { Rejection } from "@/lib/scheduler/rejection";
import { checkNodes } from "./check";
import { withFate } from "./outcomes/moves";
import { contactOf } from "./report/report";
import { scenarioOf, type PreviewConfig, type Question } from "./scenario";
import { simulate } from "./simulate/simulation";
import { suppose } from "./what-if/suppose";

/** The loss of a larger zone would take many minutes. */
const LARGEST_LOSS = 200;
/** Nobody needs to know how many more nodes than this a pool can spare. */
const MOST_SPARE = 16;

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
    zones.push(yield* checkNodes(state, zone, { nodes: members, options }, config));
  return zones;
}

/** Can this cluster be upgraded? Without `nodes`, all of its nodes are asked about. */
export function* readinessWork(
  state: ClusterState,
  { nodes, options, assume }: Omit<PreviewRequest, "nodes"> & { nodes?: readonly string[] },
  config: PreviewConfig,
  onNode: (entry: CheckEntry, done: number) => void,
): Generator<void, Check> {
  const supposed = yield* suppose({ ...scenarioOf({ nodes: nodes ?? [], options }, config), assume, state });
  // Pods that are supposed may have landed on nodes that are, too.
  const question = {
    ...supposed.question,
    nodes: nodes ?? nodesByName(supposed.question.state).map(({ name }) => name),
  };
  const check = (name: string, nodes: readonly string[], lose?: boolean): Generator<void, CheckEntry> =>
    checkNodes(question.state, name, { nodes, options, assume: { lose } }, question.config);
  const entries: CheckEntry[] = [];
  for (const name of question.nodes) {
    const entry = yield* check(name, [name], assume?.lose);
    onNode(entry, entries.push(entry));
    yield;
  }
  entries.sort((a, b) => badness(a) - badness(b) || a.findings.length - b.findings.length);
  const zones: Check["zones"] = [];
  for (const [name, members] of zonesOf(question)) {
    const drained = yield* check(name, members);
    zones.push({ ...drained, lost: members.length > LARGEST_LOSS ? undefined : yield* check(name, members, true) });
  }
  const pools: Check["pools"] = [];
  for (const [name, pool] of wholeOf(question, (node) => poolOf(node) ?? ""))
    pools.push(yield* poolEntry(question, name, pool));
  const verdict = entries.at(-1)?.verdict ?? "safe";
  return { verdict, nodes: entries, whatIf: supposed.whatIf, zones, workloads: workloadsIn(question, entries), pools };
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
    const { moves } = yield* simulate({
      ...scenarioOf({ ...question, nodes: fullest.slice(0, next), assume: { lose: true } }, question.config),
      state,
    });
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
