import type { Pod } from "@/lib/cluster/objects";
import { webhooksServedBy } from "@/lib/cluster/webhooks";
import type { PolicyInput } from "../policy-input";
import { isAwaited, isLeftAlone, isWaitedFor, type PodProgress } from "../run";
import { setbackOf } from "./recovery";

const SYSTEM_CRITICAL = 2_000_000_000;

/** Pods of a later turn leave after those of an earlier one. */
export interface Turn {
  rank: number;
  because: string;
}

const FIRST: Turn = { rank: 0, because: "" };

export function turnOf({ state, run }: PolicyInput, pod: Pod): Turn {
  if (pod.key === run.plan.ownPod) return { rank: 2, because: "it is Sluice itself" };
  if (run.plan.options.pace === "fast") return FIRST;
  if (webhooksServedBy(state, pod).length > 0) return { rank: 1, because: "it serves an admission webhook" };
  if (pod.labels["k8s-app"] === "kube-dns") return { rank: 1, because: "it serves DNS" };
  return pod.spec.priority >= SYSTEM_CRITICAL ? { rank: 1, because: "it is system-critical" } : FIRST;
}

/** Whether a pod may still need DNS, webhooks and system services to be recreated. One that is stuck holds nobody up. */
export function isOnItsWay(input: PolicyInput, pod: PodProgress): boolean {
  if (isLeftAlone(pod) || isWaitedFor(pod) || pod.wait?.stuck || pod.replacement?.node) return false;
  if (pod.evictedAt === undefined) return isAwaited(pod);
  return pod.replaceable && !setbackOf(input, pod);
}
