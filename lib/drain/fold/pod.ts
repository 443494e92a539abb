import type { PlannedPod, RecordedEvent } from "../events";
import { isAnsweredFor, type PodProgress, type Run } from "../run";

export function addPod(run: Run, planned: PlannedPod, unplanned: boolean): PodProgress {
  // Naming each field gives all pods one hidden class, whatever the order in which things happen to them.
  const pod: PodProgress = {
    unplanned,
    tracked: false,
    maybeEvicted: false,
    notAwaited: false,
    inDoubt: undefined,
    wayOut: undefined,
    wait: undefined,
    surge: undefined,
    evictedAt: undefined,
    goneAt: undefined,
    seenGone: undefined,
    goneUnobserved: undefined,
    detachedAt: undefined,
    replacement: undefined,
    work: undefined,
    onDeadNode: undefined,
    ...planned,
  };
  run.pods.set(pod.uid, pod);
  run.nodes.get(pod.node)?.pods?.push(pod);
  const { uid } = pod.workload;
  run.untracked.set(uid, (run.untracked.get(uid) ?? new Set<PodProgress>()).add(pod));
  return pod;
}

export function markEvicted(pod: PodProgress, at: number): void {
  pod.evictedAt ??= at;
  pod.maybeEvicted = false;
}

export function markGone(run: Run, pod: PodProgress, at: number): void {
  markEvicted(pod, at);
  pod.goneAt ??= at;
  closeIfThrough(run, pod);
}

function closeIfThrough(run: Run, pod: PodProgress): void {
  const detached = pod.volumes.length === 0 || pod.detachedAt !== undefined;
  const replaced = !pod.replaceable || pod.replacement?.readyAt !== undefined || (!isAnsweredFor(pod) && !pod.tracked);
  if (pod.goneAt === undefined || !detached || !replaced) return;
  pod.wait = undefined;
  run.open.delete(pod);
  run.surging.delete(pod);
}

export function applyToPod(run: Run, event: Extract<RecordedEvent, { pod: unknown }>): void {
  if (event.type === "pod-arrived") return void run.open.add(addPod(run, event.pod, true));
  const pod = run.pods.get(event.pod);
  if (!pod) return;
  const at = event.happenedAt ?? event.at;
  switch (event.type) {
    case "pod-waiting":
      pod.wait = event.wait;
      return;
    case "pod-terminating":
      return markEvicted(pod, at);
    case "pod-gone":
      pod.seenGone = true;
      pod.goneUnobserved = event.unobserved;
      return markGone(run, pod, at);
    case "pod-not-awaited":
      pod.notAwaited = true;
      return markEvicted(pod, at);
    case "way-out": {
      pod.wayOut = event.wayOut;
      const node = run.nodes.get(pod.node);
      if (node && event.wayOut !== "skip") Object.assign(node, { emptyAt: undefined, confirmedEmpty: false });
      return;
    }
    case "way-out-withdrawn":
      pod.wayOut = undefined;
      return;
    case "surge-abandoned":
      if (pod.surge) pod.surge.abandoned = event.message;
      pod.replacement = undefined;
      return;
    case "volumes-detached":
      pod.detachedAt = at;
      return closeIfThrough(run, pod);
    case "replacement-created":
      pod.replacement = { uid: event.uid, key: event.key, name: event.name, createdAt: at };
      run.workloads.get(pod.workload.uid)?.known.add(event.uid);
      return;
    case "replacement-scheduled": {
      const returned = run.nodes.get(event.node)?.held ?? false;
      if (pod.replacement) Object.assign(pod.replacement, { node: event.node, scheduledAt: at, returned });
      return;
    }
    case "replacement-ready":
      if (pod.replacement) pod.replacement.readyAt = at;
      return closeIfThrough(run, pod);
    case "pod-not-replaced":
      pod.replaceable = false;
      return closeIfThrough(run, pod);
    case "replacement-lost":
      pod.replacement = undefined;
      return;
  }
}

export function applyToWorkload(
  run: Run,
  event: Extract<RecordedEvent, { type: "workload-tracked" | "workload-ready" }>,
): void {
  const { ready, unobserved, happenedAt: at = event.at } = event;
  if (event.type === "workload-tracked") track(run, event);
  const progress = run.workloads.get(typeof event.workload === "string" ? event.workload : event.workload.uid);
  if (!progress) return;
  const outage = progress.outages.at(-1);
  if (ready === 0 && progress.ready > 0) progress.outages.push({ from: at, ...(unobserved && { atLeast: true }) });
  else if (ready > 0 && outage && outage.to === undefined) {
    const lastSeen = unobserved ? (run.gaps.at(-1)?.from ?? at) : at;
    Object.assign(outage, { to: Math.max(outage.from, lastSeen) }, unobserved && { atLeast: true });
  }
  progress.ready = ready;
  progress.readyLowest = Math.min(progress.readyLowest, ready);
}

function track(
  run: Run,
  { workload, ready, had = 0, known }: Extract<RecordedEvent, { type: "workload-tracked" }>,
): void {
  let progress = run.workloads.get(workload.uid);
  if (!progress) {
    const counts = {
      readyBefore: Math.max(ready, had),
      expected: ready,
      ready: Math.max(ready, had),
      readyLowest: ready,
    };
    run.workloads.set(workload.uid, (progress = { workload, ...counts, outages: [], known: new Set(), pods: [] }));
  }
  if (run.plan.options.roll && !progress.pods.some((pod) => run.open.has(pod))) {
    Object.assign(progress, { expected: ready, pods: [] });
  }
  for (const uid of known) progress.known.add(uid);
  const untracked = run.untracked.get(workload.uid) ?? new Set();
  for (const pod of untracked) {
    if (!run.open.has(pod) || !isAnsweredFor(pod)) continue;
    untracked.delete(pod);
    pod.tracked = true;
    progress.pods.push(pod);
  }
}
