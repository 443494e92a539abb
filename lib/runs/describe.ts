import { count, listed } from "@/lib/api/common";
import { describeJob } from "@/lib/api/jobs";
import { OUT_OF_SERVICE } from "@/lib/api/marks";
import { stillThere } from "@/lib/api/record";
import type { NodeAction, NodePhase, WayOut } from "@/lib/api/runs";
import type { Step } from "@/lib/api/steps";
import { workloadName } from "@/lib/cluster/workloads";
import type { RunEvent, RunEventOf } from "@/lib/drain/events";
import { remainingOn, type Run } from "@/lib/drain/run";
import { describeHealth } from "./describe-health";

const PHASES: Record<NodePhase, string> = {
  waiting: "is waiting",
  draining: "is draining",
  maintenance: "is ready for maintenance",
  returning: "is returning",
  verifying: "is being verified",
  soaking: "is back in service, and being watched",
  done: "is done",
  failed: "failed",
  skipped: "was skipped",
};

const NODE_ACTIONS: Record<NodeAction, string> = {
  done: "end the maintenance of",
  fail: "fail the maintenance of",
  retry: "retry",
  skip: "skip",
  waive: "waive",
};

const WAYS_OUT: Record<WayOut, (pod: string) => string> = {
  skip: (pod) => `leave ${pod} on its node`,
  evict: (pod) => `evict ${pod}`,
  delete: (pod) => `delete ${pod} past its budget`,
  "force-delete": (pod) => `force-delete ${pod}`,
};

function describeStep(step: Step): string {
  switch (step.action) {
    case "patch-node":
      if (step.marks?.[OUT_OF_SERVICE]) return `mark ${step.node} out of service`;
      if (step.note?.run) return `cordon and claim ${step.node}`;
      return `${step.unschedulable ? "release" : "uncordon"} ${step.node}`;
    case "evict":
    case "delete":
      return `${step.action} ${step.pod.key}`;
    case "surge":
      return `restart ${step.deployment.key}, to start a replacement first`;
    case "restore":
      return `undo the restart of ${step.deployment.key}`;
    case "create-job":
      return `create Job ${step.job.namespace}/${step.job.name} on ${step.node}`;
    case "delete-job":
      return `remove Job ${step.job.namespace}/${step.job.name}`;
    case "confirm-empty":
      return `confirm that ${step.node} is empty`;
  }
}

function describeAnswer({ step, result }: RunEventOf<"answered">): string {
  if (result.outcome === "done") return `Accepted: ${describeStep(step)}.`;
  if (result.outcome === "gone") return `Gone already, so no need to ${describeStep(step)}.`;
  return `${result.cause === "uncertain" ? "No clear answer to" : "Refused to"} ${describeStep(step)}: ${result.message}`;
}

function describePhase({ node: name, phase, message }: RunEventOf<"node-phase">, run: Run): string {
  const node = run.nodes.get(name);
  const remaining = node && phase === "maintenance" ? remainingOn(run, node) : [];
  const state =
    remaining.length > 0 ? `is due for maintenance, but is not empty: ${stillThere(remaining)}` : PHASES[phase];
  return `${name} ${state}.${message ? ` ${message}` : ""}`;
}

function describePod(event: Exclude<Extract<RunEvent, { pod: unknown }>, { type: "pod-arrived" }>, run: Run): string {
  const progress = run.pods.get(event.pod);
  const pod = progress?.key ?? event.pod;
  const next = `${progress?.replacement?.name ?? "The new pod"}, replacing ${pod},`;
  switch (event.type) {
    case "pod-waiting":
      return event.wait ? `${pod}: ${event.wait.message}` : `${pod} is no longer held up.`;
    case "pod-terminating":
      return `${pod} is terminating.`;
    case "pod-gone":
      return `${pod} ${event.finished ? "has finished" : "is gone"}.`;
    case "pod-not-awaited":
      return `${pod} is no longer waited for.`;
    case "pod-not-replaced":
      return `${pod} is not replaced: its Job has ended.`;
    case "way-out":
      return `${event.by} chose to ${WAYS_OUT[event.wayOut](pod)}.`;
    case "way-out-withdrawn":
      return `${event.by} withdrew the choice to ${WAYS_OUT[event.wayOut](pod)}.`;
    case "surge-abandoned":
      return `${pod}: ${event.message}`;
    case "volumes-detached":
      return `The volumes of ${pod} have detached.`;
    case "replacement-created":
      return `${next} was created.`;
    case "replacement-scheduled":
      return `${next} ${progress?.replacement?.returned ? "came back to" : "landed on"} ${event.node}.`;
    case "replacement-ready":
      return `${next} is Ready.`;
    case "replacement-lost":
      return `The replacement of ${pod} went away before it was Ready.`;
  }
}

