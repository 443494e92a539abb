import type { Prediction } from "../prediction";
import { workloadsNamed } from "./phrases";
import type { RuleFinding } from "./rule-finding";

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
