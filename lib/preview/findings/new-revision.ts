import { revisionOf } from "@/lib/cluster/owners/stateful-set";
import { replacementFor } from "@/lib/cluster/replacement";
import { interrupted } from "../outcomes/moves";
import type { Prediction } from "../prediction";
import { kubectl, podsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

/** Under OnDelete, or across a partition, an eviction is also an update. */
export function newRevision({ state, moves }: Prediction): RuleFinding[] {
  const updated = interrupted(moves).flatMap((move) => {
    const from = move.workload.kind === "StatefulSet" ? revisionOf(move.pod) : undefined;
    const next = from && replacementFor(state, move.pod);
    const to = next && revisionOf(next);
    return from && to && from !== to ? [{ ...move, from, to }] : [];
  });
  return byWorkload(updated).map((about) => {
    const [{ pod, from, to }] = about;
    return {
      code: "new-revision",
      severity: "info",
      title: `${podsNamed(about)} will come back on another revision.`,
      detail: `It runs ${from}, and its StatefulSet creates it from ${to}, so the drain also rolls out that template, with its images.`,
      remedy: "Check that the change is ready to go out, or roll the template back first.",
      command: kubectl(pod, "get", "controllerrevision", from, to, "-o", "yaml"),
      about,
    };
  });
}
