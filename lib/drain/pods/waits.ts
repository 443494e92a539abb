import { shellLine } from "@/lib/api/command";
import type { Wait } from "@/lib/api/runs";
import type { Refusal } from "@/lib/api/steps";
import type { Budget, Node, Pod } from "@/lib/cluster/objects";
import { reactionTo } from "@/lib/cluster/operators/list";
import { livePod, podsMatching, selecting } from "@/lib/cluster/pods";
import { isOutOfService } from "@/lib/cluster/taints";
import { workloadOf } from "@/lib/cluster/workloads";
import type { RunEvent } from "../events";
import { outlasted, perDecision, refusalOf, type PolicyInput } from "../policy-input";
import { attemptAt, isLeftAlone, type PodProgress } from "../run";
import { candidatesOf, type Subject } from "./candidates";
import type { TimedWait } from "./pace";
import { whyNotDeleted } from "./reasons";
import { delayOf, setbackOf, shortfallOf } from "./recovery";
import { stillDetaching } from "./volumes";

/** How long past its deadline a terminating pod gets before it is called stuck. */
const OVERDUE_MS = 10_000;
/** Passing errors in a row after which a person should look. */
const MANY_REFUSALS = 5;
/** A longer Retry-After would look like a run that has stopped. */
const LONG_RETRY_SECONDS = 10;

/** Records each change in what a pod waits for, beyond the ordinary stopping and starting. */
export function noteWaits(input: PolicyInput, keptBack: ReadonlyMap<string, TimedWait>): RunEvent[] {
  const events: RunEvent[] = [];
  const refused = refusedAlike(input, keptBack);
  for (const pod of input.run.open) {
    const wait = refused.get(pod) ?? waitOf(input, pod, keptBack.get(pod.uid));
    if (wait?.message !== pod.wait?.message || wait?.stuck !== pod.wait?.stuck)
      events.push({ type: "pod-waiting", pod: pod.uid, wait });
  }
  return events;
}

/** Replicas that a budget has refused in the same words wait for the same thing. */
function refusedAlike(
  input: PolicyInput,
  keptBack: ReadonlyMap<string, TimedWait>,
): Map<PodProgress, Wait | undefined> {
  const waits = new Map<PodProgress, Wait | undefined>();
  const lasts = new Map<Subject, { message: string; wait?: Wait }>();
  for (const { pod, model } of candidatesOf(input)) {
    const refusal = keptBack.has(pod.uid) ? undefined : refusalOf(attemptAt(input.run, "evict", pod.uid));
    if (refusal?.cause !== "budget" || (refusal.retryAfterSeconds ?? 0) > LONG_RETRY_SECONDS) continue;
    let last = lasts.get(model);
    if (last?.message !== refusal.message)
      lasts.set(model, (last = { message: refusal.message, wait: waitOf(input, pod, undefined) }));
    waits.set(pod, last.wait);
  }
  return waits;
}

function waitOf(input: PolicyInput, pod: PodProgress, own: TimedWait | undefined): Wait | undefined {
  const { state, run } = input;
  const live = pod.goneAt === undefined && !pod.notAwaited ? livePod(state, pod) : undefined;
  if (!live) return afterwards(input, pod);
  if (isLeftAlone(pod)) return pod.wayOut ? undefined : unplanned(input, pod);
  if (pod.evictedAt !== undefined) return terminating(input, pod, live);
  if (own) return { message: own.message, stuck: own.stuck, waysOut: own.waysOut };
  if (pod.surge && !pod.surge.abandoned) {
    const setback = setbackOf(input, pod);
    if (setback)
      return { message: `It keeps serving, since ${setback.message}.`, stuck: true, waysOut: ["skip", "delete"] };
    const delay = delayOf(input, pod);
    return delay ? { message: `It keeps serving, since ${delay}.`, stuck: false, waysOut: [] } : undefined;
  }
  const attempt = attemptAt(run, "evict", pod.uid);
  // The line stays as it is while a repeat is in flight.
  if (attempt && !attempt.answer) return attempt.refusals > 0 ? pod.wait : undefined;
  const refusal = refusalOf(attempt);
  if (!refusal) return undefined;
  const reaction = refusal.cause === "budget" || refusal.cause === "admission" ? reactionTo(state, live) : undefined;
  const acts = reaction !== undefined && reaction.step !== "hold" && reaction.step !== "refuse";
  const since = run.nodes.get(pod.node)?.phaseAt ?? 0;
  if (acts && !outlasted(input, since, run.plan.options.recoveryTimeoutSeconds))
    return { message: reaction.says, stuck: false, waysOut: ["skip"] };
  const stuck = isStuck(input, live, refusal, attempt?.refusals ?? 0);
  const { retryAfterSeconds = 0 } = refusal;
  const nextAt =
    attempt?.answer && retryAfterSeconds > LONG_RETRY_SECONDS && attempt.answer.at + retryAfterSeconds * 1000;
  const next = nextAt ? ` The next try is at ${new Date(nextAt).toISOString()}.` : "";
  return {
    message: `Refused: ${refusal.message}${next}${reaction ? ` ${reaction.says}` : ""}`,
    stuck,
    waysOut: stuck ? ["skip", "delete"] : [],
  };
}

