import type { RefusalCause } from "@/lib/api/steps";
import { blockedBy } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";
import { podsNamed, sentence } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

const REMEDIES: Partial<Record<RefusalCause, string>> = {
  admission: "Ask whoever runs that webhook or policy how these pods are to be moved.",
  forbidden: "Get the right that the message names, in this namespace.",
  budget: "Relax that budget, or bring its other pods back to Ready.",
  "budgets-overlap": "Delete all but one of the budgets, or narrow their selectors.",
};

/** What only the API server knows: admission, and the caller's rights. */
export const evictionRefused = ({ moves, options, config }: Simulation): RuleFinding[] =>
  byWorkload(blockedBy(moves, "refused"), ({ block }) => block.refusal.cause).map((about) => {
    const [{ pod, block }] = about;
    const { cause, message } = block.refusal;
    const says = config.refusals?.pods.get(pod.uid) === block.refusal ? "Its dry run says" : "By then it would say";
    return {
      code: "eviction-refused",
      severity: "blocker",
      cause,
      title: `The API server refuses to ${options.disableEviction ? "delete" : "evict"} ${podsNamed(about)}.`,
      detail: `${says}: ${sentence(message)}`,
      remedy: REMEDIES[cause] ?? "Remove the cause that the message names, then preview again.",
      about,
    };
  });
