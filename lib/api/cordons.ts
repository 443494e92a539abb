import { isSluiceError } from "./errors";
import type { NodeChanged, ShownNode } from "./nodes";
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

/** Long enough for two renewals of a Lease, and short enough for a proxy's patience. */
const ROUND_SECONDS = 50;

/** Asks for an uncordon until the node is healthy or the time is up. The first answer comes at once, and says what is waited for. */
export async function uncordonInRounds(
  ask: (nodeTimeoutSeconds: number) => Promise<NodeChanged>,
  seconds: number,
  onWait: (problem: string) => void,
): Promise<NodeChanged> {
  const endsAt = Date.now() + seconds * 1000;
  for (let round = 0; ; round = Math.max(0, Math.min(ROUND_SECONDS, (endsAt - Date.now()) / 1000))) {
    try {
      return await ask(round);
    } catch (error) {
      if (!isSluiceError(error) || error.code !== "unhealthy" || Date.now() >= endsAt) throw error;
      onWait(String(error.details.problem));
    }
  }
}
