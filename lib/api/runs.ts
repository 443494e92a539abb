import { z } from "zod";
import { outcomeSchema, time, workloadRefSchema } from "./common";
import { execResultSchema, gateResultSchema, nodeVersionsSchema } from "./gates";
import { nodeJobSchema } from "./jobs";
import { nodeFilterSchema } from "./node-filter";
import { optionsSchema, reasonSchema } from "./options";
import { findingSchema, previewRequestSchema } from "./preview";

export const scheduleSchema = z.strictObject({
  startAt: z.iso.datetime({ offset: true }).optional(),
  window: z
    .strictObject({
      cron: z.string().max(200).describe("When the window opens."),
      durationSeconds: z
        .number()
        .positive()
        .max(31 * 24 * 3600),
      timeZone: z.string().max(100),
    })
    .optional()
    .describe("Outside it no new node begins."),
});
export type Schedule = z.infer<typeof scheduleSchema>;

const acceptSchema = z.array(z.string().max(200)).default([]);

const startKey = z
  .string()
  .min(8)
  .max(64)
  .describe("A random name, under which the start can be called off. Repeating it gives the same run.");

export const callOffRequestSchema = z.strictObject({ key: startKey });

export const calledOffSchema = z.object({
  id: z
    .string()
    .nullable()
    .describe("The run that the start had created already. Null: there is none, and will be none."),
});
export type CalledOff = z.infer<typeof calledOffSchema>;

export const drainRequestSchema = previewRequestSchema.pick({ nodes: true, options: true }).extend({
  reason: reasonSchema.optional(),
  accept: acceptSchema,
  acceptListedOnly: z.boolean().optional().describe("Giving an option does not accept the finding about it."),
  cluster: z.string().max(300).optional().describe("The UID that the cluster must have, from a preview's cluster.uid."),
  schedule: scheduleSchema.optional(),
  filter: nodeFilterSchema
    .optional()
    .describe(
      "What chose the nodes. A roll skips one that no longer matches, and adds those that do when its window opens.",
    ),
  takeOver: z.boolean().default(false).describe("Take nodes that another run has claimed and abandoned."),
  key: startKey.optional(),
  unattended: z.boolean().optional().describe("Nobody reads the reply, so a refusal is told to the webhook too."),
  steps: z
    .array(z.array(z.string()))
    .optional()
    .describe("From a plan: the start is refused if a roll would go otherwise."),
  confirmed: z
    .strictObject({
      batches: z.array(z.array(z.string())).describe("The nodes of each step, in order."),
      takesOver: z.array(z.string()).describe("The only runs that `takeOver` may take nodes from."),
    })
    .optional()
    .describe("What a person was shown. The start is refused if it would go otherwise, or if `startAt` has passed."),
});
export type DrainRequest = z.infer<typeof drainRequestSchema>;

export const startedSchema = z.object({ id: z.string(), warnings: z.array(z.string()).optional() });
export type Started = z.infer<typeof startedSchema>;

export const resumeRequestSchema = z.strictObject({ accept: acceptSchema });

/** `evict` takes a pod that the run itself would leave or hold back, within its budget; `delete` passes that too. */
export const wayOutSchema = z.enum(["skip", "evict", "delete", "force-delete"]);
export type WayOut = z.infer<typeof wayOutSchema>;

/** `withdraw` takes back a way out that has not been carried out yet. */
export const podActionSchema = z.enum([...wayOutSchema.options, "withdraw"]);
export type PodAction = z.infer<typeof podActionSchema>;

export const nodeActionSchema = z.enum(["done", "retry", "skip", "fail", "waive"]);
export type NodeAction = z.infer<typeof nodeActionSchema>;

export const endStateSchema = z.enum(["succeeded", "degraded", "failed", "cancelled"]);
export type EndState = z.infer<typeof endStateSchema>;
export const runStateSchema = z.enum(["queued", "running", "paused", ...endStateSchema.options]);
export type RunState = z.infer<typeof runStateSchema>;
export const hasEnded = (state: RunState): state is EndState => endStateSchema.options.some((end) => end === state);

/** A drain's node ends `done` once empty. Only a roll's has the phases from `maintenance` to `soaking`. */
export const nodePhaseSchema = z.enum([
  "waiting",
  "draining",
  "maintenance",
  "returning",
  "verifying",
  "soaking",
  "done",
  "failed",
  "skipped",
]);
export type NodePhase = z.infer<typeof nodePhaseSchema>;

export const waitSchema = z.object({
  message: z.string(),
  stuck: z.boolean().describe("It will not end by itself, as far as Sluice can see."),
  waysOut: z.array(wayOutSchema),
});
export type Wait = z.infer<typeof waitSchema>;

export const runNodeSchema = z.object({
  name: z.string(),
  phase: nodePhaseSchema,
  phaseAt: time,
  batch: z.number().describe("Counts from 1. A roll takes the nodes of a batch together."),
  claimed: z.boolean().describe("The run still has to do with it, so no other may start on it."),
  cordoned: z.boolean().describe("As this run last left it."),
  wasCordoned: z.boolean().describe("Before the run: cancelling leaves it cordoned."),
  uncordonedByOther: z.boolean().optional().describe("Someone else has uncordoned it. Resuming cordons it again."),
  message: z.string().optional(),
  startedAt: time.optional(),
  emptyAt: time.optional(),
  remaining: z.array(z.string()).optional().describe("Pods that the drain left on it, daemon pods aside."),
  endedAt: time.optional(),
  actions: z.array(nodeActionSchema).describe("What a person can do with it now."),
  before: nodeVersionsSchema.optional().describe("In a roll, from its cordon on."),
  after: nodeVersionsSchema.optional().describe("Of the node that came back, or of its successor."),
  successor: z.string().optional().describe("The node that took its place."),
  gates: z.array(gateResultSchema),
  rebooted: z.boolean().optional().describe("Whether it came back with a new boot ID, or as a new node."),
  exec: execResultSchema.optional(),
  execBegun: z
    .object({ at: time, by: z.string(), attempt: z.string().optional(), attended: z.boolean() })
    .optional()
    .describe("Its command has begun, and no end of it is known. Unless `attended`, its client is gone."),
  job: nodeJobSchema.optional().describe("Its latest maintenance Job."),
  unfit: z
    .boolean()
    .describe("It is `unverified`, and has failed its maintenance or a gate, or its command may still run."),
  unverified: z
    .boolean()
    .describe("It was handed over for maintenance, is still cordoned, and has not passed its gates."),
});
export type RunNode = z.infer<typeof runNodeSchema>;

