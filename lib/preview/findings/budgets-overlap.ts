import { listed } from "@/lib/api/common";
import { blockedBy } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";
import { kubectl, podsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

/** The API server evicts no pod that several budgets select, whatever they allow. */
export const budgetsOverlap = ({ moves }: Simulation): RuleFinding[] =>
  byWorkload(blockedBy(moves, "budgets-overlap")).map((about) => {
    const [{ pod, block }] = about;
    const names = block.budgets.map(({ name }) => name);
    return {
      code: "budgets-overlap",
      severity: "blocker",
      title: `${podsNamed(about)} cannot be evicted.`,
      detail: `Budgets ${listed(names)} overlap, and the API server refuses to evict a pod that has more than one PodDisruptionBudget.`,
      remedy: "Delete all but one of them, or narrow their selectors.",
      command: kubectl(pod, "get", "pdb", ...names, "-o", "yaml"),
      about,
    };
  });
