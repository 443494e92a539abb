import { runsControlPlane } from "@/lib/cluster/control-plane";
import { poolOf } from "@/lib/cluster/nodes";
import { byKey, type Node } from "@/lib/cluster/objects";
import type { RunEvent } from "../events";
import { unwaived } from "../gates/gate";
import { askReturnGates } from "../gates/returned";
import type { PolicyInput } from "../policy-input";
import type { NodeProgress } from "../run";

/** A node that joined within this time before the roll, and after all of the roll's own, was added for it. */
const SPARE_MS = 3_600_000;
/** Timestamps are whole seconds, so nodes that joined together can differ by one. */
const TOGETHER_MS = 1000;

/** Notes which nodes of the roll's pools are there already, and so take no deleted node's place. */
export function recordPools({ state, run, now }: PolicyInput): RunEvent[] {
  if (!run.plan.options.roll || run.established) return [];
  const own = [...run.nodes.values()].flatMap(({ name, uid }) =>
    state.get("Node", name)?.uid === uid ? (state.get("Node", name) ?? []) : [],
  );
  const pools = new Set(own.map(poolOf));
  const sparesFrom = own.reduce((from, { createdAt }) => Math.max(from, createdAt + TOGETHER_MS), now - SPARE_MS);
  // Of a node that is gone already the pool is unknown.
  const mayCount = (node: Node): boolean => own.length < run.nodes.size || pools.has(poolOf(node));
  const established = state.all("Node").filter((node) => mayCount(node) && node.createdAt <= sparesFrom);
  return [{ type: "pools-recorded", established: established.map(({ uid }) => uid) }];
}

function newcomersFor({ state, run }: PolicyInput, node: NodeProgress): Node[] {
  const { before } = node;
  const counted = new Set([...run.nodes.values()].map((other) => other !== node && other.successor?.uid));
  const isAlike = (other: Node): boolean =>
    !before || (poolOf(other) === before.pool && runsControlPlane(state, other) === before.controlPlane);
  return state
    .all("Node")
    .filter((other) => !run.established?.has(other.uid) && !run.nodes.has(other.name) && !counted.has(other.uid))
    .filter((other) => !other.unschedulable && isAlike(other))
    .sort((a, b) => a.createdAt - b.createdAt || byKey(a, b));
}

/** The node itself while it exists, else its namesake, else the newcomer to its pool that is nearest to healthy. */
export function nodeInPlaceOf(input: PolicyInput, node: NodeProgress): Node | undefined {
  const namesake = input.state.get("Node", node.name);
  if (namesake) return namesake;
  const newcomers = newcomersFor(input, node);
  const chosen = newcomers.find(({ uid }) => uid === node.successor?.uid);
  const candidates = chosen ? [chosen, ...newcomers] : newcomers;
  const healthy = candidates.find((other) => unwaived(node, askReturnGates(input, node, other)).length === 0);
  return healthy ?? chosen ?? (input.run.plan.options.allowShrink ? undefined : newcomers[0]);
}
