import { z } from "zod";
import { keyOf, type ClusterObject, type Kind, type Meta, type ObjectOf, type Pod } from "@/lib/cluster/objects";
import { ownerOf } from "@/lib/cluster/owners/list";
import type { PodSpec } from "@/lib/cluster/pod-spec";
import { podWith } from "@/lib/cluster/pods";
import { annotations, flag, integer, labels, optional, text, texts, timeOf, timestamp } from "./fields";
import { sharing } from "./share";

/** Compiling a schema doubles its speed, and costs about as much as parsing this many objects. */
const WORTH_COMPILING = 200;

const name = text.refine((value) => value !== "", "expected a name");

export const metadata = z.object({
  name,
  ...optional({
    namespace: text,
    uid: text,
    resourceVersion: text,
    generation: integer,
    creationTimestamp: timestamp,
    deletionTimestamp: timestamp,
    labels,
    annotations,
    finalizers: texts,
    ownerReferences: z.array(
      z.object({ apiVersion: text, kind: text, name, ...optional({ uid: text, controller: flag }) }),
    ),
  }),
});
type Metadata = z.infer<typeof metadata>;

/** One kind of object: where the API serves it, what is kept of it, and how that becomes the model. */
export interface Resource {
  kind: Kind;
  /** Its kind in the API, where the model has another name for the part that is read. */
  servedAs?: string;
  apiVersion: string;
  plural: string;
  /** The part of the collection that is read, if not all of it. */
  only?: { namespace?: string; fieldSelector?: string; name?: string; reason?: string };
  /** It is watched, but is no part of a snapshot. */
  transient?: boolean;
  /** The kept fields, still in Kubernetes' shape. Like `convert`, it throws a ZodError for a malformed object. */
  trim(raw: unknown): object;
  /** `spec` is for a pod whose spec has been converted already. */
  convert(raw: unknown, spec?: PodSpec): ClusterObject;
}

interface Definition<K extends Kind, Shape extends z.ZodRawShape> extends Omit<Resource, "trim" | "convert"> {
  kind: K;
  scope: "namespace" | "cluster";
  shape: Shape;
  model(
    object: z.infer<z.ZodObject<Shape>> & { metadata: Metadata },
    spec?: PodSpec,
  ): Omit<ObjectOf<K>, keyof Meta | "kind">;
}

export function resource<K extends Kind, Shape extends z.ZodRawShape>(definition: Definition<K, Shape>): Resource {
  const { kind, servedAs, apiVersion, plural, only, transient, scope, shape, model } = definition;
  let schema = z.object({ metadata, ...shape });
  let uses = 0;
  function parse(raw: unknown): Parameters<typeof model>[0] {
    if (++uses === WORTH_COMPILING) schema = z.compile(schema);
    return schema.parse(raw) as Parameters<typeof model>[0];
  }
  return {
    kind,
    servedAs,
    apiVersion,
    plural,
    only,
    transient,
    trim: (raw) => ({ apiVersion, kind: servedAs ?? kind, ...parse(raw) }),
    convert(raw, spec) {
      const object = parse(raw);
      const namespace = scope === "namespace" ? object.metadata.namespace || "default" : "";
      const [meta, rest] = [toMeta(kind, namespace, object.metadata), model(object, spec)];
      return kind === "Pod" ? podWith(meta as Pod, rest) : (Object.assign(meta, rest) as unknown as ClusterObject);
    },
  };
}

/** Hand-written files give no UIDs, so an object and the references to it get the same made-up one. */
export const uidFor = (kind: string, namespace: string, name: string): string => `${kind}:${keyOf(namespace, name)}`;

const share = { labels: sharing(), annotations: sharing(), owner: sharing() };

function toMeta(kind: Kind, namespace: string, metadata: Metadata): Meta & { kind: Kind } {
  const owner =
    metadata.ownerReferences?.find(({ controller }) => controller) ??
    metadata.ownerReferences?.find((reference) => ownerOf(reference).recreatesPods);
  return {
    kind,
    key: keyOf(namespace, metadata.name),
    uid: metadata.uid || uidFor(kind, namespace, metadata.name),
    namespace,
    name: metadata.name,
    labels: share.labels(metadata.labels ?? {}),
    annotations: share.annotations(metadata.annotations ?? {}),
    createdAt: timeOf(metadata.creationTimestamp) ?? 0,
    deletedAt: timeOf(metadata.deletionTimestamp),
    owner:
      owner &&
      share.owner({
        apiVersion: owner.apiVersion,
        kind: owner.kind,
        name: owner.name,
        uid: owner.uid || uidFor(owner.kind, namespace, owner.name),
      }),
  };
}
