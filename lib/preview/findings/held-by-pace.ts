import { blockedBy } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";
import { podsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";
import { whyUnhealthy } from "@/lib/cluster/operators/list";

/** The careful pace waits for a replacement that is never going to be Ready. */
export const heldByPace = ({ state, moves }: Simulation): RuleFinding[] =>
  byWorkload(blockedBy(moves, "pace")).map((about) => ({
    code: "held-by-pace",
    severity: "blocker",
    title: `The careful pace never takes ${podsNamed(about)}.`,
    ...(whyUnhealthy(state, about[0].pod)
      ? { detail: about[0].block.message, remedy: "Get its operator to report health first, or use --pace fast." }
      : {
          detail: `${about[0].block.message} The replacement that it waits for does not become Ready.`,
          remedy: "Make room for the replacement, or use --pace fast and accept the loss.",
        }),
    about,
  }));
