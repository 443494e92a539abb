import type { Node } from "@/lib/cluster/objects";
import type { GateChange } from "../events";
import { baselineOn } from "../nodes/before-drain";
import type { PolicyInput } from "../policy-input";
import type { NodeProgress } from "../run";
import { daemonsOn, startOf } from "./baseline";
import { conditions } from "./conditions";
import { daemons } from "./daemons";
import { answersOf, askGates, type Moment, type ReturnedNode, type ReturnGate } from "./gate";
import { kubelet } from "./kubelet";
import { ready } from "./ready";
import { resources } from "./resources";
import { taints } from "./taints";
import { versions } from "./versions";

/** What "healthy again" means. */
const GATES: readonly ReturnGate[] = [ready, kubelet, conditions, taints, daemons, resources, versions];

/** A node that was deleted before its cordon has no baseline. */
export const askReturnGates = (input: PolicyInput, node: NodeProgress, live: Node): GateChange[] =>
  node.before
    ? askGates(input, GATES, {
        node,
        before: node.before,
        live,
        expects: input.run.plan.options,
        watchedSince: input.run.activeSince,
      })
    : askGates(input, [ready], { live });

/**
 * The gates of a node whose maintenance ends now, outside any run, to be asked until they pass. One that was only
 * cordoned has to be Ready, and no more.
 */
export function gatesFromNow(
  { state, now: at }: Pick<Moment, "state" | "now">,
  cordoned: Node,
  expects: ReturnedNode["expects"],
): (live: Node, now: number) => GateChange[] {
  const before = baselineOn(cordoned);
  const status = { bootId: cordoned.bootId, starts: daemonsOn(state, cordoned.name).map(startOf) };
  const bootId = before?.versions?.bootId ?? undefined;
  const node = { uid: cordoned.uid, bootId, lastStatus: { ...status, at }, statuses: [status] };
  return (live, now) => {
    const moment = { state, now, reached: (time: number): boolean => time <= now };
    return before
      ? answersOf(moment, GATES, { node, before, live, expects, watchedSince: at })
      : answersOf<Pick<ReturnedNode, "live" | "expects">, Moment>(moment, [ready, versions], { live, expects });
  };
}
