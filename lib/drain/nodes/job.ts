/** A node's maintenance Job is made only while the node is cordoned and empty, once, and is cleaned up afterwards. */
import { listed } from "@/lib/api/common";
import { describeJob, hasDoneItsWork, jobCommand } from "@/lib/api/jobs";
import type { Step } from "@/lib/api/steps";
import { isMaintenancePod, servesRoll } from "@/lib/cluster/own-jobs";
import { isFinished, podsOn } from "@/lib/cluster/pods";
import type { RunEvent } from "../events";
import { isFinal, maySend, refusalOf, type PolicyInput } from "../policy-input";
import { attemptAt, isOver, isUnfit, type JobProgress, type NodeProgress, type Run } from "../run";
import { liveNode } from "./claims";
import { landedOn, stayingOn } from "./command";
import { failRollNode } from "./cordons";

/** A deleted Job's Events show that it existed, and the API server keeps them for an hour. */
const LONGEST_DOUBT_MS = 30 * 60_000;
/** After these, the Job's time to live cleans it up. */
const MOST_DELETIONS = 3;

/** A preview only supposes the maintenance, so it makes no Job. */
export const jobTemplateOf = (run: Run): string | undefined => run.forecast && run.plan.options.jobFrom;

/** The same after a crash, so that the API server refuses a second one. It has to fit a label's 63 characters. */
function jobName(run: Run, node: NodeProgress, template: string): string {
  const words = `${template.slice(0, 20)}-${node.name}`.replace(/[^a-z0-9]+/g, "-").slice(0, 40);
  const place = [...run.nodes.keys()].indexOf(node.name) + 1;
  return [words.replace(/-$/, ""), run.plan.id, place, node.jobs.length + 1].join("-");
}

/** Until the Job is known to exist. */
export function createJob(input: PolicyInput, node: NodeProgress, from: string): RunEvent[] {
  const { state, run, now } = input;
  const { job } = node;
  const attempt = attemptAt(run, "create-job", node.name);
  const refusal = refusalOf(attempt);
  const live = liveNode(input, node);
  if (!live || !node.held || job?.seen || (job && !refusal)) return [];
  if (job && (live.bootId !== node.bootId || now - job.statusAt > LONGEST_DOUBT_MS))
    return [{ type: "job-changed", node: node.name, status: "lost", seen: false, ran: false }];
  if (refusal && isFinal(refusal)) return failRollNode(node.name, `Its Job could not be created: ${refusal.message}`);

  const pods = podsOn(state, node.name).filter((pod) => !isFinished(pod));
  if (pods.some(isMaintenancePod) || !maySend(input, attempt)) return [];
  const landed = landedOn(state, run, node).filter((pod) => !servesRoll(pod));
  if (landed.length > 0)
    return [
      { type: "drain-restarted", node: node.name, message: `${listed(landed.map(({ key }) => key))} landed on it.` },
    ];
  const [namespace = "", template = ""] = from.split("/");
  const step: Step = {
    action: "create-job",
    node: node.name,
    from,
    job: { namespace, name: job?.name ?? jobName(run, node, template) },
    run: run.plan.id,
    bootId: live.bootId,
    staying: [...stayingOn(node), ...pods.filter(servesRoll).map(({ uid }) => uid)],
    repeat: job !== undefined,
  };
  return [{ type: "requested", step }];
}

export function failOnJob(node: NodeProgress, job: JobProgress): RunEvent[] {
  const command = jobCommand(job);
  const more = command ? `Its log: "${command}".` : "It may have run, so only a retry of the node makes another.";
  return failRollNode(node.name, `${describeJob(job)} ${more}`);
}

/** Logs stay while the node is in doubt. A Job that has not started must not do so on a node that is back in service. */
function isNeedless(run: Run, node: NodeProgress, job: JobProgress): boolean {
  if (job.removed || job.status === "running" || job.status === "lost") return false;
  if (job.status !== "pending")
    return node.phase === "done" || (run.ending !== undefined && hasDoneItsWork(job) && !isUnfit(node));
  const isGivenUp = isOver(node) || !["waiting", "draining", "maintenance"].includes(node.phase);
  return job !== node.job || isGivenUp || run.ending !== undefined;
}

export function removeJobs(input: PolicyInput): RunEvent[] {
  const { run } = input;
  if (!run.plan.options.jobFrom) return [];
  return [...run.nodes.values()].flatMap((node): RunEvent[] => {
    const job = node.jobs.find((each) => isNeedless(run, node, each));
    const [creation, attempt] = [attemptAt(run, "create-job", node.name), attemptAt(run, "delete-job", node.name)];
    if (!job || (creation && !creation.answer) || (attempt?.refusals ?? 0) >= MOST_DELETIONS) return [];
    const step = { action: "delete-job", node: node.name, job: { namespace: job.namespace, name: job.name } } as const;
    return maySend(input, attempt) ? [{ type: "requested", step }] : [];
  });
}
