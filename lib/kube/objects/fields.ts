/**
 * Building blocks of the schemas. A schema drops every field that it does not name,
 * which is what keeps secrets out of the cache and out of snapshots.
 */
import { z } from "zod";
import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { isQuantity } from "@/lib/cluster/quantity";

type Nullish<Shape extends z.ZodRawShape> = { [Name in keyof Shape]: z.ZodOptional<z.ZodNullable<Shape[Name]>> };

/** As in Kubernetes, any field may be missing or null. */
export const optional = <Shape extends z.ZodRawShape>(shape: Shape): Nullish<Shape> =>
  Object.fromEntries(Object.entries(shape).map(([name, field]) => [name, z.nullish(field)])) as Nullish<Shape>;

export const struct = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Nullish<Shape>> =>
  z.object(optional(shape));

/** YAML reads `cpu: 2` as a number and `spot: true` as a boolean. */
export const text = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "boolean" || value === null ? String(value ?? "") : value),
  z.string("expected text"),
);
export const texts = z.array(text);
export const integer = z.int();
export const flag = z.boolean();
export const timestamp = z.iso.datetime({ offset: true, error: "expected a time such as 2025-06-02T09:00:00Z" });
export const labels = z.record(z.string(), text);

const KEPT_ANNOTATIONS = new Set<string>(Object.values(ANNOTATIONS));

function keptAnnotations(all: unknown): unknown {
  if (typeof all !== "object" || !all || Array.isArray(all)) return all;
  const kept: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(all))
    if (KEPT_ANNOTATIONS.has(name) && value !== undefined) kept[name] = value;
  return kept;
}

export const annotations = z.preprocess(keptAnnotations, labels);

/** The API takes any exponent. One pod that asks for 1e2000 must not make its whole cluster unreadable. */
export const quantity = text
  .overwrite((amount) => amount.replace(/(?<=[eE]\+?)[1-9]\d{2,}$/, "99"))
  .refine(isQuantity, "expected a quantity such as 250m or 1Gi");
export const quantities = z.record(z.string(), quantity);
export const intOrPercent = z.union(
  [integer, z.string().regex(/^\d+%$/, "expected a whole number or a percentage")],
  "expected a whole number or a percentage",
);

/** Unquoted in YAML, True and False are booleans. */
export const conditionStatus = z.union([z.string(), flag.transform((value) => (value ? "True" : "False"))]);
export const conditions = z.array(
  z.object({
    type: text,
    status: conditionStatus,
    ...optional({ reason: text, message: text, lastTransitionTime: timestamp }),
  }),
);
type Conditions = z.infer<typeof conditions>;

export const conditionOf = (list: Conditions | null | undefined, type: string): Conditions[number] | undefined =>
  list?.find((condition) => condition.type === type);

export const timeOf = (time: string | null | undefined): number | undefined => (time ? Date.parse(time) : undefined);
