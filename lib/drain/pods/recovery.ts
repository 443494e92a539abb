import type { WorkloadRef } from "@/lib/api/common";
import { settlingMs } from "@/lib/cluster/application";
import { memo } from "@/lib/cluster/memo";
import type { Pod } from "@/lib/cluster/objects";
import { wantedByContract } from "@/lib/cluster/owners/by-contract";
import { ownerOf } from "@/lib/cluster/owners/list";
import { isServing, livePod } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { subset } from "@/lib/cluster/subsets";
import { builtInKind, podsOfWorkload, resultOf, workloadController, workloadName } from "@/lib/cluster/workloads";
import { acceptedPending } from "../forecast";
import { awaitedNode } from "../new-node";
import { perDecision, SETTLE_MS, type PolicyInput } from "../policy-input";
import { isTaken, type PodProgress, type WorkloadProgress } from "../run";
import { missingMount, warningAbout, whyNotAttached, whyNotCreated } from "./reasons";

const wasEvicted = (pod: PodProgress): boolean => pod.evictedAt !== undefined;

const servingAmong = memo((pods: readonly Pod[]) => subset(pods, isServing).length);

/** Ready replicas, less those that are leaving though the cache may not show it yet. */
export function readyCount({ state, run }: PolicyInput, workload: WorkloadRef, isLeaving = wasEvicted): number {
  const replicas = podsOfWorkload(state, workload);
  let ready = servingAmong(replicas);
  for (const pod of run.workloads.get(workload.uid)?.pods ?? []) {
    const live = isLeaving(pod) && !pod.seenGone && livePod(state, pod);
    if (live && isServing(live) && replicas.includes(live)) ready -= 1;
  }
  return ready;
}

/** How many replicas its owner wants now. A workload that was scaled down or deleted is not waited for. */
function wanted(state: ClusterState, workload: WorkloadRef): number {
  if (workload.kind === "Pod" || state.get("Namespace", workload.namespace)?.deletedAt !== undefined) return 0;
  const controller = workloadController(state, workload);
  if (!controller) {
    const kind = builtInKind(workload);
    if (!kind) return wantedByContract(state, workload) ?? Infinity;
    return state.gaps.has(kind) ? Infinity : 0;
  }
  return controller.deletedAt === undefined ? (ownerOf(workload).wanted?.(controller) ?? 0) : 0;
}

/** Its owner puts nothing in the place of the pods that the run takes. */
export const isNotReplaced = ({ workload, pods }: WorkloadProgress): boolean =>
  !builtInKind(workload) && pods.length > 0 && pods.every(({ replaceable }) => !replaceable);

export const targetOf = (state: ClusterState, progress: WorkloadProgress): number =>
  isNotReplaced(progress) ? 0 : Math.min(progress.expected, wanted(state, progress.workload));

const aside = (reason: string | undefined): string => (reason ? ` (${reason})` : "");

/** What the cluster has to say of a replacement that may yet become Ready. */
export function delayOf(input: PolicyInput, pod: PodProgress): string | undefined {
  const [{ state }, { replacement }] = [input, pod];
  const awaited = awaitedNode(input, pod);
  if (awaited) return awaited.message;
  const live = replacement && livePod(state, replacement);
  const warning = live && !live.ready ? warningAbout(state, live) : undefined;
  return live && warning && `its replacement ${live.name} is not Ready yet (${warning})`;
}

/** Why a replacement is not going to be Ready as things stand, if it is not. */
export const setbackOf = perDecision(findSetback);

function findSetback(
  input: PolicyInput,
  pod: PodProgress,
): { kind: "pending" | "failing"; message: string } | undefined {
  const { state } = input;
  const live = pod.replacement && livePod(state, pod.replacement);
  if (live?.trouble && !live.ready)
    return {
      kind: "failing",
      message: `its replacement ${live.name} is in ${live.trouble}${aside(warningAbout(state, live))}`,
    };
  const unmounted = live && !live.ready ? missingMount(state, live) : undefined;
  if (live && unmounted)
    return { kind: "failing", message: `its replacement ${live.name} cannot start (${unmounted} is not found)` };
  const attachment = live?.phase === "Pending" ? whyNotAttached(state, live) : undefined;
  if (live?.node && attachment)
    return { kind: "pending", message: `its replacement ${live.name} cannot start (${attachment})` };
  if (live && (live.node || live.unschedulable === undefined)) return undefined;
  const awaited = awaitedNode(input, pod);
  if (awaited) return awaited.setback;
  // The old pod may be what is in the way: its name, its ports, its quota.
  const outOfTheWayAt = pod.notAwaited ? pod.evictedAt : pod.goneAt;
  const controller = live ? undefined : workloadController(input.state, pod.workload);
  const delay = (controller && ownerOf(pod.workload).replacementDelayMs?.(controller)) ?? 0;
  if (outOfTheWayAt === undefined || !input.reached(outOfTheWayAt + delay + SETTLE_MS)) return undefined;
  const message = live
    ? `its replacement ${live.name} is Pending (${live.unschedulable})`
    : `no replacement has been created${aside(whyNotCreated(state, pod.workload, pod.name))}`;
  return { kind: "pending", message };
}

