import { listed } from "@/lib/api/common";
import { distinct, groups } from "@/lib/api/group";
import { say } from "@/lib/api/message";
import { subjectsOf, type Breach } from "../invariants/breach";
import type { Prediction } from "../outcomes/prediction";
import { workloadsNamed } from "./phrases";
import type { Breaches, Wording } from "./rule";

const nameOf = (breach: Breach): string | undefined =>
  breach.kind === "volume-deleted"
    ? breach.volume.name
    : breach.kind === "left-behind"
      ? breach.directory.path
      : undefined;

/** Every breach that was let pass, with its reason. */
export function excuses(_: Breaches, { excused }: Prediction): Wording[] {
  return groups(excused, ({ breach, reason }) => (nameOf(breach) ? "data" : reason)).map((group) => {
    const [{ breach, reason }] = group;
    const about = group.flatMap(({ breach }) => subjectsOf(breach));
    if (!nameOf(breach)) {
      const title = say`What happens to ${workloadsNamed(about)} does no harm.`;
      return { code: "no-harm", cause: reason, title, detail: say`${reason}`, remedy: "Nothing to do.", about };
    }
    const reasons = groups(group, ({ reason }) => reason).map(
      (alike) => `${listed(distinct(alike.flatMap(({ breach }) => nameOf(breach) ?? [])), 8)} (${alike[0].reason})`,
    );
    return {
      code: "scratch-cleared",
      title: say`Scratch space of ${workloadsNamed(about)} is cleared.`,
      detail: say`These hold nothing that has to move with the pod: ${reasons.join("; ")}.`,
      remedy: "Nothing to do, unless something is kept there that should not be.",
      about,
    };
  });
}
