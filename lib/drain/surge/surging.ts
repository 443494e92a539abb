import type { Pod } from "@/lib/cluster/objects";
import { isServing, isTerminating, livePod } from "@/lib/cluster/pods";
import { workloadName } from "@/lib/cluster/workloads";
import { hasDeadline } from "../deadline";
import type { RunEvent } from "../events";
import { acceptsOutage, expectsSurge } from "../forecast";
import { awaitedNode } from "../new-node";
import { readyCount } from "../pods/recovery";
import { isFinal, maySend, outlasted, refusalOf, type PolicyInput } from "../policy-input";
import { attemptAt, isAwaited, isOver, isTaken, type PodProgress, type Run, type Surge } from "../run";
import { restartedAtOf, surgeFor } from "./surge";

/** How long a surge's new pod may go without a node before others stop waiting for it, or it is given up. */
const PLACEMENT_MS = 5000;
const NO_NODE = "The surge's new pod found no node";

/**
 * In a run that surges, starts a pod's replacement ahead of it where the preview and the cluster allow that. Where the preview
 * counted on a surge that cannot happen, the run pauses instead.
 */
export function startSurge(input: PolicyInput, pod: PodProgress, live: Pod): RunEvent | undefined {
  const { state, run, now } = input;
  if (pod.wayOut || isTaken(pod) || !isServing(live)) return undefined;
  if (expectsSurge(run, pod) === false || readyCount(input, pod.workload) !== 1) return undefined;
  if (pod.surge) {
    const { abandoned, at } = pod.surge;
    return abandoned?.startsWith(NO_NODE) && !needsRestoring(input, pod)
      ? pauseFor(input, pod, abandoned, at)
      : undefined;
  }
  const held = new Set([...run.nodes.values()].flatMap((node) => (node.held ? [node.name] : [])));
  const surge = surgeFor(state, live, held);
  if ("whyNot" in surge) {
    // A pod that is still stopping may hold the quota or the port that the surge needs.
    const mayClear = [...run.open].some((other) => isTaken(other) && isAwaited(other) && !other.wait?.stuck);
    const since = run.nodes.get(pod.node)?.phaseAt ?? now;
    return mayClear ? undefined : pauseFor(input, pod, `It cannot be surged now: ${surge.whyNot}.`, since);
  }
  const { key, uid } = surge.deployment;
  return {
    type: "requested",
    step: {
      action: "surge",
      pod: { key: pod.key, uid: pod.uid },
      deployment: { key, uid },
      restartedAt: new Date(now).toISOString(),
    },
    replaces: { restartedAt: restartedAtOf(surge.deployment) },
  };
}

/** Once only: whoever resumes has read why, and the pod then waits for a way out. */
function pauseFor({ run }: PolicyInput, pod: PodProgress, cause: string, since: number): RunEvent | undefined {
  if (hasDeadline(run) || !expectsSurge(run, pod) || acceptsOutage(run, pod) || since < run.activeSince)
    return undefined;
  const name = workloadName(pod.workload);
  return {
    type: "paused",
    message: `${pod.key} is the only Ready replica of ${name}, and nobody has accepted an outage. ${cause} It keeps serving: resume, then evict or skip it, or cancel the run.`,
  };
}

/** A surge has found room but not yet taken it, so nothing else should count on that room. */
export const isSurgeBeingPlaced = (input: PolicyInput): boolean =>
  [...input.run.surging].some(
    ({ surge, replacement }) =>
      surge && !surge.abandoned && !replacement?.node && !input.reached(surge.at + PLACEMENT_MS),
  );

const isApplied = ({ state }: PolicyInput, surge: Surge): boolean =>
  restartedAtOf(state.get("Deployment", surge.deployment.key)) === surge.restartedAt;

function isCalledOff(run: Run, pod: PodProgress): boolean {
  const node = run.nodes.get(pod.node);
  return run.ending !== undefined || pod.wayOut !== undefined || (node !== undefined && isOver(node));
}

function reasonToAbandon(input: PolicyInput, pod: PodProgress, surge: Surge): string | undefined {
  const { state, run } = input;
  if (isCalledOff(run, pod)) return "The drain of this pod was called off.";
  const refusal = refusalOf(attemptAt(run, "surge", pod.uid));
  if (refusal && isFinal(refusal)) return `The surge was refused: ${refusal.message}`;
  const next = pod.replacement && livePod(state, pod.replacement);
  const awaited = awaitedNode(input, pod);
  if (awaited?.setback) return `${NO_NODE}: ${awaited.setback.message}.`;
  if (!awaited && next?.unschedulable !== undefined && !next.node && input.reached(surge.at + PLACEMENT_MS)) {
    return `${NO_NODE}: ${next.unschedulable}`;
  }
  const late = outlasted(input, surge.at, run.plan.options.recoveryTimeoutSeconds);
  return late ? "The surge's new pod was not Ready within the recovery timeout." : undefined;
}

/** The restart was given up but still stands, or may, and would take the old pod. */
export function needsRestoring(input: PolicyInput, pod: PodProgress): boolean {
  const live = livePod(input.state, pod);
  if (!pod.surge?.abandoned || !live || isTerminating(live)) return false;
  const restored = attemptAt(input.run, "restore", pod.uid)?.answer;
  if (restored && (restored.outcome !== "refused" || isFinal(restored))) return false;
  // The cache may not show a restart that was accepted, or whose answer was lost.
  const answer = attemptAt(input.run, "surge", pod.uid)?.answer;
  const mayStand = answer?.outcome !== "refused" || answer.cause === "uncertain";
  const current = restartedAtOf(input.state.get("Deployment", pod.surge.deployment.key));
  return isApplied(input, pod.surge) || (mayStand && current === pod.surge.previous);
}

/** Repeats a restart whose answer was lost, gives up one that cannot work, and undoes it. */
export function tendSurges(input: PolicyInput): RunEvent[] {
  const { run } = input;
  return [...run.surging].flatMap((pod): RunEvent[] => {
    const attempt = attemptAt(run, "surge", pod.uid);
    if (!pod.surge || !attempt?.answer || pod.evictedAt !== undefined) return [];
    // A run that does not act still takes back what it has called off, as when a time-out has paused a roll.
    if (run.state !== "running" && !isCalledOff(run, pod)) return [];
    const { deployment, previous, abandoned } = pod.surge;
    if (abandoned) {
      if (!needsRestoring(input, pod) || !maySend(input, attemptAt(run, "restore", pod.uid))) return [];
      return [
        {
          type: "requested",
          step: { action: "restore", pod: { key: pod.key, uid: pod.uid }, deployment, restartedAt: previous ?? null },
        },
      ];
    }
    const message = reasonToAbandon(input, pod, pod.surge);
    if (message) return [{ type: "surge-abandoned", pod: pod.uid, message }];
    const again = refusalOf(attempt) && !isApplied(input, pod.surge) && maySend(input, attempt);
    return again ? [{ type: "requested", step: attempt.step }] : [];
  });
}
