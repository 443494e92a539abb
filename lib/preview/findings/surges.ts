import type { Prediction } from "../prediction";
import { workloadsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

export function surges({ moves }: Prediction): RuleFinding[] {
  const about = moves.filter(({ surged }) => surged);
  if (about.length === 0) return [];
  return [
    {
      code: "surge",
      severity: "info",
      title: `Surge keeps ${workloadsNamed(about, 8)} serving.`,
      detail: "Each gets a rollout restart in place of an eviction, so two of its pods run side by side for a moment.",
      remedy: "Leave --surge out if one of them must never run twice.",
      about,
    },
  ];
}

/** A run that counts on a surge which its credentials may not make is refused at its start. */
export function surgeForbidden({ moves, config }: Prediction): RuleFinding[] {
  const denied = moves.filter(({ surged, pod }) => surged && config.surgeDenials?.has(pod.namespace));
  return byWorkload(denied).map((about) => ({
    code: "surge-forbidden",
    severity: "blocker",
    title: `Sluice may not surge ${workloadsNamed(about)}.`,
    detail: "A surge patches the Deployment.",
    remedy: config.surgeDenials?.get(about[0].pod.namespace) ?? "",
    about,
  }));
}