/** An event in words, for a run that has taken it in already. */
export function describe(event: RunEvent, run: Run): string {
  switch (event.type) {
    case "created":
      return `${event.plan.by} asked to ${event.plan.options.roll ? "roll" : "drain"} ${listed([...run.nodes.keys()])}.`;
    case "started":
      return "Running.";
    case "queued":
    case "ending":
    case "ended":
    case "cluster-lost":
    case "notification-failed":
      return event.message;
    case "cluster-back":
      return "The cluster is in sight again.";
    case "paused":
      return event.by ? event.message : `Paused. ${event.message}`;
    case "resumed":
      return `Resumed by ${event.by}.`;
    case "interrupted":
      return "Picked up after an interruption.";
    case "reviewed":
      return `Previewed ${listed(event.batches.flat())} again, and found no new risk.`;
    case "requested":
      return `Asking to ${describeStep(event.step)}.`;
    case "answered":
      return describeAnswer(event);
    case "node-cordoned":
      return `${event.node} is ${event.wasCordoned ? "claimed, and was cordoned already" : "cordoned"}.`;
    case "node-uncordoned":
      return `Someone else uncordoned ${event.node}.`;
    case "node-out-of-service":
      return `${event.node} is marked out of service, so Kubernetes removes its pods and detaches their volumes.`;
    case "node-released":
      return `${event.node} is released, and ${event.cordoned ? "stays cordoned" : "not cordoned"}.`;
    case "nodes-added":
      return event.nodes.length > 0
        ? `Added ${listed(event.nodes.map(({ name }) => name))}, which the roll's filter now chooses.`
        : "Chose the nodes again, and found no new one.";
    case "node-left-out":
      return `${event.node} is ${event.isStillDue ? "still to do" : "skipped"}: ${event.cause}.`;
    case "node-phase":
      return describePhase(event, run);
    case "maintenance-attended":
      return `${event.by} runs the command for ${event.node}.`;
    case "maintenance-unattended":
      return `The maintenance of ${event.node} is unattended: the client of ${event.by} that ran --exec is gone.`;
    case "node-action":
      if (event.byResuming) return `${event.node} is retried, since ${event.by} resumes the run.`;
      return `${event.by} chose to ${NODE_ACTIONS[event.action]}${event.gates ? ` ${listed(event.gates)} for` : ""} ${event.node}.`;
    case "node-registered":
    case "pools-recorded":
    case "node-recorded":
    case "node-gates":
    case "node-away":
    case "node-replaced":
    case "status-recorded":
    case "exec-ended":
      return describeHealth(event);
    case "job-changed": {
      const job = run.nodes.get(event.node)?.job;
      return `${event.node}: ${job ? describeJob(job) : `Its Job is ${event.status}.`}`;
    }
    case "drain-restarted":
      return `${event.node} is previewed and drained again. ${event.message}`;
    case "node-empty":
      return `The planned pods have left ${event.node}.`;
    case "pods-planned":
      return `${count(event.pods.length, "pod")} to take from ${event.node}.`;
    case "pod-arrived":
      return `${event.pod.key} is on ${event.pod.node}, and is not in the plan.`;
    case "workload-tracked":
      return `${workloadName(event.workload)} has ${event.ready} Ready.`;
    case "workload-ready": {
      const workload = run.workloads.get(event.workload)?.workload;
      return `${workload ? workloadName(workload) : event.workload} now has ${event.ready} Ready.`;
    }
    case "workloads-recovered":
      return "No workload is short of replicas.";
    default:
      return describePod(event, run);
  }
}
