import type { Wait } from "@/lib/api/runs";
import { minimumOf } from "@/lib/cluster/application";
import { runsToCompletion } from "@/lib/cluster/completion";
import type { Pod } from "@/lib/cluster/objects";
import { reactionTo, unreadKindOf, whyUnhealthy } from "@/lib/cluster/operators/list";
import { ownerOf } from "@/lib/cluster/owners/list";
import { isServing, livePod, selecting } from "@/lib/cluster/pods";
import { sharersOf } from "@/lib/cluster/volumes";
import { workloadName } from "@/lib/cluster/workloads";
import { acceptsDownTo, acceptsOutage, acceptsUnknown, expectsSurge } from "../forecast";
import { perDecision, type PolicyInput } from "../policy-input";
import { isTaken, type PodProgress, type WorkloadProgress } from "../run";
import { delayOf, setbackOf, settlingOf, shortfallOf, standingCount, targetOf } from "./recovery";

/** The wait of a pod that the run itself keeps back. The recovery timeout counts from `since`, or its node's start if later. */
export interface TimedWait extends Wait {
  since?: number;
}

/** The pods of one workload that this same decision has let go already. */
export class Chosen {
  readonly pods: Pod[] = [];
  serving = 0;
  /** Those that serve, and have done so for long enough to count. */
  settled = 0;

  add(input: PolicyInput, pod: PodProgress, live: Pod): this {
    this.pods.push(live);
    if (!isServing(live)) return this;
    const progress = input.run.workloads.get(pod.workload.uid);
    this.serving += 1;
    if (!progress || !settlingOf(input, progress).has(live)) this.settled += 1;
    return this;
  }
}

/** A replacement cannot start while this pod keeps their single-node volume here, so holding it back helps nobody. */
const followsSharer = ({ state, run }: PolicyInput, live: Pod, chosen: readonly Pod[]): boolean =>
  sharersOf(state, live).some(({ holder }) => {
    const progress = run.pods.get(holder.uid);
    if (holder.node !== live.node) return !holder.ready && holder.phase === "Pending";
    return chosen.includes(holder) || (progress !== undefined && isTaken(progress));
  });

/** An operator's pod stays while its resource reports trouble, or cannot be read though the preview could read it. */
function operatorWait({ state, run }: PolicyInput, pod: PodProgress, live: Pod): TimedWait | undefined {
  if (run.plan.options.pace !== "careful" || pod.wayOut === "evict" || !isServing(live)) return undefined;
  const unread = !acceptsUnknown(run, pod) && unreadKindOf(state, live);
  const why = unread ? `Its operator's ${unread} cannot be read just now` : whyUnhealthy(state, live);
  if (!why) return undefined;
  const others = run.workloads.get(pod.workload.uid)?.pods ?? [];
  const since = Math.max(0, ...others.map(({ replacement }) => replacement?.readyAt ?? 0));
  return { message: `${why}, so it stays for now.`, stuck: false, waysOut: ["skip", "evict"], since };
}

const hasStartedOne = perDecision(({ state }, { pods }: WorkloadProgress): boolean =>
  pods.some(
    ({ replacement }) =>
      replacement && (replacement.readyAt !== undefined || livePod(state, replacement)?.phase === "Running"),
  ),
);

/** The careful pace. */
export function paceWait(input: PolicyInput, pod: PodProgress, live: Pod, chosen: Chosen): TimedWait | undefined {
  const { state, run } = input;
  const byOperator = operatorWait(input, pod, live);
  if (byOperator) return byOperator;
  // KubeVirt answers an eviction with a live migration, during which the pod keeps serving.
  if (!run.plan.options.disableEviction && reactionTo(state, live)?.step === "migrate") return undefined;
  const progress = run.workloads.get(pod.workload.uid);
  if (!progress || !pod.replaceable || pod.wayOut === "evict") return undefined;
  const careful = run.plan.options.pace === "careful";
  if (!careful && !expectsSurge(run, pod)) return undefined;

  const othersServe = standingCount(input, progress) - chosen.serving > 1;
  if (followsSharer(input, live, chosen.pods) && (othersServe || acceptsOutage(run, pod))) return undefined;

  const name = workloadName(pod.workload);
  const shortfall = shortfallOf(input, progress);
  const others = (pods: PodProgress[] = []): PodProgress[] => pods.filter((other) => other !== pod);
  const [out, underway] = [others(shortfall?.out), others(shortfall?.underway)];
  const settling = settlingOf(input, progress);
  const moving = underway.length + chosen.pods.length + settling.size > 0;
  const wait = (message: string, stuck: boolean): TimedWait => {
    const reasonOf = (other: PodProgress): string | undefined =>
      setbackOf(input, other)?.message ?? delayOf(input, other);
    const delayed = shortfall?.surprise ? undefined : out.find(reasonOf);
    return {
      message: delayed ? `${message} Another has left, but ${reasonOf(delayed)}.` : message,
      stuck,
      waysOut: stuck ? ["skip", "evict", "delete"] : [],
      since: Math.max(0, ...settling.values(), ...out.map((other) => other.goneAt ?? other.evictedAt ?? 0)),
    };
  };

  if (shortfall?.surprise) return wait(`No more of ${name} is taken: ${shortfall.surprise}.`, true);
  if (ownerOf(pod.workload).keepsNames) {
    const leaving =
      chosen.pods[0] ??
      others(progress.pods).find((other) => isTaken(other) && other.goneAt === undefined && !other.notAwaited);
    // An unready member need not wait for others to return: an OrderedReady StatefulSet may be blocked by that very pod.
    const absent = leaving ?? (isServing(live) ? out[0] : undefined);
    if (absent) return wait(`${name} loses one member at a time, and ${absent.name} is not back.`, !leaving && !moving);
  }
  if (!isServing(live)) return undefined;

  const target = targetOf(state, progress);
  const leaving = chosen.settled + Number(!isTaken(pod) && !settling.has(live));
  const remaining = standingCount(input, progress) - settling.size - leaving;
  const minimum = minimumOf(state, pod.workload, live);
  if (
    minimum &&
    remaining < minimum.ready &&
    target >= minimum.ready &&
    (moving || shortfall || !acceptsDownTo(run, pod, remaining))
  )
    return wait(`${name} needs ${minimum.ready} Ready, ${minimum.because}, and cannot spare this one.`, !moving);
  if (remaining === 0 && target > 1)
    return wait(`It is the last Ready replica of ${name}, and stays until another is Ready.`, !moving);
  if (remaining === 0 && target === 1 && !acceptsOutage(run, pod)) {
    const cause = pod.surge?.abandoned ? ` ${pod.surge.abandoned}` : "";
    return wait(
      `Taking it would leave ${name} with no Ready replica, which the preview did not foresee.${cause}`,
      !moving,
    );
  }
  // No preview can know that an image has left its registry. This way one replica is all that finding out costs.
  if (underway.length + chosen.serving > 0 && !runsToCompletion(live) && !hasStartedOne(input, progress))
    return wait(`The rest of ${name} stays until a first replacement has started.`, false);
  // Without a budget to say how much is too much, half keeps serving.
  if (moving && remaining < target / 2 && selecting(state, "PodDisruptionBudget", live).length === 0) {
    return wait(`Half of ${name} keeps serving until the replacements are Ready.`, false);
  }
  return undefined;
}
