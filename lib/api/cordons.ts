import type { ShownNode } from "./nodes";
import { whoRan } from "./record";

/** One person's or program's part in a cordon. */
export interface CordonEntry {
  /** Such as "Cordoned by alice". */
  what: string;
  reason?: string;
  at?: string | number;
  run?: string;
}

/** Who cordoned a node, then who has claimed it or added a reason since. Nobody is credited with another's cordon. */
export function cordonEntries({ unschedulable, cordon, outsideCordon }: ShownNode): CordonEntry[] {
  if (!unschedulable) return [];
  const entry = (verb: string, { reason, at, run, ...people }: NonNullable<typeof cordon>): CordonEntry => ({
    what: `${verb} by ${whoRan(people)}`,
    reason,
    at,
    run,
  });
  const notes = [cordon?.earlier, cordon].flatMap((note) => note ?? []);
  const isOutside = outsideCordon !== null || notes.length === 0;
  const outside = { what: `Cordoned outside Sluice${outsideCordon ? `, with ${outsideCordon.manager}` : ""}` };
  const inside = notes.map((note, index) =>
    entry(index === 0 && !isOutside ? "Cordoned" : "run" in note && note.run ? "Claimed" : "Noted", note),
  );
  return isOutside ? [{ ...outside, at: outsideCordon?.at }, ...inside] : inside;
}

export const describeCordon = (node: ShownNode): string =>
  cordonEntries(node)
    .map(({ what, reason }) => (reason ? `${what}: ${reason}` : what))
    .join(". ");
