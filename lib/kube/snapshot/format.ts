import { z } from "zod";

export const FORMAT_VERSION = 1;

/** Sluice's own snapshots carry this under `sluice`, so that a kind with no objects is known to have none. */
export const contentsSchema = z.object({
  version: z.number(),
  listed: z.array(z.string()).default([]),
  forbidden: z.array(z.string()).default([]),
});
export type Contents = z.infer<typeof contentsSchema>;

/** What is wrong with a file. Its message completes "The snapshot FILE …". */
export class Flaw extends Error {}

/** `kubectl cluster-info dump` puts each container's log between these, among its lists. */
export const LOGS_START = /^==== START logs for (container \S+ of pod \S+) ====/m;
export const logsEnd = (container: string): string => `==== END logs for ${container} ====`;
