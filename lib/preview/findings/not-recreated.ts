import { listed } from "@/lib/api/common";
import { say, type Message } from "@/lib/api/message";
import type { Pod } from "@/lib/cluster/objects";
import { formatAmount } from "@/lib/cluster/quantity";
import type { QuotaRefusal } from "@/lib/cluster/quotas";
import { phrases } from "@/lib/scheduler/rejection";
import type { WhyNotCreated } from "@/lib/simulation/trace";
import { kubectl, patching, sentence } from "./phrases";
import type { Wording } from "./rule";

type Description = Pick<Wording, "command" | "isUntried"> & { detail: Message; remedy: Message };

const SAYS = {
  "dry-run": "The API server refuses a dry run of the new pod",
  controller: "Its controller reports that it cannot create pods",
  rules: "Admission will refuse the new pod",
};

/** Why a controller cannot create a pod's replacement. */
export function describeNotCreated(why: WhyNotCreated, pod: Pod): Description {
  switch (why.reason) {
    case "quota":
      return describeQuota(why);
    case "ordered-set":
      return {
        detail: say`An OrderedReady StatefulSet recreates a member only when all lower ones are Ready, and ${why.waitsFor} will not be.`,
        remedy: say`Get ${why.waitsFor} to Ready first.`,
        command: kubectl(pod, "describe", "pod", why.waitsFor.slice(pod.namespace.length + 1)),
      };
    case "webhook-down":
      return {
        detail: say`Webhook ${why.webhook.name} must admit the new pod, fails closed, and will have no backend.`,
        remedy: say`Run a backend of the webhook on another node first.`,
      };
    case "admission":
      return {
        detail: say`${SAYS[why.source]}: ${sentence(why.message)}`,
        remedy: say`Change its template, or the rule that refuses it, before the drain. Running pods are not checked again.`,
      };
    case "name-taken":
      return {
        detail: say`Its controller waits until the old pod is gone, and that stays Terminating.`,
        remedy: say`Once it has certainly stopped, delete it by force.`,
        command: kubectl(pod, "delete", "pod", pod.name, "--force"),
      };
    case "priority-class-missing":
      return {
        detail: say`Its PriorityClass ${why.name} no longer exists, so a new pod is refused.`,
        remedy: say`Create the class again, or take it out of the template.`,
      };
    case "kubelet":
      return {
        detail: say`Its template names node ${why.node}, which ${why.rejection ? `turns it away: ${listed(phrases(why.rejection))}` : "does not exist"}.`,
        remedy: say`Take nodeName out of the template.`,
      };
  }
}

function describeQuota({ quota, resource, needed, used, hard, unstated }: QuotaRefusal): Description {
  if (unstated) {
    return {
      detail: say`Quota ${quota.name} covers ${resource}, which one of its containers does not state.`,
      remedy: say`State ${resource} in the template, or give the namespace a LimitRange with a default. More nodes would not help.`,
    };
  }
  const amount = (units: number): string => formatAmount(resource, units);
  return {
    detail: say`Quota ${quota.name} allows ${amount(hard) === amount(used + needed) ? "just under " : ""}${amount(hard)} of ${resource}; ${amount(used)} is in use without it, and it needs ${amount(needed)}.`,
    remedy: say`Raise the quota to at least ${amount(used + needed)}. More nodes would not help.`,
    command: patching(quota, "resourcequota", { hard: { [resource]: amount(used + needed) } }),
    isUntried: true,
  };
}
