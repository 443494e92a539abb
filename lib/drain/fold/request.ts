import type { Step } from "@/lib/api/steps";
import type { RunEventOf } from "../events";
import { subjectOf, type Attempt, type Run } from "../run";
import { noteJobAnswer, noteJobRequest } from "./job";
import { markEvicted, markGone } from "./pod";

export function applyRequest(run: Run, { step, basis, replaces, at }: RunEventOf<"requested"> & { at: number }): void {
  const subject = subjectOf(step);
  run.attempts.set(subject, { step, basis, refusals: run.attempts.get(subject)?.refusals ?? 0 });
  if ("node" in step) {
    const node = run.nodes.get(step.node);
    if (node) noteJobRequest(node, step, at);
    if (node && replaces?.note) node.earlierNote = replaces.note;
    return;
  }
  const pod = run.pods.get(step.pod.uid);
  if (!pod) return;
  if (step.action === "evict" || step.action === "delete") pod.maybeEvicted = true;
  if (step.action === "surge") {
    pod.surge ??= { deployment: step.deployment, restartedAt: step.restartedAt, previous: replaces?.restartedAt, at };
    run.surging.add(pod);
  }
}

export function applyAnswer(run: Run, step: Step, answer: NonNullable<Attempt["answer"]>): void {
  const attempt = run.attempts.get(subjectOf(step));
  if (!attempt) return;
  attempt.answer = answer;
  attempt.refusals = answer.outcome === "refused" ? attempt.refusals + 1 : 0;
  const node = "node" in step && run.nodes.get(step.node);
  if (node && step.action === "confirm-empty") node.confirmedEmpty = answer.outcome !== "refused";
  if (node) noteJobAnswer(node, step, answer);
  if (step.action !== "evict" && step.action !== "delete") return;
  const pod = run.pods.get(step.pod.uid);
  if (!pod) return;
  if (answer.outcome === "gone") markGone(run, pod, answer.at);
  else if (answer.outcome === "done") markEvicted(pod, answer.at);
  else {
    // Budgets are not consulted for a terminating pod, so their refusal proves that no earlier request took it.
    if (answer.cause === "uncertain" || answer.cause === "budget") pod.inDoubt = answer.cause === "uncertain";
    pod.maybeEvicted = pod.inDoubt ?? false;
  }
}
