import type { WorkloadRef } from "@/lib/api/common";
import { memo } from "@/lib/cluster/memo";
import { byKey, type Pod } from "@/lib/cluster/objects";
import { ownerOf } from "@/lib/cluster/owners/list";
import { isActive, isFinished, isServing, isTerminating, livePod } from "@/lib/cluster/pods";
import { subset } from "@/lib/cluster/subsets";
import { podsOfWorkload, resultOf } from "@/lib/cluster/workloads";
import type { RunEvent } from "../events";
import { readyWhenAccepted } from "../forecast";
import { perDecision, type PolicyInput } from "../policy-input";
import { isAnsweredFor, isLeftAlone, isTaken, type PodProgress, type WorkloadProgress } from "../run";
import { readyCount } from "./recovery";
import { waitEndsAt } from "./selection";
import { stillDetaching } from "./volumes";

/** Notes how each workload stands before the run touches a pod of it. */
export function trackWorkloads(input: PolicyInput): RunEvent[] {
  const { state, run } = input;
  const fresh = new Map<string, WorkloadRef>();
  for (const pod of run.open) {
    if (!pod.tracked && isAnsweredFor(pod)) fresh.set(pod.workload.uid, pod.workload);
  }
  for (const [uid, workload] of run.bystanders) if (!run.workloads.has(uid)) fresh.set(uid, workload);
  return [...fresh.values()].map((workload) => {
    const seen = run.workloads.get(workload.uid)?.known;
    const known = podsOfWorkload(state, workload).flatMap(({ uid }) => (seen?.has(uid) ? [] : [uid]));
    return {
      type: "workload-tracked",
      workload,
      ready: readyCount(input, workload),
      had: readyWhenAccepted(run, { workload }),
      known,
    };
  });
}

/** What the cluster shows that the run has not recorded yet. */
export function observe(input: PolicyInput): RunEvent[] {
  const events: RunEvent[] = [];
  const paired = new Set<string>();
  const { state, run } = input;
  const workloads = new Set(run.bystanders.keys());
  // Pods follow each other by node, and replicas by workload.
  let last: PodProgress | undefined;
  let nodeIsGone = false;
  for (const pod of run.open) {
    if (pod.node !== last?.node) nodeIsGone = state.get("Node", pod.node)?.uid !== run.nodes.get(pod.node)?.uid;
    if (pod.workload.uid !== last?.workload.uid) workloads.add(pod.workload.uid);
    last = pod;
    const departure = observeDeparture(input, pod, nodeIsGone);
    const replacement = observeReplacement(input, pod, paired);
    if (departure) events.push(departure);
    if (replacement) events.push(replacement);
  }
  // Counts come first: a pod's last event takes its workload out of sight.
  return [...observeWorkloads(input, workloads), ...events];
}

export function observeWorkloads(input: PolicyInput, uids: Iterable<string>): RunEvent[] {
  const events: RunEvent[] = [];
  for (const uid of uids) {
    const progress = input.run.workloads.get(uid);
    const ready = progress && readyCount(input, progress.workload);
    if (ready !== undefined && ready !== progress?.ready) events.push({ type: "workload-ready", workload: uid, ready });
  }
  return events;
}

function observeDeparture(input: PolicyInput, pod: PodProgress, nodeIsGone: boolean): RunEvent | undefined {
  const { state, run } = input;
  if (pod.goneAt !== undefined) {
    const waiting = pod.volumes.length > 0 && pod.detachedAt === undefined;
    const detached = waiting && stillDetaching(state, pod.volumes, pod.node).length === 0;
    return detached ? { type: "volumes-detached", pod: pod.uid } : undefined;
  }
  const live = livePod(state, pod);
  if (!live) return { type: "pod-gone", pod: pod.uid };
  if (pod.work && isFinished(live) && !isTaken(pod)) return { type: "pod-gone", pod: pod.uid, finished: true };
  if (isTerminating(live) && pod.evictedAt === undefined) return { type: "pod-terminating", pod: pod.uid };
  if (pod.notAwaited || isLeftAlone(pod)) return undefined;
  return nodeIsGone || input.reached(waitEndsAt(live, run.plan.options))
    ? { type: "pod-not-awaited", pod: pod.uid }
    : undefined;
}

function observeReplacement(input: PolicyInput, pod: PodProgress, paired: Set<string>): RunEvent | undefined {
  const { replacement } = pod;
  if (!replacement) {
    const expected =
      pod.tracked && pod.replaceable && (pod.evictedAt !== undefined || (pod.surge && !pod.surge.abandoned));
    const found = expected ? findReplacement(input, pod, paired) : undefined;
    if (!found) {
      const ended = expected && pod.goneAt !== undefined && resultOf(input.state, pod.workload);
      return ended ? { type: "pod-not-replaced", pod: pod.uid } : undefined;
    }
    paired.add(found.uid);
    return { type: "replacement-created", pod: pod.uid, uid: found.uid, key: found.key, name: found.name };
  }
  if (replacement.readyAt !== undefined) return undefined;
  const live = livePod(input.state, replacement);
  if (live?.node && !replacement.node) return { type: "replacement-scheduled", pod: pod.uid, node: live.node };
  if (live && (isServing(live) || live.phase === "Succeeded")) return { type: "replacement-ready", pod: pod.uid };
  // A kubelet that rejects a returning pod would otherwise have the run follow one copy after another.
  const lost = !replacement.returned && (!live || isTerminating(live) || isFinished(live));
  return lost ? { type: "replacement-lost", pod: pod.uid } : undefined;
}

/** Its namesake, as in a StatefulSet; else any new pod of the workload, since replicas are alike. */
function findReplacement(input: PolicyInput, pod: PodProgress, paired: ReadonlySet<string>): Pod | undefined {
  const { state, run } = input;
  const namesake = state.get("Pod", pod.key);
  if (namesake && namesake.uid !== pod.uid) return isActive(namesake) ? namesake : undefined;
  if (ownerOf(pod.workload).keepsNames) return undefined;
  const progress = run.workloads.get(pod.workload.uid);
  return progress && newcomers(input, progress).find(({ uid }) => !paired.has(uid));
}

/** What a run knows only grows, so the pods that it did not know when it first saw them hold all that it does not know now. */
const wasUnknownTo = memo(
  (known: ReadonlySet<string>) =>
    ({ uid }: Pod) =>
      !known.has(uid),
);

/** Oldest first. One that bears the name of a pod of the run replaces that pod. */
const newcomers = perDecision(({ state }, { workload, known, pods }: WorkloadProgress): Pod[] =>
  subset(podsOfWorkload(state, workload), wasUnknownTo(known))
    .filter((pod) => !known.has(pod.uid) && isActive(pod) && !pods.some((old) => isTaken(old) && old.key === pod.key))
    .sort((a, b) => a.createdAt - b.createdAt || byKey(a, b)),
);