export const runPodSchema = z.object({
  uid: z.string(),
  namespace: z.string(),
  name: z.string(),
  node: z.string(),
  workload: workloadRefSchema,
  status: z.enum(["waiting", "surging", "terminating", "gone", "replaced", "skipped", "unplanned"]),
  wait: waitSchema.optional(),
  work: z
    .object({
      startedAt: time,
      deadlineAt: time.optional().describe("When the run stops waiting, and pauses."),
      activeDeadlineAt: time.optional().describe("When Kubernetes stops it, by activeDeadlineSeconds."),
    })
    .optional()
    .describe("For a pod that the run lets finish."),
  evictedAt: time.optional(),
  goneAt: time.optional(),
  goneUnobserved: z.boolean().optional().describe("It went while nobody watched, at some time before `goneAt`."),
  pendingWayOut: wayOutSchema.optional().describe("Chosen, and not carried out yet. It can be withdrawn."),
  detachedAt: time.optional(),
  replacement: z
    .object({ name: z.string(), node: z.string().optional(), scheduledAt: time.optional(), readyAt: time.optional() })
    .optional(),
  predicted: z.object({ outcome: outcomeSchema, target: z.string().nullable() }).optional(),
  actual: z.object({ outcome: outcomeSchema, target: z.string().nullable() }).optional().describe("Once it is known."),
});
export type RunPod = z.infer<typeof runPodSchema>;

export const runWorkloadSchema = z.object({
  workload: workloadRefSchema,
  readyBefore: z.number(),
  ready: z.number(),
  readyLowest: z.number(),
  predictedLowest: z.number().optional(),
  outages: z.array(
    z.object({
      from: time,
      to: time.optional(),
      atLeast: z.boolean().optional().describe("Part of it was not observed."),
    }),
  ),
});
export type RunWorkload = z.infer<typeof runWorkloadSchema>;

export const runSummarySchema = z.object({
  id: z.string(),
  state: runStateSchema,
  message: z.string().describe("What it waits for, why it is paused, or how it ended."),
  digest: z.string().optional().describe("Of a roll, in one line: rolled, skipped, still to do, and what went down."),
  pausedBy: z.string().optional().describe("Absent where the run paused by itself."),
  attended: z.boolean().describe("A live process is carrying it out."),
  context: z.string(),
  rehearsal: z.boolean(),
  by: z.string(),
  resumedBy: z.string().optional().describe("Whoever last resumed it, if not who started it."),
  damaged: z.boolean().optional().describe("Part of its journal cannot be read, so it can only be cancelled."),
  reason: z.string().optional(),
  options: optionsSchema,
  schedule: scheduleSchema.optional(),
  nodes: z.array(runNodeSchema),
  createdAt: time,
  startedAt: time.optional(),
  emptyAt: time.optional().describe("When the last node was empty."),
  emptyUnobserved: z.boolean().optional().describe("That was while nobody watched, at some time before `emptyAt`."),
  recoveredAt: time.optional().describe("When every workload was back."),
  gaps: z
    .array(z.object({ from: time, to: time.optional() }))
    .describe("When nobody watched: Sluice was down, or the cluster out of reach. The last may still last."),
  waysOut: z.partialRecord(wayOutSchema, z.number()).describe("For how many pods each was carried out."),
  endedAt: time.optional(),
  progress: z.object({
    pods: z.number(),
    gone: z.number(),
    replaced: z.number(),
    stuck: z.number(),
    fraction: z.number(),
  }),
  estimatedSeconds: z.number().describe("The preview's estimate for the whole run."),
});
export type RunSummary = z.infer<typeof runSummarySchema>;

/** Only a run that is doing nothing, and will not go on by itself, gives up its nodes. */
export const mayBeTakenOver = ({ state, attended }: Pick<RunSummary, "state" | "attended">): boolean =>
  !attended || state === "paused";

export const runViewSchema = runSummarySchema.extend({
  lastEventId: z.number(),
  decisions: z
    .array(z.object({ at: time, by: z.string().optional(), text: z.string() }))
    .describe("What people chose, and where the run paused or changed its plan by itself."),
  accepted: z.array(findingSchema),
  unaccepted: z.array(findingSchema).describe("New findings that paused the run. Resuming needs their ids."),
  pods: z.array(runPodSchema),
  workloads: z.array(runWorkloadSchema),
});
export type RunView = z.infer<typeof runViewSchema>;

/** A message of a run's live stream. After the first, `pods` and `workloads` hold only those that changed. */
export const runPatchSchema = runViewSchema.extend({ reset: z.boolean() });
export type RunPatch = z.infer<typeof runPatchSchema>;

/** A journal entry. Each type has further fields of its own. */
export const runEventSchema = z.looseObject({
  id: z.number().describe("Counts up from 1 within the run."),
  at: time,
  type: z.string(),
  text: z.string().describe("The event in words."),
});
export type RunEventView = z.infer<typeof runEventSchema>;
