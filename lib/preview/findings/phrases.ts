import { shellLine } from "@/lib/api/command";
import { count, listed, type WorkloadRef } from "@/lib/api/common";
import { roughly } from "@/lib/api/markdown";
import type { Meta, Pod } from "@/lib/cluster/objects";
import { ownerOf } from "@/lib/cluster/owners/list";
import { workloadName } from "@/lib/cluster/workloads";
import type { Group } from "@/lib/api/group";
import type { Impact } from "../outcomes/impacts";
import { goesDown, secondsOf } from "../outcomes/readiness";
import { workloadsOf } from "./rule-finding";

type Subjects = Readonly<Group<{ pod: Pod; workload: WorkloadRef }>>;

/** People know a pod by its name only where that name lasts. */
export const hasLastingName = (workload: WorkloadRef): boolean =>
  ownerOf(workload).keepsNames ?? workload.kind === "Pod";

/** "shop/db-0", or "2 pods of shop/web". */
export const podsNamed = ([{ pod, workload }, ...others]: Subjects): string =>
  hasLastingName(workload) && others.length === 0
    ? pod.key
    : `${count(others.length + 1, "pod")} of ${workloadName(workload)}`;

export const workloadsNamed = (about: readonly Subjects[number][], most?: number): string =>
  listed(workloadsOf({ about }).map(workloadName), most);

/** The word that agrees with the number of things. */
export const agreeing = (things: readonly unknown[], one: string, many: string): string =>
  things.length === 1 ? one : many;

export const roughDuration = (ms: number): string => `about ${roughly(secondsOf(ms))}`;

/** Someone else's words, ended as a sentence. */
export const sentence = (text: string): string => text.trim().replace(/(?<![.!?])$/, ".");

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const kubectl = ({ namespace }: Pick<Meta, "namespace">, ...words: string[]): string =>
  shellLine("kubectl", ...(namespace ? ["-n", namespace] : []), ...words);

/** What the drain costs a workload, as one sentence. */
export function costTo(impact: Impact): string {
  const { workload, now, after, whileAway, outageMs } = impact;
  const name = workloadName(workload);
  if (now === 0) return `${name} has no Ready replica as it is.`;
  if (after === 0) return `${name} is left with no Ready replica.`;
  if (whileAway === 0) return `${name} is down for all of the maintenance, plus ${roughDuration(outageMs)}.`;
  const outage = goesDown(impact) ? `is down for ${roughDuration(outageMs)} and ` : "";
  if (after < now) return `${name} ${outage}ends with ${after} of its ${now} Ready replicas.`;
  if (whileAway < now)
    return `${name} ${outage}runs on ${whileAway} of its ${now} Ready replicas during the maintenance.`;
  return `${name} ${outage}ends with as many Ready replicas as now.`;
}
