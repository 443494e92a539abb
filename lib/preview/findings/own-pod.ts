import { interrupted } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";
import type { RuleFinding } from "./rule-finding";

/** Sluice can drain its own node, but only a Sluice that starts again can finish the run. */
export function ownPod({ moves, config }: Simulation): RuleFinding[] {
  return interrupted(moves)
    .filter(({ pod }) => pod.key === config.ownPod)
    .map((move): RuleFinding => {
      const { node, fate } = move;
      if (fate.outcome === "moves" || fate.outcome === "returns") {
        return {
          code: "own-pod",
          severity: "info",
          title: `Sluice itself runs on ${node}.`,
          detail: "It leaves last. The dashboard is away until its replacement starts, and that one resumes the run.",
          remedy: "Nothing to do.",
          about: [move],
        };
      }
      const reasons = fate.outcome === "pending" && fate.why.reason === "no-node" ? fate.why.explanation.reasons : [];
      const pinned = reasons.some(({ rejection }) => rejection.reason === "volume-elsewhere");
      return {
        code: "own-pod-stranded",
        severity: "risk",
        title: `Sluice itself runs on ${node}, and would not start again.`,
        detail: `${pinned ? "Its volume, which holds the journal, is out of reach of the nodes that could take it" : "No replacement would run"}. The run stops there, with the node cordoned.`,
        remedy: "Drain this node with the command line from another machine, or give Sluice another node to go to.",
        about: [move],
      };
    });
}
