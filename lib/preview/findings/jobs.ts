import type { Job } from "@/lib/cluster/objects";
import { ownerOf } from "@/lib/cluster/owners/list";
import { workloadController, workloadName } from "@/lib/cluster/workloads";
import type { Ending } from "@/lib/simulation/trace";
import type { Group } from "../group";
import { interrupted, type Move } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";
import { kubectl, podsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

/** A Job's pod starts over, and its eviction counts as a failure of the Job. */
export const jobs = ({ state, moves }: Simulation): RuleFinding[] =>
  byWorkload(interrupted(moves).filter(({ workload }) => ownerOf(workload).runsToCompletion)).flatMap(
    (about): RuleFinding[] => {
      const [{ workload }] = about;
      const endings = about.flatMap(({ fate }) => (fate.outcome === "gone" && fate.why ? [fate.why] : []));
      const failure = endings.find((ending) => "job" in ending);
      if (failure) return [jobFails(failure, about)];
      const [first, ...others] = about.filter(({ pod }) => pod.phase !== "Pending");
      if (!first) return [];
      const job = workloadController(state, workload);
      return [
        {
          code: "job-interrupted",
          severity: "risk",
          title: `Job ${workloadName(workload)} loses unfinished work.`,
          detail: `The drain stops ${podsNamed([first, ...others])} before the end, and ${endings.length > 0 ? "the Job starts no other" : "a replacement starts over"}.`,
          remedy: "Wait for the Job to finish, or accept that.",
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
      remedy: "Wait for the Job to finish.",
      command: waitFor(job),
    };
  }
  const spec = { backoffLimit: job.backoffLimit + about.length };
  return {
    ...finding,
    cause: "backoff-limit",
    detail: `An eviction counts as a failure, and this one goes past its backoffLimit of ${job.backoffLimit}. All its pods are then stopped, and their work is lost.`,
    remedy: "Wait for the Job to finish, or allow it more retries.",
    command: kubectl(job, "patch", "job", job.name, "--type", "merge", "-p", JSON.stringify({ spec })),
  };
}
