import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { where } from "@/lib/cluster/indexes";
import { memo } from "@/lib/cluster/memo";
import { byKey, type FailureRule, type Job, type Pod } from "@/lib/cluster/objects";
import { restartAfter } from "@/lib/cluster/operators/job-set";
import { backoffMs, podsWanted } from "@/lib/cluster/owners/job";
import { isActive, podWith } from "@/lib/cluster/pods";
import { podOf } from "@/lib/cluster/replacement";
import type { World } from "../world";
import { hasStopped, type Sync } from "./sync";
import type { Vacancies } from "./vacancies";

/** After SIGTERM and after SIGKILL. Which of them a container ends with cannot be known. */
const EXIT_CODES = [143, 137];

/** For each lost pod that has been counted: when it may be replaced, and how often its index has failed. */
const retriesOf = memo<Vacancies, Map<Pod, { at: number; indexFailures: number }>>(() => new Map());

function applies({ action, onExitCodes, onPodConditions }: FailureRule, disrupted: boolean, ran: boolean): boolean {
  if (!onExitCodes)
    return disrupted && !!onPodConditions?.some(({ type, status }) => type === "DisruptionTarget" && status === "True");
  const matches = (code: number): boolean => onExitCodes.values.includes(code) === (onExitCodes.operator === "In");
  return ran && (action === "Ignore" ? EXIT_CODES.every(matches) : EXIT_CODES.some(matches));
}

/** The first rule that matches decides. A plain deletion is no disruption. */
function actionFor({ world }: Sync, job: Job, pod: Pod): FailureRule["action"] {
  const cause = world.causeOfDeletion(pod);
  // Only its JobSet rolls a Job's pod, and makes the Job anew.
  if (cause === "rolled") return "Ignore";
  const disrupted = cause !== "deleted" && cause !== "namespace-terminating";
  return job.failureRules.find((rule) => applies(rule, disrupted, pod.phase === "Running"))?.action ?? "Count";
}

/** The Job has failed for good, unless its JobSet starts it over. */
function fail({ world }: Sync, job: Job, pod: Pod, reason: string): Job {
  const restart = restartAfter(world.state, pod, reason);
  if (!restart) return { ...job, result: "Failed" };
  world.state.put(restart.set);
  for (const other of restart.pods.filter(isActive)) world.deletePod(other, "rolled");
  return { ...job, failed: 0 };
}

/** Counts a lost pod against the Job, and returns the Job as that leaves it. */
function charge(sync: Sync, job: Job, pod: Pod): Job {
  const action = actionFor(sync, job, pod);
  const cost = action === "Ignore" ? 0 : 1;
  const failed = job.failed + cost;
  const indexFailures = Number(pod.annotations[ANNOTATIONS.jobIndexFailures] ?? 0) + cost;
  const at = sync.world.clock.now + backoffMs(job.backoffLimitPerIndex === undefined ? failed : indexFailures);
  retriesOf(sync.vacancies).set(pod, { at, indexFailures });
  if (action === "FailJob") return fail(sync, { ...job, failed }, pod, "PodFailurePolicy");
  if (failed > job.backoffLimit) return fail(sync, { ...job, failed }, pod, "BackoffLimitExceeded");
  if (action === "FailIndex" || indexFailures > (job.backoffLimitPerIndex ?? Infinity))
    sync.vacancies.close({ reason: "index-failed", job }, [pod]);
  return { ...job, failed };
}

/** An evicted pod is a failed pod: it uses up a retry, and may fail the whole Job. */
export function syncJob(sync: Sync, stored: Job): void {
  const { world, vacancies } = sync;
  const { state } = world;
  const retries = retriesOf(vacancies);
  let job = stored;
  for (const pod of vacancies.pods)
    if (!job.result && !retries.has(pod) && (!job.waitsForTermination || hasStopped(sync, pod)))
      job = charge(sync, job, pod);
  state.put(job);

  const active = (): Pod[] => state.find("Pod", where.owner(job.uid)).filter(isActive);
  if (job.result === "Failed") {
    for (const pod of active().sort(byKey)) world.deletePod(pod, "job-failed");
    return vacancies.close({
      reason: "job-failed",
      job,
      by: job.failed > job.backoffLimit ? "backoff-limit" : "failure-policy",
    });
  }
  for (const pod of vacancies.pods) {
    const retry = retries.get(pod);
    if (active().length >= podsWanted(job)) vacancies.close({ reason: "not-wanted" }, [pod]);
    else if (retry && sync.reached(retry.at)) {
      const created = podOf(state, job, world.generateName("Pod", job), pod);
      const annotations = { ...created.annotations, [ANNOTATIONS.jobIndexFailures]: `${retry.indexFailures}` };
      vacancies.fill({ ...created, annotations }, pod);
    }
  }
}

/** Of a Job that exists, only the limit on its failures is taken over: its template cannot be changed. */
export function startJob({ state, clock }: World, job: Job, old?: Job): void {
  if (old) return state.put({ ...old, backoffLimit: job.backoffLimit });
  for (let index = 0; index < podsWanted(job); index++) {
    const pod = podOf(state, job, `${job.name}-${index}`);
    state.put(podWith(pod, { uid: `Pod:${pod.key}`, createdAt: clock.now }));
  }
}
