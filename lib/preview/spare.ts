import { compareScores, distinct, groups } from "@/lib/api/group";
import { withoutAutoscalers } from "@/lib/cluster/node-groups/list";
import { requestedOn, zoneOf } from "@/lib/cluster/nodes";
import { byKey, type Node } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { withFate } from "./outcomes/moves";
import { scenarioOf, type Question } from "./scenario";
import { simulate } from "./simulate/simulation";

/** Nobody needs to know how many more nodes than this a pool can spare. */
export const MOST_SPARE = 16;
/** In a pool of up to so many nodes, every choice of them is tried. */
const SMALL_POOL = 6;

/**
 * How many of the pool's open nodes can be away together, whichever they are, with a place for each of their pods and no
 * new node. Budgets do not count. `tight` are nodes that are known to strand a pod.
 */
export function* spareNodes(
  question: Question,
  open: readonly Node[],
  tight: ReadonlySet<string>,
): Generator<void, number> {
  const state = withoutAutoscalers(question.state, "any");
  function* bears(count: number): Generator<void, boolean> {
    for (const away of open.length <= SMALL_POOL ? choicesOf(open, count) : hardestOf(state, open, count, tight)) {
      const request = { ...question, nodes: away.map(({ name }) => name), assume: { lose: true } };
      const { moves } = yield* simulate({ ...scenarioOf(request, question.config), state });
      if (withFate(moves, "pending").some(({ fate }) => fate.why.reason === "no-node")) return false;
    }
    return true;
  }
  const most = Math.min(open.length, MOST_SPARE);
  let [spare, tooMany] = [0, most + 1];
  for (let next = most; next > spare; next = Math.floor((spare + tooMany) / 2)) {
    if (yield* bears(next)) spare = next;
    else tooMany = next;
  }
  return spare;
}

const choicesOf = (nodes: readonly Node[], count: number): Node[][] =>
  count === 0
    ? [[]]
    : nodes.flatMap((node, index) => choicesOf(nodes.slice(index + 1), count - 1).map((rest) => [node, ...rest]));

/** The nodes that hold most, those that offer most, and the fullest of each zone. */
function hardestOf(state: ClusterState, nodes: readonly Node[], count: number, tight: ReadonlySet<string>): Node[][] {
  const held = (node: Node, resource = "cpu"): number => requestedOn(state, node.name)[resource] ?? 0;
  const scores = [
    (node: Node) => [Number(tight.has(node.name)), held(node)],
    (node: Node) => [held(node, "memory")],
    (node: Node) => [node.allocatable.cpu ?? 0, held(node)],
    ...distinct(nodes.map(zoneOf)).map((zone) => (node: Node) => [Number(zoneOf(node) === zone), held(node)]),
  ];
  const choices = scores.map((score) =>
    nodes
      .toSorted((a, b) => compareScores(score(b), score(a)))
      .slice(0, count)
      .sort(byKey),
  );
  return groups(choices, (choice) => choice.map(({ name }) => name).join()).map(([choice]) => choice);
}
