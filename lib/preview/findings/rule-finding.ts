import type { WorkloadRef } from "@/lib/api/common";
import type { Finding } from "@/lib/api/preview";
import { memo } from "@/lib/cluster/memo";
import type { Pod } from "@/lib/cluster/objects";
import { draw } from "@/lib/scheduler/draw";
import { distinct, groups, type Group } from "@/lib/api/group";
import type { Code } from "./codes";

/** A finding as its rule states it. */
export interface RuleFinding extends Pick<Finding, "severity" | "title" | "remedy" | "command" | "option"> {
  code: Code;
  /** Tells findings of one code and workload apart. It holds no number and no pod's name, so that the id lasts. */
  cause?: string;
  detail: string;
  /** What a headline calls it, if not by its workload. */
  subject?: string;
  about: readonly { pod: Pod; workload: WorkloadRef }[];
}

export const severityRank = (severity: Finding["severity"]): number => ["info", "risk", "blocker"].indexOf(severity);

export const workloadsOf = ({ about }: Pick<RuleFinding, "about">): WorkloadRef[] =>
  groups(about, ({ workload }) => workload.uid).map(([{ workload }]) => workload);

/** These are about a node or a right, and the same whichever pods they touch. */
const NOT_ABOUT_WORKLOADS: readonly Code[] = ["cordon-refused", "dead-node", "cannot-list"];

export const idOf = memo((finding: RuleFinding): string => {
  const workloads = NOT_ABOUT_WORKLOADS.includes(finding.code) ? [] : workloadsOf(finding);
  const names = distinct(workloads.map(({ kind, namespace, name }) => `${kind} ${namespace}/${name}`)).sort();
  const identity = JSON.stringify([finding.severity, finding.cause, names]);
  return `${finding.code}-${[0, 1].map((seed) => draw(seed, identity).toString(36).padStart(7, "0")).join("")}`;
});

/** One group for each workload and cause. */
export const byWorkload = <T extends { workload: WorkloadRef }>(
  items: Iterable<T>,
  causeOf: (item: T) => string = () => "",
): Group<T>[] => groups(items, (item) => `${item.workload.uid} ${causeOf(item)}`);
