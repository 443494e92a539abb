import { z } from "zod";
import { loadSchema, outcomeSchema, time, verdictSchema, workloadRefSchema } from "./common";
import { messageSchema } from "./message";
import { nodeNamesSchema, optionsSchema } from "./options";
import { addedNodesSchema, assumeSchema, fixSchema, wayToSafeSchema, whatIfSchema } from "./what-if";

export const previewRequestSchema = z.strictObject({
  nodes: nodeNamesSchema,
  options: optionsSchema.prefault({}),
  assume: assumeSchema.optional(),
});
export type PreviewRequest = z.infer<typeof previewRequestSchema>;

/** How many of a roll's nodes are planned. */
export const planProgressSchema = z.object({
  done: z.number(),
  total: z.number(),
  first: z.array(z.array(z.string())).describe("The nodes of the first few steps."),
});
export type PlanProgress = z.infer<typeof planProgressSchema>;

export const sizeSchema = z.object({
  pods: z.number(),
  missing: z.number().describe("The replicas that a workload lacks while the nodes are away, or at the end."),
  outageSeconds: z.number(),
});
export type Size = z.infer<typeof sizeSchema>;

const partsSchema = z.object({ title: messageSchema, detail: messageSchema, remedy: messageSchema });
export type FindingParts = z.infer<typeof partsSchema>;

export const findingSchema = z.object({
  id: z.string().describe("The same across previews while the cause, severity, workloads and size are."),
  code: z.string(),
  severity: z.enum(["blocker", "risk", "info"]),
  title: z.string().describe("The subject and what happens to it."),
  message: z.string().describe("The title, then the cause with its numbers."),
  remedy: z.string(),
  parts: partsSchema.optional().describe("The same words as typed parts. Findings that were stored may lack them."),
  size: sizeSchema.optional().describe("Of a risk or blocker. Accepting it covers this much and less."),
  command: z.string().optional().describe("A shell command that carries the remedy out."),
  option: z.enum(["force", "deleteEmptyDirData", "surge"]).optional().describe("The option that is the remedy."),
  acceptable: z.boolean().describe("False where a drain is refused until `option` is given."),
  acceptedBy: z
    .enum(["disableEviction", "gracePeriodSeconds", "podSelector", "poweredOff"])
    .optional()
    .describe("The option that it is about. Giving that option to a run accepts it."),
  fixes: z.array(fixSchema).optional().describe("Each removes the finding in the simulation. The least harmful first."),
  workloads: z.array(workloadRefSchema),
  pods: z.array(z.string()).describe("As namespace/name."),
  contacts: z.array(z.string()).describe("Who to tell: the owner label, else the namespace."),
});
export type Finding = z.infer<typeof findingSchema>;

export const partsOf = ({ parts, title, message, remedy }: Finding): FindingParts =>
  parts ?? { title: [title], detail: [message.slice(title.length).trim()], remedy: [remedy] };

export const previewPodSchema = z.object({
  uid: z.string(),
  namespace: z.string(),
  name: z.string(),
  node: z.string(),
  workload: workloadRefSchema,
  outcome: outcomeSchema,
  target: z.string().nullable(),
  note: z.string().optional().describe("Why, in a few words."),
  daemon: z.boolean().describe("A daemon or mirror pod."),
  surge: z.boolean().describe("Its replacement starts before it leaves."),
  newNode: z.boolean().optional().describe("Its replacement goes to a node that an autoscaler has yet to add."),
  untilNodeReturns: z.boolean().describe("In a roll: pending only while its node is away."),
});
export type PreviewPod = z.infer<typeof previewPodSchema>;

export const workloadImpactSchema = z.object({
  workload: workloadRefSchema,
  contact: z.string(),
  readyNow: z.number(),
  readyLowest: z.number(),
  readyAfter: z.number(),
  outageSeconds: z.number().nullable().describe("An estimate, without maintenance time. Null: it does not end."),
  pendingReplacements: z.number().describe("The most replacements that have no place at one time."),
  budgets: z.array(z.object({ name: z.string(), rule: z.string(), allowed: z.number() })),
  surge: z.enum(["used", "possible", "impossible"]).optional().describe("Only for a workload with one Ready replica."),
  whyNoSurge: z.string().optional(),
});
export type WorkloadImpact = z.infer<typeof workloadImpactSchema>;

export const nodeLoadSchema = z.object({
  node: z.string(),
  zone: z.string().nullable(),
  drained: z.boolean(),
  added: z.enum(["supposed", "autoscaled"]).optional().describe("Set for a node that does not exist yet."),
  allocatable: loadSchema,
  before: loadSchema,
  after: loadSchema,
});
export type NodeLoad = z.infer<typeof nodeLoadSchema>;

