import { z } from "zod";

export const attendanceSchema = z.strictObject({
  holder: z.string().min(1).max(400).describe("A random name for the client's process."),
  leaving: z.boolean().default(false),
});
export type Attendance = z.infer<typeof attendanceSchema>;
