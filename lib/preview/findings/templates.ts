/** Replacements that come from another template than the pods that run. */
import { count, listed } from "@/lib/api/common";
import { say } from "@/lib/api/message";
import { ownerOf } from "@/lib/cluster/owners/list";
import { revisionOf } from "@/lib/cluster/owners/stateful-set";
import { isServing } from "@/lib/cluster/pods";
import { replacementFor } from "@/lib/cluster/replacement";
import { workloadName } from "@/lib/cluster/workloads";
import { byWorkload, interrupted } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import { kubectl, podsNamed, sentence } from "./phrases";
import type { Breaches, Rule, Wording } from "./rule";

export const templateDiffers: Rule<Prediction> = (breaches, prediction) =>
  prediction.ignoredTemplates.map(({ about, asked, fits }) => ({
    code: "template-differs",
    title: say`The template of ${workloadName(about[0].workload)} differs from its pods.`,
    detail: say`${asked.length > 0 && `It asks for ${listed(asked)}, unlike them. `}The preview goes by the pods, so an edit to the template does not count${!fits && ", and a pod made from it would fit no other node"}.`,
    remedy: "To preview a change, leave the snapshot as it was and give the changed manifest to --apply.",
    explains: breaches.of("template-differs").filter((breach) => breach.about[0] === about[0]),
    about,
  }));

export const notRolledOut: Rule<Prediction> = (breaches) =>
  breaches.of("not-rolled-out").map((breach) => {
    const { kind, key, name } = breach.controller;
    const pods = breach.about.map(({ pod }) => pod);
    const stuck = pods.find(({ node }) => node === undefined);
    const cause = stuck
      ? `A new pod finds no node: ${sentence(stuck.unschedulable ?? "its scheduler is not modelled")}`
      : "Its new pods are not created, as under a full quota, or do not start.";
    return {
      code: "not-rolled-out",
      cause: `${kind} ${key}`,
      subject: name,
      title: say`${kind} ${key} would not roll out.`,
      detail: say`${cause} It is left with ${count(pods.filter(isServing).length, "Ready pod")} of ${breach.wanted}, and the drain is previewed from there.`,
      remedy: "Correct the manifest, or suppose more nodes as well.",
      explains: [breach],
    };
  });

/** Under OnDelete, or across a partition, an eviction is also an update. */
export function newRevision(_: Breaches, { state, moves }: Prediction): Wording[] {
  const updated = interrupted(moves).flatMap((move) => {
    const from = ownerOf(move.workload).keepsNames && revisionOf(move.pod);
    const next = from && replacementFor(state, move.pod);
    const to = next && revisionOf(next);
    return from && to && from !== to ? [{ ...move, from, to }] : [];
  });
  return byWorkload(updated).map((about) => {
    const [{ pod, workload, from, to }] = about;
    return {
      code: "new-revision",
      title: say`${podsNamed(about)} will come back on another revision.`,
      detail: say`It runs ${from}, and its ${workload.kind} creates it from ${to}, so the drain also rolls out that template, with its images.`,
      remedy: "Check that the change is ready to go out, or roll the template back first.",
      command: kubectl(pod, "get", "controllerrevision", from, to, "-o", "yaml"),
      about,
    };
  });
}
