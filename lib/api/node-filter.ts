import { z } from "zod";

const word = z.string().max(300).optional();

/** Chooses nodes by what they are. Each part that is given has to match. */
export const nodeFilterSchema = z.strictObject({
  selector: z.string().max(2000).optional().describe("A label selector."),
  pool: z.string().max(2000).optional().describe("Any of these pools, with commas between."),
  zone: word,
  kubeletVersion: word,
  kernelVersion: word,
  condition: word.describe("A node condition that is True."),
});
export type NodeFilter = z.infer<typeof nodeFilterSchema>;
