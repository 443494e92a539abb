import { z } from "zod";
import { SluiceError } from "./errors";

export type RawObject = Record<string, unknown>;

const objectSchema = z.record(z.string(), z.unknown());
const listSchema = z.object({ kind: z.string().endsWith("List"), items: z.array(z.unknown()).nullable() });

/** The objects in these documents, out of their Lists. Anything else is left for its reader to refuse. */
export const objectsIn = (documents: readonly unknown[]): unknown[] =>
  documents.flatMap((document) => {
    const items = Array.isArray(document) ? (document as unknown[]) : listSchema.safeParse(document).data?.items;
    return items === undefined ? [document].filter((value) => value !== null) : (items ?? []);
  });

const MAY_HOLD_SECRETS = ["data", "stringData", "binaryData", "command", "args"];
const BEARS_ON_DRAINS =
  /^(helm\.sh\/hook$|sluice\/min-ready$|karpenter\.sh\/|(cluster-autoscaler|storageclass)\.kubernetes\.io\/)/;
/** Their keys are the user's own words. */
const LABEL_MAPS = ["labels", "matchLabels", "nodeSelector", "selector"];

/** What bears on a drain: that there is a probe or a hook, how long it sleeps, and where a variable comes from. */
const handlerSchema = z.object({ sleep: z.object({ seconds: z.number() }).optional() });
const referencesSchema = z.array(z.object({ valueFrom: objectSchema.optional() }));

const DEEPEST = 100;

function stripped(value: unknown, depth = 0): unknown {
  if (depth > DEEPEST) throw new SluiceError("invalid", `A manifest is nested over ${DEEPEST} levels deep.`);
  if (Array.isArray(value)) return value.map((item) => stripped(item, depth + 1));
  const fields = objectSchema.safeParse(value).data;
  if (!fields) return value;
  const kept = Object.entries(fields).flatMap(([name, field]): [string, unknown][] => {
    if (MAY_HOLD_SECRETS.includes(name) || /^(managedFields|openAPIV3Schema)$/.test(name)) return [];
    if (name === "env") return [[name, referencesSchema.safeParse(field).data]];
    if (/Probe$|^(preStop|postStart)$/.test(name)) return [[name, handlerSchema.safeParse(field).data]];
    if (name !== "annotations") return [[name, LABEL_MAPS.includes(name) ? field : stripped(field, depth + 1)]];
    const annotations = Object.entries(objectSchema.safeParse(field).data ?? {});
    return [[name, Object.fromEntries(annotations.filter(([key]) => BEARS_ON_DRAINS.test(key)))]];
  });
  return Object.fromEntries(kept);
}

/** Manifests as they may travel in a request or a link: without data, variables, commands and most annotations. */
export const withoutSecrets = (objects: readonly object[]): RawObject[] =>
  objects.map((object) => stripped(object)) as RawObject[];
