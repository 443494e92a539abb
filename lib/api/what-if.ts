import { z } from "zod";
import { count, listed, verdictSchema } from "./common";
import { optionsSchema, type OptionsInput } from "./options";

export const MOST_ADDED_NODES = 1000;
const MOST_MANIFESTS = 2000;

export const addedNodesSchema = z.strictObject({
  like: z.string().min(1).max(253).describe("The name of a node."),
  count: z.int().min(0).max(MOST_ADDED_NODES).default(1),
});
export type AddedNodes = z.infer<typeof addedNodesSchema>;

export const assumeSchema = z
  .strictObject({
    addNodes: z
      .array(addedNodesSchema)
      .refine(
        (added) => added.reduce((sum, { count }) => sum + count, 0) <= MOST_ADDED_NODES,
        `Add at most ${MOST_ADDED_NODES} nodes.`,
      ),
    apply: z
      .array(z.record(z.string(), z.unknown()))
      .max(MOST_MANIFESTS, `Apply at most ${MOST_MANIFESTS} objects.`)
      .describe("Kubernetes objects, or Lists of them."),
    lose: z.boolean().describe("The nodes fail at once: no eviction, no budget, no order."),
  })
  .partial()
  .describe("What the preview supposes. None of it is done to the cluster.");
export type Assume = z.infer<typeof assumeSchema>;

export const isWhatIf = ({ addNodes = [], apply = [], lose = false }: Assume = {}): boolean =>
  lose || addNodes.length + apply.length > 0;

export const whatIfSchema = z.object({
  summary: z.string().describe("What is supposed, as a question."),
  changes: z.array(z.string()).describe("What each manifest did."),
  ignored: z.array(z.string()).describe("The manifests that have no bearing on a drain."),
  lose: z.boolean(),
  applied: z.boolean().describe("All that it supposes is so in the cluster already."),
});
export type WhatIf = z.infer<typeof whatIfSchema>;

/** Only a manifest can be found in the cluster: nobody can tell whether a node that has joined is a supposed one. */
export const whatIfWords = ({ summary, applied }: WhatIf): string =>
  `${summary} ${applied ? "The cluster is like that already." : "Sluice only supposes that."}`;

/** Something to merge into a request: options replace the request's, and the lists of `assume` are appended to its own. */
const amendmentSchema = z.object({
  options: z.partialRecord(optionsSchema.keyof(), z.union([z.boolean(), z.number(), z.string()])).optional(),
  assume: assumeSchema.optional(),
});
export type Amendment = z.infer<typeof amendmentSchema>;

export const fixStepSchema = amendmentSchema.extend({
  title: z.string(),
  cost: z.string().describe("What it takes, or gives up."),
  command: z.string().optional().describe("A shell command that makes the change to an object."),
  managedBy: z.string().optional().describe("The tool that manages the object, and may undo the command."),
  yaml: z.string().optional().describe("With `managedBy`: the change to make in the object's source."),
});
export type FixStep = z.infer<typeof fixStepSchema>;

export const fixSchema = fixStepSchema.extend({
  verdict: verdictSchema.describe("Of the whole preview with this fix, as simulated."),
  leaves: z.array(z.string()).describe("The risks and blockers that it brings, or leaves to the same workloads."),
});
export type Fix = z.infer<typeof fixSchema>;

export const wayToSafeSchema = amendmentSchema.extend({
  summary: z.string(),
  steps: z.array(fixStepSchema).describe("None of them can be left out."),
  verdict: verdictSchema.describe("With all the steps, as simulated."),
  remaining: z.array(z.string()).describe("The titles of the risks and blockers that are left."),
  complete: z.boolean().describe("False where the preview is too large for every fix to be tried."),
});
export type WayToSafe = z.infer<typeof wayToSafeSchema>;

/** One entry for each model. */
function summed(added: readonly AddedNodes[]): AddedNodes[] {
  const counts = new Map<string, number>();
  for (const { like, count } of added) counts.set(like, (counts.get(like) ?? 0) + count);
  return [...counts].flatMap(([like, count]) => (count > 0 ? [{ like, count }] : []));
}

export function amended<Base extends { options?: OptionsInput | Amendment["options"]; assume?: Assume }>(
  base: Base,
  ...amendments: readonly Amendment[]
): Base {
  const all = [base, ...amendments];
  const options = Object.assign({}, ...all.map(({ options }) => options)) as object;
  const addNodes = summed(all.flatMap(({ assume }) => assume?.addNodes ?? []));
  const apply = all.flatMap(({ assume }) => assume?.apply ?? []);
  const assume = {
    ...(addNodes.length > 0 && { addNodes }),
    ...(apply.length > 0 && { apply }),
    ...(all.some(({ assume }) => assume?.lose) && { lose: true }),
  };
  return {
    ...base,
    options: Object.keys(options).length > 0 ? options : undefined,
    assume: isWhatIf(assume) ? assume : undefined,
  };
}

/** "2 more nodes like green-1". */
export const moreNodes = (added: readonly AddedNodes[]): string =>
  listed(
    added.map(({ like, count: amount }) => `${count(amount, "more node")} like ${like}`),
    8,
  );
