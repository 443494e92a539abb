import { z } from "zod";
import { time } from "./common";

export const gateNameSchema = z.enum([
  "urgent-drain",
  "alarms",
  "previous-nodes",
  "control-plane",
  "operators",
  "services",
  "ready",
  "kubelet",
  "conditions",
  "taints",
  "daemons",
  "resources",
  "versions",
  "soak",
]);
export type GateName = z.infer<typeof gateNameSchema>;

export const GATES_BEFORE_MAINTENANCE: readonly GateName[] = [
  "urgent-drain",
  "alarms",
  "previous-nodes",
  "control-plane",
  "operators",
  "services",
];

export const gateResultSchema = z.object({
  name: gateNameSchema,
  passed: z.boolean(),
  at: time.describe("Since when it has passed, or failed."),
  problem: z.string().optional(),
  waivedBy: z.string().optional(),
});
export type GateResult = z.infer<typeof gateResultSchema>;

export const holdsUp = ({ passed, waivedBy }: GateResult): boolean => !passed && waivedBy === undefined;

export const gateOutcome = ({ problem, waivedBy }: GateResult): string =>
  problem === undefined ? "passed" : `${waivedBy ? `waived by ${waivedBy}` : "not passed"}: ${problem}`;

export const nodeVersionsSchema = z.object({
  kernelVersion: z.string().nullable(),
  kubeletVersion: z.string().nullable(),
  osImage: z.string().nullable(),
  bootId: z.string().nullable(),
});
export type NodeVersions = z.infer<typeof nodeVersionsSchema>;

export const MOST_OUTPUT = 8000;

export const execResultSchema = z.strictObject({
  exitStatus: z.int().nullable().describe("Null if it was ended by a signal, or could not be started."),
  output: z.string().max(MOST_OUTPUT).optional().describe("Its last lines, kept only on request."),
});
export type ExecResult = z.infer<typeof execResultSchema>;

export const execBeginningSchema = z.strictObject({
  holder: z.string().min(1).max(400).describe("As the caller has named itself to `attendant`."),
  attempt: z.uuid().describe("A new name for this run of the command."),
});
export type ExecBeginning = z.infer<typeof execBeginningSchema>;

export const execEndingSchema = execResultSchema.extend({
  attempt: z.uuid().optional().describe("As given to `begin`."),
});
export type ExecEnding = z.infer<typeof execEndingSchema>;

export const describeExit = ({ exitStatus }: ExecResult): string =>
  exitStatus === null ? "ended without an exit status" : `exited with status ${exitStatus}`;

export const nodeActionRequestSchema = z.strictObject({
  message: z.string().trim().max(2000).optional().describe("For `fail`: what went wrong."),
  gates: z
    .array(gateNameSchema)
    .min(1)
    .max(gateNameSchema.options.length)
    .optional()
    .describe("For `waive`. Absent: all that hold the node up now."),
});
export type NodeActionRequest = z.infer<typeof nodeActionRequestSchema>;

export const cancelRequestSchema = z.strictObject({
  keepCordoned: z
    .boolean()
    .optional()
    .describe("True leaves cordoned the nodes that are `unverified`, false none. Absent: those that are `unfit`."),
});