export const rollPlanSchema = z.object({
  steps: z.array(
    z.object({ nodes: z.array(z.string()), seconds: z.number(), outageSeconds: z.number(), summary: z.string() }),
  ),
  movedTwice: z.number(),
  bearableParallel: z.number().describe("How many of these nodes can be away at once with no added harm."),
});
export type RollPlan = z.infer<typeof rollPlanSchema>;

export const consentSchema = z.object({
  option: z.enum(["deleteEmptyDirData", "force"]),
  workloads: z.array(z.string()).describe("Those whose pods need it, as namespace/name."),
});
export type Consent = z.infer<typeof consentSchema>;

export const previewSchema = z.object({
  verdict: verdictSchema,
  summary: z.string().describe("The verdict in one sentence."),
  whatIf: whatIfSchema.optional().describe("Set where the preview supposes something. No run can start from it."),
  cluster: z.object({ uid: z.string(), context: z.string() }).optional().describe("What it was made on."),
  wayToSafe: wayToSafeSchema.optional().describe("The fewest fixes that make it safe, or as good as it gets."),
  needs: z.array(addedNodesSchema).optional().describe("The fewest nodes to add, so that no pod lacks one."),
  nodes: z.array(z.string()).describe("In the order of the run."),
  options: optionsSchema,
  consents: z.array(consentSchema).describe("The options that the run cannot start without, whether given or not."),
  serverCheck: z
    .enum(["done", "not-asked", "no-server"])
    .describe("Whether the API server's dry run, which reveals admission and missing rights, is included."),
  pods: z.array(previewPodSchema),
  findings: z.array(findingSchema).describe("Worst first."),
  workloads: z.array(workloadImpactSchema),
  loads: z.array(nodeLoadSchema).describe("Every node; beyond 200 nodes, only those whose load changes."),
  estimatedSeconds: z.number().describe("From observed start times and grace periods, without maintenance time."),
  roll: rollPlanSchema.optional(),
});
export type Preview = z.infer<typeof previewSchema>;

/** What draining one node, or one zone at once, would do. */
export const checkEntrySchema = z.object({
  name: z.string(),
  verdict: verdictSchema,
  headline: z.string().describe('A few words, such as "strands postgres-0".'),
  cause: z.string().describe("The same, to follow the verdict's word. Empty where it is safe."),
  findings: z.array(findingSchema).describe("Risks and blockers."),
});
export type CheckEntry = z.infer<typeof checkEntrySchema>;

export const checkRequestSchema = previewRequestSchema
  .partial({ nodes: true })
  .extend({
    namespaces: z
      .array(z.string().min(1).max(63))
      .min(1)
      .optional()
      .describe("Only findings about their workloads count."),
    onlyNew: z.boolean().optional().describe("Only findings that `assume.apply` brings count."),
  })
  .refine(({ onlyNew, assume }) => !onlyNew || assume?.apply?.length, "What is new needs manifests to apply.");
export type CheckRequest = z.infer<typeof checkRequestSchema>;

export const checkSchema = z.object({
  verdict: verdictSchema.describe("The worst of the nodes', and at least risky while one of them is not Ready."),
  madeAt: time,
  roll: z.boolean().describe("The nodes are judged as steps of one roll, and not each as a drain."),
  unreadable: z.array(z.string()).describe("The kinds that the verdicts depend on, and that may not be listed."),
  caveats: z.array(z.string()).describe("What holds of the cluster as a whole."),
  others: z
    .array(z.object({ title: z.string(), verdict: verdictSchema, nodes: z.array(z.string()) }))
    .describe("The risks and blockers that are about no workload."),
  whatIf: whatIfSchema.optional(),
  nodes: z.array(checkEntrySchema).describe("Safest first."),
  zones: z.array(
    checkEntrySchema.extend({
      lost: checkEntrySchema.optional().describe("If its nodes, 200 at most, all failed at once."),
    }),
  ),
  workloads: z
    .array(
      z.object({
        workload: workloadRefSchema,
        contact: z.string(),
        verdict: verdictSchema,
        titles: z.array(z.string()).describe("One for each kind of risk or blocker."),
        nodes: z.array(z.string()).describe("Those whose drain it blocks or is harmed by."),
      }),
    )
    .describe("Those that block a drain or are harmed by one, worst first."),
  pools: z.array(
    z.object({
      name: z.string().describe("Empty for the nodes that are in none."),
      nodes: z.number(),
      spare: z
        .number()
        .describe("How many of its nodes can be away together with a place for their pods, with no new node."),
      atLeast: z.boolean().describe("The search stopped there."),
      growth: z.array(z.string()).describe("What is known of its autoscaling."),
    }),
  ),
});
export type Check = z.infer<typeof checkSchema>;
