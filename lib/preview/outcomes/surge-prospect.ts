import type { WorkloadImpact } from "@/lib/api/preview";
import { surgeFor } from "@/lib/drain/surge/surge";
import { standingRefusal, type Question } from "../scenario";
import type { Move } from "./moves";

export type Prospect = Pick<WorkloadImpact, "surge" | "whyNoSurge">;

/** Whether starting the replacement first saves a workload's only Ready replica, or would. */
export function surgeProspect(question: Question, move: Move): Prospect {
  if (move.surged) return { surge: "used" };
  const whyNoSurge = whyNoSurgeFor(question, move);
  return whyNoSurge ? { surge: "impossible", whyNoSurge } : { surge: "possible" };
}

function whyNoSurgeFor(question: Question, { pod, fate }: Move): string | undefined {
  const surge = surgeFor(question.state, pod, new Set(question.nodes));
  if ("whyNot" in surge) return surge.whyNot;
  if (question.config.surgeDenials?.has(pod.namespace)) return "Sluice may not patch its Deployment";
  if (standingRefusal(question, pod.uid)) return "the API server refuses its eviction";
  if (fate.outcome === "blocked" && fate.why.reason !== "budget") return "it could not leave its node even so";
  const lacksRoom = fate.outcome === "pending" || question.options.surge;
  return lacksRoom ? "there is no place for a second pod once the others have moved" : undefined;
}
