import { covers } from "@/lib/api/acceptance";
import { count, listed, verdictSchema } from "@/lib/api/common";
import { distinct, groupBy, groups } from "@/lib/api/group";
import type { Check, CheckEntry, CheckRequest, Finding } from "@/lib/api/preview";
import { describeGroup, nodeGroups } from "@/lib/cluster/node-groups/list";
import { nodesByName, poolOf, zoneOf } from "@/lib/cluster/nodes";
import type { Node } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { checkEach, checkNodes } from "./check";
import { ABOUT_ROOM } from "./fixes/nodes";
import { contactOf } from "./report/report";
import { scenarioOf, type PreviewConfig, type Question } from "./scenario";
import { MOST_SPARE, spareNodes } from "./spare";
import { suppose } from "./what-if/suppose";

/** The loss of a larger zone would take many minutes. */
const LARGEST_LOSS = 200;

const badness = ({ verdict }: Pick<CheckEntry, "verdict">): number => verdictSchema.options.indexOf(verdict);

/** The whole zones or pools that these nodes are in, by name. */
function wholeOf({ state, nodes }: Question, nameOf: (node: Node) => string | undefined): [string, Node[]][] {
  const wanted = new Set(nodes.flatMap((name) => state.get("Node", name) ?? []).map(nameOf));
  const members = nodesByName(state).filter((node) => nameOf(node) !== undefined && wanted.has(nameOf(node)));
  return [...groupBy(members, (node) => nameOf(node) ?? "")].sort(([a], [b]) => (a < b ? -1 : 1));
}

const zonesOf = (question: Question): [string, string[]][] =>
  wholeOf(question, zoneOf).map(([zone, members]) => [zone, members.map(({ name }) => name)]);

/** Can this cluster be upgraded? Without `nodes`, all of its nodes are asked about. */
export function* readinessWork(
  state: ClusterState,
  { nodes, options, assume, namespaces, onlyNew }: CheckRequest,
  config: PreviewConfig,
): Generator<void, Check> {
  const asked = { ...scenarioOf({ nodes: nodes ?? [], options }, config), assume, state };
  const { question: supposed, whatIf } = yield* suppose(asked);
  // Pods that are supposed may have landed on nodes that are, too.
  const allOf = (question: Question): Question => ({
    ...question,
    nodes: nodes ?? nodesByName(question.state).map(({ name }) => name),
  });
  const question = allOf(supposed);
  const before = onlyNew ? yield* checkEach(allOf(asked), assume?.lose) : [];
  const known = before.flatMap(({ findings }) => findings.map(({ id }) => id));
  const counts = ({ id, workloads }: Finding): boolean =>
    !known.some((old) => covers(old, id)) &&
    (!namespaces || workloads.some(({ namespace }) => namespaces.includes(namespace)));
  const entries = yield* checkEach(question, assume?.lose, counts);
  entries.sort((a, b) => badness(a) - badness(b) || a.findings.length - b.findings.length);

  const zones: Check["zones"] = [];
  for (const [name, members] of zonesOf(question)) {
    const check = (lose: boolean): Generator<void, CheckEntry> =>
      checkNodes(question.state, name, { nodes: members, options, assume: { lose } }, question.config, counts);
    zones.push({ ...(yield* check(false)), lost: members.length > LARGEST_LOSS ? undefined : yield* check(true) });
  }
  const tight = new Set(
    entries.flatMap(({ name, findings }) =>
      findings.some(({ code }) => ABOUT_ROOM.some((one) => one === code)) ? name : [],
    ),
  );
  const pools: Check["pools"] = [];
  for (const [name, pool] of wholeOf(question, (node) => poolOf(node) ?? ""))
    pools.push(yield* poolEntry(question, name, pool, tight));

  const chosen = question.nodes.flatMap((name) => question.state.get("Node", name) ?? []);
  const down = chosen.filter(({ ready }) => ready !== "True").map(({ name }) => name);
  const worst = entries.at(-1)?.verdict ?? "safe";
  const hidden = entries.flatMap(({ findings }) => findings.filter(isAboutRights));
  const unreadable =
    hidden.length > 0
      ? [...question.state.gaps].flatMap(([kind, gap]) => (gap === "forbidden" && kind !== "MountFailure" ? kind : []))
      : [];
  const pods = count(new Set(hidden.flatMap(({ pods }) => pods)).size, "pod");
  return {
    verdict: worst === "safe" && down.length > 0 && !namespaces && !onlyNew ? "risky" : worst,
    madeAt: config.now,
    roll: options.roll && !assume?.lose,
    unreadable,
    caveats: [
      ...(hidden.length > 0
        ? [
            `Sluice may not list ${listed(unreadable, unreadable.length)}, so what becomes of ${pods} is not known. Nodes that read as risky may be blocked.`,
          ]
        : []),
      ...(down.length > 0 ? [`${listed(down, 20)} ${down.length > 1 ? "are" : "is"} not Ready.`] : []),
      ...cordonsIn(question),
    ],
    whatIf,
    nodes: entries,
    zones,
    workloads: workloadsIn(question, entries),
    others: othersIn(entries),
    pools,
  };
}

const isAboutRights = ({ code }: Finding): boolean => code === "cannot-list";

function cordonsIn({ state }: Question): string[] {
  return groups(nodesByName(state), (node) => poolOf(node) ?? "").flatMap((pool) => {
    const [name, cordoned] = [
      poolOf(pool[0]),
      pool.filter(({ unschedulable }) => unschedulable).map(({ name }) => name),
    ];
    if (cordoned.length === 0) return [];
    const which =
      name && cordoned.length === pool.length
        ? `All of pool ${name} is`
        : `${listed(cordoned, 20)} ${cordoned.length > 1 ? "are" : "is"}`;
    return `${which} cordoned, so no pod can move there.`;
  });
}

function othersIn(entries: readonly CheckEntry[]): Check["others"] {
  const mentions = entries.flatMap(({ name, findings }) =>
    findings.flatMap((finding) => (finding.workloads.length === 0 ? { name, finding } : [])),
  );
  return groups(mentions, ({ finding }) => finding.title).map((own) => ({
    title: own[0].finding.title,
    verdict: own[0].finding.severity === "blocker" ? "blocked" : "risky",
    nodes: own.map(({ name }) => name).sort(),
  }));
}

function workloadsIn(question: Question, entries: readonly CheckEntry[]): Check["workloads"] {
  const mentions = entries.flatMap(({ name: node, findings }) =>
    findings
      .filter((finding) => !isAboutRights(finding))
      .flatMap((finding) => finding.workloads.map((workload) => ({ node, finding, workload }))),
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

function* poolEntry(
  question: Question,
  name: string,
  pool: readonly Node[],
  tight: ReadonlySet<string>,
): Generator<void, Check["pools"][number]> {
  const open = pool.filter((node) => !node.unschedulable && node.ready === "True");
  const spare = yield* spareNodes(question, open, tight);
  const growing = nodeGroups(question.state).filter(({ members }) => members.some((node) => pool.includes(node)));
  return {
    name,
    nodes: pool.length,
    spare,
    atLeast: spare === MOST_SPARE && open.length > MOST_SPARE,
    growth: growing.map(describeGroup),
  };
}