function unplanned({ run }: PolicyInput, pod: PodProgress): Wait {
  const returned = run.workloads.get(pod.workload.uid)?.pods.some(({ replacement }) => replacement?.uid === pod.uid);
  const message = returned
    ? "This replacement came back to the node, and is not evicted again."
    : "It arrived after the drain began, and is not evicted.";
  const undecided = run.nodes.get(pod.node)?.phase === "draining";
  return { message, stuck: true, waysOut: undecided ? ["skip", "evict"] : [] };
}

function isStuck(input: PolicyInput, live: Pod, { cause }: Refusal, refusals: number): boolean {
  if (cause === "namespace-terminating") return false;
  if (cause === "throttled" || cause === "conflict" || cause === "uncertain") return refusals >= MANY_REFUSALS;
  if (cause !== "budget") return true;
  const budgets = selecting(input.state, "PodDisruptionBudget", live);
  // Its own workload mostly settles it, without a pass over all that the budget counts.
  const isOwnReturning = budgets.length > 0 && isReturning(input, workloadOf(input.state, live).uid);
  return !isOwnReturning && !budgets.some((budget) => mayFreeUp(input, budget));
}

/** A budget frees up by itself while a replacement that it counts is on its way, or has only just arrived. */
const mayFreeUp = perDecision((input, { namespace, selector }: Budget): boolean =>
  podsMatching(input.state, namespace, selector).some((pod) => isReturning(input, workloadOf(input.state, pod).uid)),
);

export const isReturning = perDecision((input, workload: string): boolean => {
  const progress = input.run.workloads.get(workload);
  if (!progress) return false;
  const justArrived = ({ replacement }: PodProgress): boolean =>
    replacement?.readyAt !== undefined && !input.reached(replacement.readyAt + OVERDUE_MS);
  const isUnderway = shortfallOf(input, progress)?.underway.some((pod) => pod.evictedAt !== undefined);
  return isUnderway || progress.pods.some(justArrived);
});

/** Kubernetes takes most of a minute to miss a node, and collects pods every 20 s. */
const COLLECTION_SECONDS = 90;

function heldByFinalizers({ finalizers, namespace, name }: Pod, opening: string): Wait {
  const patch = shellLine("kubectl", "-n", namespace, "patch", "pod", name, "-p", '{"metadata":{"finalizers":null}}');
  const message = `${opening}: ${finalizers.join(", ")}. If no controller removes them, this does, without their clean-up: ${patch}`;
  return { message, stuck: true, waysOut: ["skip"] };
}

function onDeadNode(input: PolicyInput, pod: PodProgress, live: Pod, node: Node): Wait {
  const attempt = attemptAt(input.run, "evict", pod.uid);
  const isHeld = live.finalizers.length > 0;
  if (attempt?.basis === "force-delete" && attempt.answer?.outcome === "done" && isHeld)
    return heldByFinalizers(live, "It still exists after the force-delete, since finalizers hold it");
  if (isOutOfService(node)) {
    const since = input.run.nodes.get(pod.node)?.phaseAt ?? 0;
    if (!outlasted(input, since, COLLECTION_SECONDS))
      return { message: "Kubernetes removes it, since its node is out of service.", stuck: false, waysOut: [] };
    if (isHeld) return heldByFinalizers(live, "Finalizers hold it");
  }
  const finalizers = isHeld
    ? ` Finalizers hold it too, which a force-delete leaves: ${live.finalizers.join(", ")}.`
    : "";
  return {
    message: `Its node is unreachable, so no kubelet confirms that it has stopped.${finalizers}`,
    stuck: true,
    waysOut: ["skip", "force-delete"],
  };
}

function terminating(input: PolicyInput, pod: PodProgress, live: Pod): Wait | undefined {
  if (live.deletedAt === undefined) return undefined;
  const node = input.state.get("Node", live.node ?? "");
  if (node && (node.ready === "Unknown" || isOutOfService(node))) return onDeadNode(input, pod, live, node);
  if (!input.reached(live.deletedAt + OVERDUE_MS)) return undefined;
  if (live.finalizers.length > 0) return heldByFinalizers(live, "Finalizers hold it");
  const nodeIsDown = input.state.get("Node", live.node ?? "")?.ready === "False";
  const foreseen = input.run.accepted.find(({ code, pods }) => code === "deletion-refused" && pods.includes(live.key));
  const cause = foreseen?.message ?? whyNotDeleted(input.state, live)?.concat(".");
  return {
    message: `It is still terminating after its grace period.${cause ? ` ${cause}` : ""}`,
    stuck: true,
    waysOut: nodeIsDown ? ["skip", "force-delete"] : ["skip"],
  };
}

function afterwards(input: PolicyInput, pod: PodProgress): Wait | undefined {
  const setback = pod.replaceable && pod.tracked ? setbackOf(input, pod) : undefined;
  const progress = input.run.workloads.get(pod.workload.uid);
  const shortfall = setback && progress && shortfallOf(input, progress);
  if (setback && shortfall)
    return { message: `It has left, but ${setback.message}.`, stuck: shortfall.surprise !== undefined, waysOut: [] };
  const delay = delayOf(input, pod);
  if (delay) return { message: `It has left, but ${delay}.`, stuck: false, waysOut: [] };
  const volumes = pod.detachedAt === undefined ? stillDetaching(input.state, pod.volumes, pod.node) : [];
  return volumes.length > 0
    ? { message: `Waiting for ${volumes.join(", ")} to detach.`, stuck: false, waysOut: [] }
    : undefined;
}
