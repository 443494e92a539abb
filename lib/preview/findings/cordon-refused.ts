import { listed } from "@/lib/api/common";
import { groups } from "@/lib/api/group";
import { blockedBy } from "../outcomes/moves";
import type { Prediction } from "../prediction";
import { cordonRefusal } from "../question";
import { agreeing, sentence } from "./phrases";
import type { RuleFinding } from "./rule-finding";

/** A node that cannot be cordoned is not drained. */
export function cordonRefused({ nodes, config, moves }: Prediction): RuleFinding[] {
  const refused = nodes.flatMap((node) => {
    const refusal = cordonRefusal(config, node);
    return refusal ? [{ node, refusal }] : [];
  });
  return groups(refused, ({ refusal }) => refusal.cause).map((group) => {
    const [{ refusal }] = group;
    const names = group.map(({ node }) => node).sort();
    return {
      code: "cordon-refused",
      severity: "blocker",
      cause: [refusal.cause, ...names].join(),
      subject: listed(names, 1),
      title: `${listed(names)} cannot be cordoned, and so ${agreeing(names, "is", "are")} not drained.`,
      detail: `The API server says: ${sentence(refusal.message)}`,
      remedy:
        refusal.cause === "forbidden"
          ? "Get the right to patch nodes."
          : "Ask whoever runs that webhook or policy to allow the cordon.",
      about: blockedBy(moves, "cordon").filter(({ block }) => block.refusal.cause === refusal.cause),
    };
  });
}
