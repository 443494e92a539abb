import { listed } from "@/lib/api/common";
import { isTrouble } from "@/lib/api/conditions";
import type { Trouble } from "@/lib/api/nodes";
import type { Node } from "./objects";

/** What node termination handlers and cloud providers put on a machine that is about to be taken away. */
const TERMINATION_NOTICES = [
  "aws-node-termination-handler/spot-itn",
  "aws-node-termination-handler/asg-lifecycle-termination",
  "aws-node-termination-handler/scheduled-maintenance",
  "cloud.google.com/impending-node-termination",
];

/** Kubernetes sets its own for a cordon and for each condition. */
export const isPassingTaint = (key: string): boolean =>
  key.startsWith("node.kubernetes.io/") || TERMINATION_NOTICES.includes(key);

/** The gravest thing that is wrong with a node. */
export function troubleOf({ ready, conditions, taints }: Node): Trouble | undefined {
  const since = conditions.find(({ type }) => type === "Ready")?.since;
  if (ready === "Unknown") return { kind: "unreachable", summary: "Its kubelet is silent", since };
  const notice = taints.find(({ key }) => TERMINATION_NOTICES.includes(key));
  if (notice) return { kind: "termination-notice", summary: `It has a termination notice (${notice.key})` };
  if (ready === "False") return { kind: "not-ready", summary: "It is not Ready", since };
  const problems = conditions.filter((each) => each.type !== "Ready" && isTrouble(each));
  const named = listed(problems.map(({ type, status }) => `${type}=${status}`));
  return problems[0] && { kind: "condition", summary: `It has ${named}`, since: problems[0].since };
}