export interface Shortfall {
  progress: WorkloadProgress;
  /** Pods that the run has taken and whose replacements do not serve. */
  out: PodProgress[];
  /** Of those, the ones whose replacement may simply need more time. */
  underway: PodProgress[];
  /** What has gone otherwise than the preview said. */
  surprise?: string;
  message: string;
}

function isBack(input: PolicyInput, progress: WorkloadProgress, { replacement }: PodProgress): boolean {
  if (replacement?.readyAt === undefined) return false;
  const live = livePod(input.state, replacement);
  if (live && settlingOf(input, progress).has(live)) return false;
  return !live || live.ready || live.deletedAt !== undefined || live.phase === "Succeeded";
}

/** The Ready replicas that the run can count on: none for which an eviction has been sent. */
export const standingCount = perDecision((input, { workload }: WorkloadProgress) =>
  readyCount(input, workload, isTaken),
);

/** The replicas that are Ready, but not yet for long enough to count as serving, each with the time when it will. */
export const settlingOf = perDecision((input, { workload, pods }: WorkloadProgress): Map<Pod, number> => {
  const { state, run, now } = input;
  const replicas = podsOfWorkload(state, workload);
  const model = replicas.at(-1);
  const ms = model ? settlingMs(state, model) : 0;
  const settling = new Map<Pod, number>();
  const seenAt = new Map(ms > 0 ? pods.map(({ replacement }) => [replacement?.uid, replacement?.readyAt]) : []);
  for (const pod of ms > 0 ? replicas : []) {
    const own = run.pods.get(pod.uid);
    // A node's clock that runs ahead must not hold the run up.
    const { readyAt = 0 } = pod;
    const endsAt = Math.max(seenAt.get(pod.uid) ?? 0, readyAt > now ? run.activeSince : readyAt) + ms;
    if (isServing(pod) && !(own && isTaken(own)) && !input.reached(endsAt)) settling.set(pod, endsAt);
  }
  return settling;
});

/** How a workload falls short of what it was, if it does. */
export const shortfallOf = perDecision(measureShortfall);

function measureShortfall(input: PolicyInput, progress: WorkloadProgress): Shortfall | undefined {
  const { state, run } = input;
  const settling = settlingOf(input, progress).size;
  const ready = standingCount(input, progress) - settling;
  const target = targetOf(state, progress);
  if (ready >= target) return undefined;
  const name = workloadName(progress.workload);
  if (resultOf(state, progress.workload) === "Failed") {
    return { progress, out: [], underway: [], message: `${progress.workload.kind} ${name} has failed` };
  }
  const out = progress.pods.filter((pod) => isTaken(pod) && pod.replaceable && !isBack(input, progress, pod));
  const setbacks = out.map((pod) => setbackOf(input, pod));
  const pending = setbacks.filter((setback) => setback?.kind === "pending");
  const foreseen = acceptedPending(run, progress);
  const surprise =
    setbacks.find((setback) => setback?.kind === "failing") ?? (pending.length > foreseen ? pending[0] : undefined);
  const cause = (surprise ?? pending[0])?.message ?? out.map((pod) => delayOf(input, pod)).find(Boolean);
  return {
    progress,
    out,
    underway: out.filter((_, index) => !setbacks[index]),
    surprise: surprise?.message,
    message: `${name} has ${ready} of ${target} Ready${settling > 0 ? `, and ${settling} settling` : ""}${cause ? `: ${cause}` : ""}`,
  };
}

/** Waiting is pointless once all that is missing was foreseen to be, or is a bystander or a Job that has failed. */
export function mayRecover({ state }: PolicyInput, { progress, out, underway, surprise }: Shortfall): boolean {
  if (resultOf(state, progress.workload) === "Failed" || progress.pods.length === 0) return false;
  return out.length === 0 || underway.length > 0 || surprise !== undefined;
}

export const shortfalls = (input: PolicyInput, workloads: Iterable<WorkloadProgress>): Shortfall[] =>
  [...workloads].flatMap((progress) => shortfallOf(input, progress) ?? []);
