/** Raw Kubernetes objects, typed only where the builders and the sandbox read them. */
import type { OwnerRef } from "@/lib/cluster/objects";
import type { Labels } from "@/lib/cluster/selector";
import type { Taint, Toleration } from "@/lib/cluster/taints";

export type Json = Record<string, unknown>;

export interface Metadata extends Json {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  deletionGracePeriodSeconds?: number;
  labels?: Labels;
  annotations?: Labels;
  finalizers?: string[];
  ownerReferences?: (OwnerRef & { controller?: boolean })[];
}

export interface Template {
  metadata: Pick<Metadata, "labels" | "annotations">;
  spec: Spec;
}

export interface Spec extends Json {
  nodeName?: string;
  nodeSelector?: Labels;
  priorityClassName?: string;
  containers?: { name: string; image: string }[];
  tolerations?: Partial<Toleration>[];
  volumes?: Json[];
  unschedulable?: boolean;
  taints?: (Pick<Taint, "key" | "effect"> & { value?: string })[];
  replicas?: number;
  template?: Template;
  ordinals?: { start: number };
  volumeClaimTemplates?: { metadata: { name: string } }[];
  volumeName?: string;
}

export interface Condition extends Json {
  type: string;
  status: string;
  reason?: string;
  message?: string;
}

export interface Status extends Json {
  phase?: string;
  conditions?: Condition[];
  observedGeneration?: number;
}

export interface Manifest extends Json {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  spec?: Spec;
  status?: Status;
}

/** Builders return one manifest or several, and are listed side by side. */
export type Part = Manifest | readonly Part[];

export const manifests = (...parts: readonly Part[]): Manifest[] =>
  parts.flatMap((part) => ("kind" in part ? part : part.flatMap((inner) => manifests(inner))));

const isJson = (value: unknown): value is Json => typeof value === "object" && value !== null && !Array.isArray(value);

/** A JSON merge patch: objects merge, null removes, and anything else replaces. */
export function merged<T extends object>(target: T, patch: object = {}): T {
  const result = { ...target } as Json;
  for (const [key, value] of Object.entries(patch as Json)) {
    const present = result[key];
    if (value === null) delete result[key];
    else if (value !== undefined) result[key] = isJson(value) ? merged(isJson(present) ? present : {}, value) : value;
  }
  return result as T;
}

export const conditionOf = (object: Manifest, type: string): Condition | undefined =>
  object.status?.conditions?.find((condition) => condition.type === type);
