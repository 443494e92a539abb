import { z } from "zod";

/** Milliseconds since the epoch. */
export const time = z.number();

export const workloadRefSchema = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  namespace: z.string(),
  name: z.string(),
  uid: z.string(),
});
export type WorkloadRef = z.infer<typeof workloadRefSchema>;

/** CPU in millicores, memory in bytes. */
export const loadSchema = z.object({ cpu: z.number(), memory: z.number(), pods: z.number() });
export type Load = z.infer<typeof loadSchema>;

export const verdictSchema = z.enum(["safe", "risky", "blocked"]);
export type Verdict = z.infer<typeof verdictSchema>;

export const outcomeSchema = z.enum(["moves", "pending", "returns", "gone", "blocked", "stays", "unknown"]);
export type Outcome = z.infer<typeof outcomeSchema>;

export const count = (amount: number, one: string, many = `${one}s`): string =>
  `${amount} ${amount === 1 ? one : many}`;

const LIST = new Intl.ListFormat("en-GB");

/** Names the first few and counts the rest. */
export const listed = (names: readonly string[], most = 3): string =>
  LIST.format(names.length > most + 1 ? [...names.slice(0, most), `${names.length - most} more`] : names);
