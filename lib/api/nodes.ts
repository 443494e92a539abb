import { z } from "zod";
import { loadSchema, time, verdictSchema, workloadRefSchema } from "./common";
import { reasonSchema } from "./options";

export const cordonRequestSchema = z.strictObject({ reason: reasonSchema.optional() });

/** The `sluice/cordon` annotation. While `run` is set, that run has claimed the node. */
export const cordonNoteSchema = z.object({
  by: z.string(),
  reason: z.string().optional(),
  at: z.string(),
  run: z.string().optional(),
  wasCordoned: z.boolean().optional(),
});
export type CordonNote = z.infer<typeof cordonNoteSchema>;

const briefVerdict = z.object({ verdict: verdictSchema, headline: z.string() });

export const nodeRowSchema = z.object({
  name: z.string(),
  status: z.enum(["Ready", "NotReady", "Unknown"]),
  unschedulable: z.boolean(),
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
  drain: briefVerdict
    .nullable()
    .describe("What draining it would do, without the server's dry run. Null until computed."),
});
export type NodeRow = z.infer<typeof nodeRowSchema>;

const nodesHead = z.object({
  stale: z.boolean(),
  staleReason: z.string().nullable(),
  syncedAt: time.describe("When the data was last known to be current."),
  checked: z.object({ done: z.number(), total: z.number() }).describe("Progress of the verdicts."),
  zones: z.array(briefVerdict.extend({ name: z.string() })),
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
      daemon: z.boolean(),
      cpu: z.number(),
      memory: z.number(),
    }),
  ),
});
export type NodeDetail = z.infer<typeof nodeDetailSchema>;

/** Null where allowed, else the reason why not. */
const denial = z.string().nullable();

export const sessionSchema = z.object({
  context: z.string(),
  contexts: z.array(z.string()),
  server: z.string().nullable(),
  rehearsal: z.boolean(),
  user: z.string(),
  denied: z.object({ cordon: denial, drain: denial, surge: denial, delete: denial }),
});
export type Session = z.infer<typeof sessionSchema>;
