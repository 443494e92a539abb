import { listed } from "@/lib/api/common";
import type { Pod } from "@/lib/cluster/objects";
import { formatAmount } from "@/lib/cluster/quantity";
import type { QuotaRefusal } from "@/lib/cluster/quotas";
import { phrases } from "@/lib/scheduler/rejection";
import type { Obstacle } from "@/lib/simulation/trace";
import { kubectl, sentence } from "./phrases";
import type { RuleFinding } from "./rule-finding";

type Description = Pick<RuleFinding, "detail" | "remedy" | "command">;

const SAYS = {
  "dry-run": "The API server refuses a dry run of the new pod",
  controller: "Its controller reports that it cannot create pods",
  rules: "Admission will refuse the new pod",
};

/** Why a controller cannot create a pod's replacement. */
export function describeObstacle(obstacle: Obstacle, pod: Pod): Description {
  switch (obstacle.reason) {
    case "quota":
      return describeQuota(obstacle);
    case "ordered-set":
      return {
        detail: `An OrderedReady StatefulSet recreates a member only when all lower ones are Ready, and ${obstacle.waitsFor} will not be.`,
        remedy: `Get ${obstacle.waitsFor} to Ready first.`,
        command: kubectl(pod, "describe", "pod", obstacle.waitsFor.slice(pod.namespace.length + 1)),
      };
    case "webhook-down":
      return {
        detail: `Webhook ${obstacle.webhook.name} must admit the new pod, fails closed, and will have no backend.`,
        remedy: "Run a backend of the webhook on another node first.",
      };
    case "admission":
      return {
        detail: `${SAYS[obstacle.source]}: ${sentence(obstacle.message)}`,
        remedy:
          "Change its template, or the rule that refuses it, before the drain. Running pods are not checked again.",
      };
    case "name-taken":
      return {
        detail: "Its controller waits until the old pod is gone, and that stays Terminating.",
        remedy: "Once it has certainly stopped, delete it by force.",
        command: kubectl(pod, "delete", "pod", pod.name, "--force"),
      };
    case "priority-class-missing":
      return {
        detail: `Its PriorityClass ${obstacle.name} no longer exists, so a new pod is refused.`,
        remedy: "Create the class again, or take it out of the template.",
      };
    case "kubelet":
      return {
        detail: `Its template names node ${obstacle.node}, which ${obstacle.rejection ? `turns it away: ${listed(phrases(obstacle.rejection))}` : "does not exist"}.`,
        remedy: "Take nodeName out of the template.",
      };
  }
}

function describeQuota({ quota, resource, needed, used, hard, unstated }: QuotaRefusal): Description {
  if (unstated) {
    return {
      detail: `Quota ${quota.name} covers ${resource}, which one of its containers does not state.`,
      remedy: `State ${resource} in the template, or give the namespace a LimitRange with a default.`,
    };
  }
  const amount = (units: number): string => formatAmount(resource, units);
  const spec = { hard: { [resource]: amount(used + needed) } };
  return {
    detail: `Quota ${quota.name} allows ${amount(hard) === amount(used + needed) ? "just under " : ""}${amount(hard)} of ${resource}; ${amount(used)} is in use without it, and it needs ${amount(needed)}.`,
    remedy: `Raise the quota to at least ${amount(used + needed)}.`,
    command: kubectl(quota, "patch", "resourcequota", quota.name, "--type", "merge", "-p", JSON.stringify({ spec })),
  };
}
