import { say } from "@/lib/api/message";
import { byWorkload } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import { withoutOption, workloadsNamed } from "./phrases";
import type { Breaches, Rule, Wording } from "./rule";

export function surges(_: Breaches, { moves }: Prediction): Wording[] {
  const about = moves.filter(({ surged }) => surged);
  const title = say`Surge keeps ${workloadsNamed(about, 8)} serving.`;
  const detail =
    "Each gets a rollout restart in place of an eviction, so two of its pods run side by side for a moment.";
  const remedy = say`${withoutOption("surge")} if one of them must never run twice.`;
  return about.length > 0 ? [{ code: "surge", title, detail, remedy, about }] : [];
}

/** A run that counts on a surge which its credentials may not make is refused at its start. */
export const surgeForbidden: Rule<Prediction> = (breaches, { config }) =>
  byWorkload(breaches.of("may-not-surge")).map((explains) => ({
    code: "surge-forbidden",
    title: say`Sluice may not surge ${workloadsNamed(explains)}.`,
    detail: "A surge patches the Deployment.",
    remedy: say`${config.surgeDenials?.get(explains[0].pod.namespace)}`,
    explains,
  }));
