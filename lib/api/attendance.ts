import { z } from "zod";
import { MAX_NODES_PER_REQUEST } from "./options";

export const attendanceSchema = z.strictObject({
  holder: z.string().min(1).max(400).describe("A random name for the client's process."),
  working: z
    .array(z.string().max(253))
    .max(MAX_NODES_PER_REQUEST)
    .default([])
    .describe("The nodes whose maintenance it is carrying out."),
  leaving: z.boolean().default(false),
});
export type Attendance = z.infer<typeof attendanceSchema>;
