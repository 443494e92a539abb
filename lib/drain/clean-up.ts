import { listed } from "@/lib/api/common";
import { describeJob, mayStillRun } from "@/lib/api/jobs";
import { LOAD_BALANCER_LABEL, OUT_OF_SERVICE } from "@/lib/api/marks";
import { marksOn } from "@/lib/cluster/cordon-note";
import type { RunEvent } from "./events";
import { isOurs, isPatchUnseen, liveNode, mayYetLand, patchFailure, release } from "./nodes/claims";
import { refusalOf, type PolicyInput } from "./policy-input";
import { attemptAt, isUnfit, isUnverified, type NodeProgress, type Run } from "./run";
import { needsRestoring, tendSurges } from "./surge/surging";

/** Undoes unfinished surges and releases the nodes, then ends. A cancelled run also takes its cordons back. */
export function cleanUp(input: PolicyInput, { state, message, keepCordoned }: NonNullable<Run["ending"]>): RunEvent[] {
  const { run } = input;
  const surges = tendSurges(input);
  if (surges.length > 0) return surges;
  const events: RunEvent[] = [];
  const notes: string[] = [];
  const staysCordoned = (node: NodeProgress): boolean => (keepCordoned ?? isUnfit(node)) && isUnverified(node);
  let busy = [...run.attempts.values()].some(({ answer }) => !answer);
  for (const node of run.nodes.values()) {
    const live = liveNode(input, node);
    const failure = patchFailure(input, node);
    if (live && isOurs(input, live)) {
      if (failure) notes.push(`${node.name} could not be released and still carries this run's claim: ${failure}`);
      else events.push(...release(input, node, live, state === "cancelled" && !staysCordoned(node)));
      busy ||= !failure;
    } else if (live && (isPatchUnseen(input, live) || mayYetLand(input, node))) busy = true;
    else if (node.held) events.push({ type: "node-released", node: node.name, cordoned: live?.unschedulable ?? false });
  }
  for (const pod of run.surging) {
    const refusal = refusalOf(attemptAt(run, "restore", pod.uid));
    if (needsRestoring(input, pod)) busy = true;
    else if (refusal) notes.push(`The restart of ${pod.surge?.deployment.key} could not be undone: ${refusal.message}`);
  }
  if (busy || events.length > 0) return events;
  const cordoned = [...run.nodes.values()]
    .flatMap((node) => liveNode(input, node) ?? [])
    .filter((live) => live.unschedulable);
  if (cordoned.length > 0) notes.push(`Still cordoned: ${listed(cordoned.map(({ name }) => name))}.`);
  for (const { job } of run.nodes.values())
    if (job && mayStillRun(job)) notes.push(`${describeJob(job)} It is left, and may yet reboot its node.`);
  const unverified = [...run.nodes.values()].filter(
    (node) => isUnverified(node) && liveNode(input, node)?.unschedulable === false,
  );
  if (unverified.length > 0)
    notes.push(`Back in service without having passed the gates: ${listed(unverified.map(({ name }) => name))}.`);
  const unbalanced = cordoned.filter((live) => marksOn(live).includes(LOAD_BALANCER_LABEL));
  if (unbalanced.length > 0)
    notes.push(`Out of load balancers until Sluice uncordons: ${listed(unbalanced.map(({ name }) => name))}.`);
  const tainted = cordoned.filter((live) => marksOn(live).includes(OUT_OF_SERVICE));
  if (tainted.length > 0)
    notes.push(`Out of service until Sluice uncordons: ${listed(tainted.map(({ name }) => name))}.`);
  return [{ type: "ended", state, message: [message, ...notes].join(" ") }];
}
