import type { Node } from "@/lib/cluster/objects";
import type { GateChange, RunEvent } from "../events";
import { baselineOf, versionsOf } from "../gates/baseline";
import { changesIn } from "../gates/gate";
import { askReturnGates } from "../gates/returned";
import type { PolicyInput } from "../policy-input";
import { currentBatch, isAway, type NodeProgress } from "../run";
import { liveNode } from "./claims";
import { nodeInPlaceOf } from "./successors";

/** Notes how each of a roll's nodes is when it has just been cordoned. Earlier releases did not, so it may be later. */
export function recordBaselines(input: PolicyInput): RunEvent[] {
  const { state, run } = input;
  if (!run.plan.options.roll || !run.forecast) return [];
  return currentBatch(run).flatMap((node): RunEvent[] => {
    const live = !node.before && node.held && liveNode(input, node);
    return live ? [{ type: "node-recorded", node: node.name, before: baselineOf(state, live, isAway(node)) }] : [];
  });
}

function missing({ run }: PolicyInput, { name, before }: NodeProgress): GateChange {
  const pool = before?.pool === undefined ? "the cluster" : `pool ${before.pool}`;
  const problem = `${name} was deleted, and no new node has joined ${pool} in its place.`;
  return { name: "ready", problem, ...(run.plan.options.allowShrink && { waivedBy: "--allow-shrink" }) };
}

function answersFor(input: PolicyInput, node: NodeProgress, live: Node | undefined): GateChange[] {
  if (!live) return [missing(input, node)];
  const answers = askReturnGates(input, node, live);
  // What a silent kubelet last reported is no news.
  return node.phase === "returning" ? answers.slice(0, 1) : answers;
}

/** Records what has changed about a node that should be back: who is in its place, its gates and its versions. */
export function checkHealth(input: PolicyInput, node: NodeProgress): RunEvent[] {
  const live = nodeInPlaceOf(input, node);
  const successor = live && live.uid !== node.uid ? { name: live.name, uid: live.uid } : undefined;
  const hasGone = !live && !node.deleted;
  if (hasGone || successor?.uid !== node.successor?.uid) return [{ type: "node-replaced", node: node.name, successor }];
  const changes = changesIn(node, answersFor(input, node, live));
  const after = live?.ready === "True" ? versionsOf(live) : node.after;
  const isNews = changes.length > 0 || JSON.stringify(after) !== JSON.stringify(node.after);
  return isNews ? [{ type: "node-gates", node: node.name, changes, after }] : [];
}
