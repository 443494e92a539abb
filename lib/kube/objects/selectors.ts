import { z } from "zod";
import {
  selectorOf,
  type NodeSelector,
  type NodeSelectorTerm,
  type Requirement,
  type Selector,
} from "@/lib/cluster/selector";
import { labels, struct, text, texts } from "./fields";

export const operator = z.enum(["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]);
const requirements = z.array(z.object({ key: text, operator, values: texts.nullish() }));

export const labelSelector = struct({ matchLabels: labels, matchExpressions: requirements });
export const nodeSelectorTerm = struct({ matchExpressions: requirements, matchFields: requirements });
export const nodeSelector = struct({ nodeSelectorTerms: z.array(nodeSelectorTerm) });

const toRequirements = (list: z.infer<typeof requirements> | null | undefined): Requirement[] =>
  list?.map(({ key, operator, values }) => ({ key, operator, values: values ?? [] })) ?? [];

/** An absent selector stays absent: it means something else than an empty one. */
export const toSelector = (selector: z.infer<typeof labelSelector> | null | undefined): Selector | undefined =>
  selector ? [...selectorOf(selector.matchLabels ?? {}), ...toRequirements(selector.matchExpressions)] : undefined;

export const toNodeSelectorTerm = (term: z.infer<typeof nodeSelectorTerm> | null | undefined): NodeSelectorTerm => ({
  labels: toRequirements(term?.matchExpressions),
  fields: toRequirements(term?.matchFields),
});

export const toNodeSelector = (selector: z.infer<typeof nodeSelector> | null | undefined): NodeSelector | undefined =>
  selector ? (selector.nodeSelectorTerms ?? []).map(toNodeSelectorTerm) : undefined;
