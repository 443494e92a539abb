import { shellLine } from "@/lib/api/command";
import { count, listed, type WorkloadRef } from "@/lib/api/common";
import { distinct, type Group } from "@/lib/api/group";
import { say, type Message, type OptionPart } from "@/lib/api/message";
import type { Budget, Meta } from "@/lib/cluster/objects";
import { ownerOf } from "@/lib/cluster/owners/list";
import { workloadName } from "@/lib/cluster/workloads";
import type { Impact } from "../outcomes/impacts";
import { byWorkload, type Subject } from "../outcomes/moves";
import { goesDown, secondsOf } from "../outcomes/readiness";

/** People know a pod by its name only where that name lasts. */
export const hasLastingName = (workload: WorkloadRef): boolean =>
  ownerOf(workload).keepsNames ?? workload.kind === "Pod";

/** "shop/db-0", or "2 pods of shop/web". */
export function podsNamed(about: Readonly<Group<Subject>>): Message {
  const [{ pod, workload }] = about;
  const pods = new Set(about.map(({ pod }) => pod.uid)).size;
  return hasLastingName(workload) && pods === 1
    ? [{ pod: pod.key }]
    : say`${count(pods, "pod")} of ${workloadName(workload)}`;
}

export const workloadsNamed = (about: readonly Subject[], most?: number): string =>
  listed(
    byWorkload(about).map(([{ workload }]) => workloadName(workload)),
    most,
  );

export function nodesNamed(names: readonly (string | undefined)[]): Message {
  const nodes = distinct(names.flatMap((name) => name ?? [])).sort();
  return nodes.length === 1 ? [{ node: nodes.join() }] : say`${listed(nodes)}`;
}

export const withOption = (option: OptionPart["option"], value?: string): OptionPart => ({
  option,
  value,
  change: "add",
});
export const withoutOption = (option: OptionPart["option"]): OptionPart => ({ option, change: "drop" });

/** The word that agrees with the number of things. */
export const agreeing = (things: readonly unknown[], one: string, many: string): string =>
  things.length === 1 ? one : many;

export const roughDuration = (ms: number): Message => say`about ${{ seconds: secondsOf(ms) }}`;

/** Someone else's words, ended as a sentence. */
export const sentence = (text: string): string => text.trim().replace(/(?<![.!?])$/, ".");

export const kubectl = ({ namespace }: Pick<Meta, "namespace">, ...words: string[]): string =>
  shellLine("kubectl", ...(namespace ? ["-n", namespace] : []), ...words);

export const patching = (object: Meta, resource: string, spec: object): string =>
  kubectl(object, "patch", resource, object.name, "--type", "merge", "-p", JSON.stringify({ spec }));

export const ruleOf = ({ minAvailable, maxUnavailable }: Budget): string =>
  maxUnavailable !== undefined
    ? `maxUnavailable ${maxUnavailable}`
    : minAvailable === undefined
      ? "neither minAvailable nor maxUnavailable"
      : `minAvailable ${minAvailable}`;

/** What the drain costs a workload, as one sentence. */
export function costTo(impact: Impact): Message {
  const { workload, now, after, whileAway, outageMs } = impact;
  const name = workloadName(workload);
  if (now === 0) return say`${name} has no Ready replica as it is.`;
  if (after === 0) return say`${name} is left with no Ready replica.`;
  if (whileAway === 0) return say`${name} is down for all of the maintenance, plus ${roughDuration(outageMs)}.`;
  const outage = goesDown(impact) && say`is down for ${roughDuration(outageMs)} and `;
  if (after < now) return say`${name} ${outage}ends with ${after} of its ${now} Ready replicas.`;
  if (whileAway < now)
    return say`${name} ${outage}runs on ${whileAway} of its ${now} Ready replicas during the maintenance.`;
  return say`${name} ${outage}ends with as many Ready replicas as now.`;
}

/** A cause, and then what it costs the workload. */
export const atCostTo = (impact: Impact | undefined, cause: Message): Message =>
  impact ? say`${cause} ${costTo(impact)}` : cause;
