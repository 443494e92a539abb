import type { Job } from "@/lib/cluster/objects";
import { workloadController, workloadName } from "@/lib/cluster/workloads";
import type { Ending } from "@/lib/simulation/trace";
import type { Group } from "@/lib/api/group";
import { interrupted, type Move } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";
import { kubectl, podsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";
import { runsToCompletion, workOf } from "@/lib/cluster/completion";
import { workSeconds } from "@/lib/drain/pods/selection";
import { count, listed } from "@/lib/api/common";
import { roughly } from "@/lib/api/markdown";
import type { Prediction } from "../prediction";
import { secondsOf } from "../outcomes/readiness";

/** Work that is stopped is lost. A Job's pod starts over, and its eviction counts as a failure of the Job. */
export const jobs = ({ state, moves }: Simulation): RuleFinding[] =>
  byWorkload(interrupted(moves).filter(({ pod }) => pod.owner && runsToCompletion(pod))).flatMap(
    (about): RuleFinding[] => {
      const [{ workload }] = about;
      const endings = about.flatMap(({ fate }) => (fate.outcome === "gone" && fate.why ? [fate.why] : []));
      const failure = endings.find((ending) => "job" in ending);
      if (failure) return [jobFails(failure, about)];
      // A pod that has yet to start loses nothing, if another takes its place.
      const [first, ...others] = about.filter(
        ({ pod, fate }) => pod.phase !== "Pending" || (fate.outcome === "gone" && !workloadController(state, workload)),
      );
      if (!first) return [];
      const job = workloadController(state, workload);
      return [
        {
          code: "job-interrupted",
          severity: "risk",
          title: `${workload.kind} ${workloadName(workload)} loses unfinished work.`,
          detail: `The drain stops ${podsNamed([first, ...others])} before the end, and ${endings.length > 0 ? (job ? "the Job starts no other" : "the run waits for no other") : "a replacement starts over"}.`,
          remedy: "Let it finish with --wait-for-jobs, or accept that.",
          command: job?.kind === "Job" ? waitFor(job) : undefined,
          about: [first, ...others],
        },
      ];
    },
  );

const waitFor = (job: Job): string =>
  kubectl(job, "wait", "--for=condition=Complete", "--timeout=1h", `job/${job.name}`);

function jobFails(ending: Extract<Ending, { job: Job }>, about: Group<Move>): RuleFinding {
  const { job } = ending;
  const finding = { code: "job-fails", severity: "risk", title: `Job ${job.key} will fail.`, about } as const;
  if (ending.reason === "index-failed" || ending.by === "failure-policy") {
    return {
      ...finding,
      cause: "policy",
      detail:
        ending.reason === "index-failed"
          ? "The eviction fails an index, which is not tried again."
          : "Its podFailurePolicy fails the Job when a pod is stopped this way.",
      remedy: "Let it finish with --wait-for-jobs.",
      command: waitFor(job),
    };
  }
  const spec = { backoffLimit: job.backoffLimit + about.length };
  return {
    ...finding,
    cause: "backoff-limit",
    detail: `An eviction counts as a failure, and this one goes past its backoffLimit of ${job.backoffLimit}. All its pods are then stopped, and their work is lost.`,
    remedy: "Let it finish with --wait-for-jobs, or allow it more retries.",
    command: kubectl(job, "patch", "job", job.name, "--type", "merge", "-p", JSON.stringify({ spec })),
  };
}

export function waitedFor({ state, moves, options, config: { now } }: Prediction): RuleFinding[] {
  const about = moves.filter((move) => move.waitedFor);
  if (about.length === 0) return [];
  const seconds = (ms: number): string => roughly(secondsOf(ms));
  const each = about.map(({ pod }) => {
    const { startedAt, deadlineAt } = workOf(state, pod);
    const facts = [
      ...(startedAt > 0 ? [`running for ${seconds(now - startedAt)}`] : []),
      deadlineAt === undefined ? "no deadline" : `deadline in ${seconds(deadlineAt - now)}`,
    ];
    return `${pod.key} (${facts.join(", ")})`;
  });
  return [
    {
      code: "waited-for",
      severity: "info",
      title: `The run waits up to ${roughly(workSeconds(options))} for ${count(about.length, "pod")} to finish.`,
      detail: `It moves everything else, and does not evict ${listed(each, 8)}. The estimated time leaves the wait out.`,
      remedy: "Nothing to do. If the time runs out, the run pauses and asks.",
      about,
    },
  ];
}
