import { z } from "zod";

export const FORMAT_VERSION = 1;

/** Sluice's own snapshots carry this under `sluice`, so that a kind with no objects is known to have none. */
export const contentsSchema = z.object({
  version: z.number(),
  listed: z.array(z.string()).default([]),
  forbidden: z.array(z.string()).default([]),
});
export type Contents = z.infer<typeof contentsSchema>;

/** What is wrong with a snapshot. Its message completes "The snapshot FILE …". */
export class Flaw extends Error {}
