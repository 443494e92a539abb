import { z } from "zod";

export const MAX_NODES_PER_REQUEST = 5000;
const A_YEAR = 365 * 24 * 3600;
const seconds = z.number().min(0).max(A_YEAR);
const version = z.string().trim().min(1).max(200);

export const optionsSchema = z.strictObject({
  force: z.boolean().default(false),
  deleteEmptyDirData: z.boolean().default(false),
  gracePeriodSeconds: z.int().max(A_YEAR).optional().describe("Absent or negative: each pod's own."),
  podSelector: z.string().max(2000).optional(),
  disableEviction: z.boolean().default(false),
  skipWaitForDeleteTimeoutSeconds: seconds.optional().describe("Absent or 0: wait for every pod."),
  timeoutSeconds: seconds.optional().describe("For emptying each node. Absent or 0: no limit."),
  waitForJobsSeconds: seconds
    .optional()
    .describe("After the cordon, let pods that run to completion finish. When the time is up, the run pauses."),
  waitForSelector: z.string().max(2000).optional().describe("These pods count as such too. Alone, it waits an hour."),
  pace: z.enum(["careful", "fast"]).default("careful"),
  surge: z.boolean().default(false),
  parallel: z.int().min(1).max(MAX_NODES_PER_REQUEST).default(1),
  recoveryTimeoutSeconds: seconds.default(600),
  roll: z.boolean().default(false),
  order: z.enum(["planned", "given"]).default("planned").describe("Whether a roll may reorder its nodes."),
  maintenanceEnds: z
    .enum(["manual", "reboot"])
    .default("manual")
    .describe("With `reboot`, a new boot ID or a replaced node also ends a node's maintenance."),
  maintenanceTimeoutSeconds: seconds.default(3600).describe("For a maintenance command or Job; then the roll pauses."),
  nodeTimeoutSeconds: seconds.default(900).describe("For a node to be back and healthy; then the roll pauses."),
  soakSeconds: seconds.default(0).describe("How long a returned node must stay healthy before the next begins."),
  expectKernelVersion: version.optional(),
  expectKubeletVersion: version.optional(),
  allowShrink: z.boolean().default(false).describe("Go on when a node is deleted and no successor joins."),
  leaveLoadBalancersSeconds: seconds
    .optional()
    .describe("Label each node out of external load balancers, and wait this long before it is handed over."),
});
export type Options = z.infer<typeof optionsSchema>;
export type OptionsInput = z.input<typeof optionsSchema>;

export const nodeNamesSchema = z
  .array(z.string().min(1).max(253))
  .min(1, "Name at least one node.")
  .max(MAX_NODES_PER_REQUEST, `Name at most ${MAX_NODES_PER_REQUEST} nodes.`);

export const reasonSchema = z.string().trim().max(500);
