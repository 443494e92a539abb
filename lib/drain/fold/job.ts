import type { Step } from "@/lib/api/steps";
import type { RunEventOf } from "../events";
import type { Attempt, NodeProgress } from "../run";

/** From its request on, a Job may exist. A reboot counts from then. */
export function noteJobRequest(node: NodeProgress, step: Step, at: number): void {
  if (step.action !== "create-job" || node.job) return;
  node.job = { ...step.job, status: "pending", statusAt: at, seen: false, ran: false };
  node.jobs.push(node.job);
  Object.assign(node, { bootId: step.bootId, lastStatus: undefined, awayAt: undefined });
}

export function noteJobAnswer(node: NodeProgress, step: Step, answer: NonNullable<Attempt["answer"]>): void {
  if (step.action === "delete-job" && answer.outcome !== "refused") {
    const job = node.jobs.find(({ name }) => name === step.job.name);
    if (job) Object.assign(job, { removed: true }, job.status === "pending" && { status: "lost", cause: undefined });
  }
  // A clear refusal of the first request proves that there is none.
  const isRefused = answer.outcome === "refused" && answer.cause !== "uncertain";
  if (step.action === "create-job" && !step.repeat && isRefused && node.job) {
    node.jobs.pop();
    node.job = undefined;
  }
}

export function noteJobChange({ job }: NodeProgress, event: RunEventOf<"job-changed"> & { at: number }): void {
  const { status, cause, seen, ran, at } = event;
  if (job) Object.assign(job, { statusAt: status === job.status ? job.statusAt : at, status, cause, seen, ran });
}
