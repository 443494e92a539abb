import { z } from "zod";
import { loadSchema, time, verdictSchema, workloadRefSchema } from "./common";
import { marksSchema } from "./marks";
import { optionsSchema, reasonSchema } from "./options";

const personsNote = z.object({
  by: z.string(),
  reason: z.string().optional(),
  at: z.string(),
  resumedBy: z.string().optional(),
});

/** The `sluice/cordon` annotation. While `run` is set, that run has claimed the node. */
export const cordonNoteSchema = personsNote.extend({
  run: z.string().optional(),
  wasCordoned: z.boolean().optional(),
  inherited: z.boolean().optional().describe("The cordon that the run found was that of a run which it took over."),
  earlier: personsNote.optional().describe("The note of a cordon that was there first."),
  restore: marksSchema.optional().describe("What was there before the marks that a run has set."),
});
export type CordonNote = z.infer<typeof cordonNoteSchema>;

const briefVerdict = z.object({
  verdict: verdictSchema,
  headline: z.string(),
  cause: z.string().describe("The headline, to follow the verdict's word. Empty where it is safe."),
  outdated: z
    .boolean()
    .describe("The cluster has changed in a way that may turn it, and it is being worked out again."),
});

export const troubleSchema = z.object({
  kind: z.enum(["unreachable", "termination-notice", "not-ready", "condition"]),
  summary: z.string().describe("A few words."),
  since: time.optional(),
});
export type Trouble = z.infer<typeof troubleSchema>;

export const nodeRowSchema = z.object({
  name: z.string(),
  uid: z.string(),
  status: z.enum(["Ready", "NotReady", "Unknown"]),
  problems: z.array(z.string()).describe("Conditions besides Ready that show trouble, such as DiskPressure."),
  trouble: troubleSchema.nullable().describe("The gravest thing that is wrong with it."),
  unschedulable: z.boolean(),
  drained: z.boolean().describe("A run has claimed it since it was cordoned, so an uncordon waits for its gates."),
  leftBehind: z.array(z.string()).describe("Sluice's label or taint, on a node that something else has uncordoned."),
  tainted: z.boolean().describe("A taint keeps ordinary pods off it."),
  dedicated: z.boolean().describe("It is tainted on purpose, and not just while it is cordoned or in trouble."),
  controlPlane: z.boolean(),
  zone: z.string().nullable(),
  pool: z.string().nullable(),
  kubeletVersion: z.string().nullable(),
  kernelVersion: z.string().nullable(),
  labels: z.record(z.string(), z.string()),
  podCount: z.number(),
  requested: loadSchema,
  allocatable: loadSchema,
  cordon: cordonNoteSchema.nullable(),
  outsideCordon: z
    .object({ manager: z.string(), at: time })
    .nullable()
    .describe("The program that cordoned it, where that was not Sluice."),
  drain: briefVerdict
    .nullable()
    .describe("What draining it would do, without the server's dry run. Null until computed."),
});
export type NodeRow = z.infer<typeof nodeRowSchema>;

/** What a person saw of a node when they chose to cordon or uncordon it. */
export const shownNodeSchema = nodeRowSchema.pick({
  uid: true,
  unschedulable: true,
  cordon: true,
  outsideCordon: true,
});
export type ShownNode = z.infer<typeof shownNodeSchema>;

const changeSchema = z.strictObject({
  confirmed: shownNodeSchema.optional().describe("The node as it was listed. If it differs now, nothing is changed."),
});
export const cordonRequestSchema = changeSchema.extend({ reason: reasonSchema.optional() });

export const uncordonRequestSchema = changeSchema.extend({
  force: z.boolean().optional().describe("Uncordon it at once, healthy or not."),
  unlessClaimed: z.boolean().optional().describe("Refuse a node that a run holds, which would otherwise pause."),
  ...optionsSchema.pick({ nodeTimeoutSeconds: true, expectKernelVersion: true, expectKubeletVersion: true }).shape,
});
export type UncordonRequest = z.input<typeof uncordonRequestSchema>;

export const nodeChangedSchema = z.object({
  changed: z.boolean().describe("False where there was nothing left to do."),
  warning: z.string().optional().describe("What is wrong with a node that was uncordoned all the same."),
});
export type NodeChanged = z.infer<typeof nodeChangedSchema>;

const nodesHead = z.object({
  cluster: z.string().describe("The cluster's UID. A request with `?cluster=UID` is refused by any other cluster."),
  stale: z.boolean(),
  staleReason: z.string().nullable(),
  syncedAt: time.describe("When the data was last known to be current."),
  checked: z.object({ done: z.number(), total: z.number() }).describe("Progress of the verdicts."),
});

export const nodesReplySchema = nodesHead.extend({ nodes: z.array(nodeRowSchema) });
export type NodesReply = z.infer<typeof nodesReplySchema>;

/** A message of the nodes stream. The first has `reset` and every node; later ones only what changed. */
export const nodesPatchSchema = nodesReplySchema.extend({ reset: z.boolean(), removed: z.array(z.string()) });
export type NodesPatch = z.infer<typeof nodesPatchSchema>;

export const nodeDetailSchema = nodeRowSchema.extend({
  createdAt: time,
  osImage: z.string().nullable(),
  conditions: z.array(
    z.object({
      type: z.string(),
      status: z.string(),
      reason: z.string().optional(),
      message: z.string().optional(),
      since: time.optional(),
    }),
  ),
  taints: z.array(z.object({ key: z.string(), value: z.string(), effect: z.string() })),
  pods: z.array(
    z.object({
      uid: z.string(),
      namespace: z.string(),
      name: z.string(),
      workload: workloadRefSchema,
      status: z.string(),
      ready: z.boolean(),
      restarts: z.number(),
      lastExit: z.string().optional().describe("Why a container last ended, such as OOMKilled."),
      daemon: z.boolean(),
      cpu: z.number(),
      memory: z.number(),
    }),
  ),
});
export type NodeDetail = z.infer<typeof nodeDetailSchema>;

export const nodeEventSchema = z.object({
  warning: z.boolean(),
  reason: z.string(),
  message: z.string(),
  source: z.string(),
  count: z.number(),
  at: time.describe("When it last happened."),
});
export type NodeEvent = z.infer<typeof nodeEventSchema>;

export const nodeEventsSchema = z.object({
  events: z.array(nodeEventSchema).describe("Newest first."),
  unavailable: z.string().optional().describe("Why they cannot be listed, where they cannot."),
});
export type NodeEvents = z.infer<typeof nodeEventsSchema>;

/** Null where allowed, else the reason why not. */
const denial = z.string().nullable();

export const sessionSchema = z.object({
  context: z.string(),
  contexts: z.array(z.string()),
  server: z.string().nullable(),
  rehearsal: z.boolean(),
  user: z.string(),
  canSignOut: z.boolean().optional(),
  denied: z.object({ cordon: denial, drain: denial, surge: denial, delete: denial }),
});
export type Session = z.infer<typeof sessionSchema>;
