import { compareScores } from "@/lib/api/group";
import { runsControlPlane } from "@/lib/cluster/control-plane";
import { poolOf } from "@/lib/cluster/nodes";
import { holdsWork } from "@/lib/drain/pods/selection";
import { unhealthyPeers } from "../invariants/bystanders";
import { isServedByDaemons } from "../invariants/serving";
import { withFate } from "../outcomes/moves";
import { goesDown } from "../outcomes/readiness";
import type { Question } from "../scenario";
import { simulate, type Simulation } from "../simulate/simulation";

export interface Ranking {
  /** All that remain, the best to take next first. */
  nodes: string[];
  /** The first variant of each node that was tried alone. */
  simulations: Map<string, Simulation>;
}

/** About how many pods a whole plan may move in trying nodes out. */
const EFFORT = 2500;
/** How many nodes in a row may turn out to strand a pod before a long roll settles for one. */
const PATIENCE = 4;

export interface Groups {
  controlPlane: ReadonlySet<string>;
  /** Of the nodes that remain, those to choose the next batch from. */
  next(remaining: readonly string[]): readonly string[];
}

/** The control plane goes first, as the version skew policy asks. Then one pool is finished before another begins. */
export function groupsOf({ state, nodes, options }: Question): Groups {
  const all = nodes.flatMap((name) => state.get("Node", name) ?? []);
  const controlPlane = new Set(all.filter((node) => runsControlPlane(state, node)).map(({ name }) => name));
  const pools = new Map(all.map((node) => [node.name, poolOf(node)]));
  function next(remaining: readonly string[]): readonly string[] {
    if (options.order === "given") return remaining;
    const members = remaining.filter((name) => controlPlane.has(name));
    return members.length > 0 ? members : remaining.filter((name) => pools.get(name) === pools.get(remaining[0] ?? ""));
  }
  return { controlPlane, next };
}

/**
 * Tries the next few nodes alone and sorts them. A short roll tries all; in a long one, those that do harm go to the back.
 * `putBack` gathers those, from step to step.
 */
export function* rankNext(question: Question, rollSize: number, putBack: Set<string>): Generator<void, Ranking> {
  const { nodes, options } = question;
  const simulations = new Map<string, Simulation>();
  if (options.order === "given") return { nodes: [...nodes], simulations };
  const ahead = new Set(nodes);
  // Work that the run would wait for has the longest to finish on the last nodes.
  const busy = new Set(nodes.filter((node) => holdsWork(question.state, node, options, question.config.now)));
  if (busy.size > 0 && busy.size < nodes.length) {
    const idle = yield* rankNext({ ...question, nodes: nodes.filter((node) => !busy.has(node)) }, rollSize, putBack);
    return { ...idle, nodes: [...idle.nodes, ...busy] };
  }
  const scored: { node: string; cost: number[]; strands: boolean }[] = [];
  let effort = 0;
  for (const node of nodes) {
    const enough = effort >= EFFORT / rollSize;
    // Once the turn has come round to the nodes that went to the back, no better one is left to find.
    if (enough && (scored.some(({ strands }) => !strands) || scored.length >= PATIENCE || putBack.has(node))) break;
    const simulation = yield* simulate({ ...question, nodes: [node] });
    simulations.set(node, simulation);
    effort += simulation.moves.length + 1;
    const stranding = strandingOf(simulation);
    if (stranding.some(Boolean)) putBack.add(node);
    scored.push({ node, cost: [...stranding, ...disruptionOf(simulation, ahead)], strands: stranding.some(Boolean) });
  }
  scored.sort((a, b) => compareScores(a.cost, b.cost));
  const named = (strands: boolean): string[] => scored.flatMap((one) => (one.strands === strands ? [one.node] : []));
  const [untried, harmless] = [nodes.slice(scored.length), named(false)];
  return {
    nodes: harmless.length > 0 ? [...harmless, ...untried, ...named(true)] : [...named(true), ...untried],
    simulations,
  };
}

function strandingOf(simulation: Simulation): number[] {
  const { moves, impacts, bystanders } = simulation;
  const pending = withFate(moves, "pending");
  return [
    unhealthyPeers(simulation).length,
    withFate(moves, "blocked").length,
    pending.filter(({ untilNodeReturns }) => !untilNodeReturns).length,
    [...impacts.values()].filter(({ now, whileAway }) => now > 0 && whileAway === 0).length +
      simulation.serviceOutages.filter(isServedByDaemons).length,
    pending.length + bystanders.length,
  ];
}

/** A pod's first move comes in any order. What the order decides is whether it lands on a node that is still to come. */
function disruptionOf({ moves, impacts }: Simulation, ahead: ReadonlySet<string>): number[] {
  const again = withFate(moves, "moves").filter(({ fate }) => ahead.has(fate.node));
  const downAgain = new Set(again.map(({ workload }) => workload.uid));
  const down = [...impacts.values()].filter(goesDown);
  const outage = (of: typeof down): number => of.reduce((sum, { outageMs }) => sum + outageMs, 0);
  return [outage(down.filter(({ workload }) => downAgain.has(workload.uid))), again.length, outage(down)];
}
