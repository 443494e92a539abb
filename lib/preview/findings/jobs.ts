import { count, listed } from "@/lib/api/common";
import { roughly, say } from "@/lib/api/message";
import { workOf } from "@/lib/cluster/completion";
import type { Job, Meta } from "@/lib/cluster/objects";
import { operatedBy } from "@/lib/cluster/operators/list";
import { workloadController, workloadName } from "@/lib/cluster/workloads";
import { workSeconds } from "@/lib/drain/pods/selection";
import type { WhyGone } from "@/lib/simulation/trace";
import { byWorkload, withFate } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import { secondsOf } from "../outcomes/readiness";
import { kubectl, patching, podsNamed } from "./phrases";
import type { Breaches, Rule, Wording } from "./rule";

const WAIT = say`Let it finish with ${{ option: "waitForJobsSeconds" }}`;

/** Work that is stopped is lost. A Job's pod starts over, and its eviction counts as a failure of the Job. */
export const jobs: Rule = (breaches, { state, after }) =>
  byWorkload(breaches.of("work-lost")).map((about) => {
    const [{ pod, workload }] = about;
    const explains = [...about, ...breaches.shortfallOf(workload)];
    const endings = about.flatMap(({ fate }) => (fate.outcome === "gone" && fate.why ? [fate.why] : []));
    const failure = endings.find((ending) => "job" in ending);
    if (failure) return { ...jobFails(failure, about.length), explains, about };
    const job = workloadController(state, workload);
    const set = operatedBy(state, pod);
    const restartsSet = set?.kind === "JobSet" && operatedBy(after, pod) !== set;
    const then =
      endings.length === 0
        ? restartsSet
          ? `JobSet ${set.name} restarts, on other nodes too`
          : "a replacement starts over"
        : job
          ? "the Job starts no other"
          : "the run waits for no other";
    return {
      code: "job-interrupted",
      title: say`${workload.kind} ${workloadName(workload)} loses unfinished work.`,
      detail: say`The drain stops ${podsNamed(about)} before the end, and ${then}.`,
      remedy: say`${WAIT}, or accept that.`,
      command: job && waitFor(job),
      explains,
      about,
    };
  });

const waitFor = (job: Meta): string =>
  kubectl(job, "wait", "--for=condition=Complete", "--timeout=1h", `job/${job.name}`);

function jobFails(ending: Extract<WhyGone, { job: Job }>, pods: number): Wording {
  const { job } = ending;
  const finding = { code: "job-fails", title: say`Job ${job.key} will fail.` } as const;
  if (ending.reason === "index-failed" || ending.by === "failure-policy") {
    return {
      ...finding,
      cause: "policy",
      detail:
        ending.reason === "index-failed"
          ? "The eviction fails an index, which is not tried again."
          : "Its podFailurePolicy fails the Job when a pod is stopped this way.",
      remedy: say`${WAIT}.`,
      command: waitFor(job),
    };
  }
  return {
    ...finding,
    cause: "backoff-limit",
    detail: say`An eviction counts as a failure, and this one goes past its backoffLimit of ${job.backoffLimit}. All its pods are then stopped, and their work is lost.`,
    remedy: say`${WAIT}, or allow it more retries.`,
    command: patching(job, "job", { backoffLimit: job.backoffLimit + pods }),
  };
}

export function waitedFor(_: Breaches, { state, moves, options, config: { now } }: Prediction): Wording[] {
  const about = withFate(moves, "gone").filter((move) => move.waitedFor);
  if (about.length === 0) return [];
  const seconds = (ms: number): string => roughly(secondsOf(ms));
  const each = about.map(({ pod }) => {
    const { startedAt, deadlineAt } = workOf(state, pod);
    const age = startedAt > 0 ? `running for ${seconds(now - startedAt)}, ` : "";
    return `${pod.key} (${age}${deadlineAt === undefined ? "no deadline" : `deadline in ${seconds(deadlineAt - now)}`})`;
  });
  return [
    {
      code: "waited-for",
      title: say`The run waits up to ${{ seconds: workSeconds(options) }} for ${count(about.length, "pod")} to finish.`,
      detail: say`It moves everything else, and does not evict ${listed(each, 8)}. The estimated time leaves the wait out.`,
      remedy: "Nothing to do. If the time runs out, the run pauses and asks.",
      about,
    },
  ];
}
