import { OUT_OF_SERVICE } from "@/lib/api/marks";
import type { CordonNote } from "@/lib/api/nodes";
import type { Step } from "@/lib/api/steps";
import { noteOf, restoreOf } from "@/lib/cluster/cordon-note";
import type { Node } from "@/lib/cluster/objects";
import { OUT_OF_SERVICE_TAINT } from "@/lib/cluster/taints";
import type { RunEvent } from "../events";
import { isFinal, maySend, refusalOf, SETTLE_MS, type PolicyInput } from "../policy-input";
import { attemptAt, type NodeProgress } from "../run";
import { baselineOn, baselineToKeep } from "./before-drain";
import { dueOf, lastingPart, marksFor } from "./marks";

/** Passing errors in a row after which a node's patch is given up: about a minute's worth. */
const MOST_REFUSALS = 12;

/** The node with this very identity, never one that has replaced it under the same name. */
export function liveNode({ state }: PolicyInput, node: NodeProgress): Node | undefined {
  const live = state.get("Node", node.name);
  return live?.uid === node.uid ? live : undefined;
}

/** Why the node's patch will not go through, once that is certain. */
export function patchFailure({ run }: PolicyInput, node: NodeProgress): string | undefined {
  const attempt = attemptAt(run, "patch-node", node.name);
  const refusal = refusalOf(attempt);
  if (!attempt || !refusal || attempt.refusals === 0) return undefined;
  return isFinal(refusal) || attempt.refusals >= MOST_REFUSALS ? refusal.message : undefined;
}

/** A patch is in flight, or was accepted and the cache does not show it yet. */
export function isPatchUnseen({ run }: PolicyInput, live: Node): boolean {
  const attempt = attemptAt(run, "patch-node", live.name);
  if (attempt?.step.action !== "patch-node") return false;
  return (
    !attempt.answer || (attempt.answer.outcome !== "refused" && attempt.step.resourceVersion === live.resourceVersion)
  );
}

type Patch = Omit<Step & { action: "patch-node" }, "action" | "node" | "resourceVersion">;

function patch(input: PolicyInput, live: Node, changes: Patch, replaced?: CordonNote): RunEvent[] {
  if (isPatchUnseen(input, live) || !maySend(input, attemptAt(input.run, "patch-node", live.name))) return [];
  const step = { action: "patch-node", node: live.name, resourceVersion: live.resourceVersion, ...changes } as const;
  return [{ type: "requested", step, replaces: replaced && { note: replaced } }];
}

/** Cordons and claims in one patch, which the resource version guards against a second claimant. */
export function claim(input: PolicyInput, live: Node): RunEvent[] {
  const { plan, resumedBy, nodes } = input.run;
  const found = live.unschedulable ? noteOf(live) : null;
  const { marks, restore } = marksFor(plan.options, live, restoreOf(live));
  const note = {
    by: plan.by,
    reason: plan.reason,
    at: new Date(input.now).toISOString(),
    resumedBy,
    run: plan.id,
    wasCordoned: live.unschedulable,
    inherited: (found?.run !== undefined && (found.inherited ?? !found.wasCordoned)) || undefined,
    earlier: earlierOf(found),
    restore,
  };
  const before = baselineOn(live) ? undefined : (nodes.get(live.name)?.before ?? baselineToKeep(input.state, live));
  const changes = { unschedulable: true, note, marks, beforeDrain: before && JSON.stringify(before) };
  return patch(input, live, changes, found ? withoutClaim(found) : undefined);
}

/** Adds the out-of-service taint to a claim, which thereby has to take it back. */
export function taintOutOfService(input: PolicyInput, live: Node, note: CordonNote): RunEvent[] {
  const restore = { ...note.restore, [OUT_OF_SERVICE]: null };
  const marks = { [OUT_OF_SERVICE]: OUT_OF_SERVICE_TAINT.value };
  return patch(input, live, { unschedulable: true, note: { ...note, restore }, marks });
}

const personsPart = ({ by, reason, at, resumedBy }: CordonNote): CordonNote => ({ by, reason, at, resumedBy });

/** What a new note has to keep of the one that it is written over: the person who cordoned the node, and why. */
export const earlierOf = (note: CordonNote | null): CordonNote["earlier"] =>
  note && !note.run ? personsPart(note) : note?.earlier;

/** A run is not credited with a cordon that it found: the note from before it comes back. */
const withoutClaim = (note: CordonNote): CordonNote =>
  note.run
    ? {
        ...(note.earlier ?? personsPart(note)),
        wasCordoned: note.wasCordoned || undefined,
        restore: lastingPart(note.restore),
      }
    : note;

/** Ends the claim. With `undo` the node is left as the run found it; else it stays cordoned, with who and why. */
export function release(input: PolicyInput, node: NodeProgress, live: Node, undo: boolean): RunEvent[] {
  const note = noteOf(live);
  if (!note) return [];
  // A roll finishes what the run that it took over began. Cancelling it proves nothing of that run's node.
  const isForeign = note.wasCordoned === true && !(note.inherited && !input.run.ending);
  const cordoned = live.unschedulable && (!undo || isForeign);
  const kept = undo || note.earlier ? (node.earlierNote ?? note.earlier ?? null) : withoutClaim(note);
  const next =
    cordoned && kept ? { ...kept, restore: undo ? node.earlierNote?.restore : lastingPart(note.restore) } : null;
  return patch(input, live, { unschedulable: cordoned, note: next, marks: dueOf(note.restore, next?.restore) });
}

export const isOurs = ({ run }: PolicyInput, live: Node): boolean => noteOf(live)?.run === run.plan.id;

/** The note of another run whose claim this one has to respect. */
export function rivalOf({ run }: PolicyInput, live: Node, held: boolean): CordonNote | undefined {
  const note = noteOf(live);
  if (!note?.run || note.run === run.plan.id) return undefined;
  return !held && run.plan.takesOver.includes(note.run) ? undefined : note;
}

/** A cordon whose answer was lost gets a moment to show in the cache. */
export function mayYetLand(input: PolicyInput, node: NodeProgress): boolean {
  const answer = attemptAt(input.run, "patch-node", node.name)?.answer;
  return answer?.outcome === "refused" && answer.cause === "uncertain" && !input.reached(answer.at + SETTLE_MS);
}
