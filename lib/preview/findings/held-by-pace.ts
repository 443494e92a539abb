import { blockedBy } from "../moves";
import type { Trial } from "../trial";
import { byWorkload, type Draft } from "./draft";
import { podsNamed } from "./words";

/** The careful pace waits for a replacement that is never going to be Ready. */
export const heldByPace = ({ moves }: Trial): Draft[] =>
  byWorkload(blockedBy(moves, "pace")).map((about) => ({
    code: "held-by-pace",
    severity: "blocker",
    title: `The careful pace never takes ${podsNamed(about)}.`,
    detail: `${about[0].block.message} The replacement that it waits for does not become Ready.`,
    remedy: "Make room for the replacement, or use --pace fast and accept the loss.",
    about,
  }));
