import { ZodError, z } from "zod";
import { SluiceError } from "@/lib/api/errors";
import type { ClusterObject } from "@/lib/cluster/objects";
import { ClusterState } from "@/lib/cluster/state";
import type { Resource } from "./resource";
import { resourceFor } from "./resources";

const identity = z.object({ metadata: z.object({ name: z.string(), namespace: z.string().optional() }) });

/** Names the object and the field, never the value. */
function malformed({ kind }: Resource, raw: unknown, { issues: [issue] }: ZodError): SluiceError {
  const { namespace, name } = identity.safeParse(raw).data?.metadata ?? {};
  const subject = name ? `${kind} ${namespace ? `${namespace}/` : ""}${name}` : `A ${kind}`;
  const fault = issue?.message.replace(/^Invalid \w+: /, "");
  return new SluiceError("invalid", `${subject} has a bad ${z.core.toDotPath(issue?.path ?? [])} (${fault})`);
}

function explained<T>(resource: Resource, raw: unknown, read: (raw: unknown) => T): T {
  try {
    return read(raw);
  } catch (error) {
    throw error instanceof ZodError ? malformed(resource, raw, error) : error;
  }
}

export const convert = (resource: Resource, raw: unknown): ClusterObject => explained(resource, raw, resource.convert);

export const trim = (resource: Resource, raw: unknown): object => explained(resource, raw, resource.trim);

/** The cluster that these Kubernetes objects make up. Kinds that play no part in a drain are ignored. */
export function stateOf(objects: Iterable<unknown>): ClusterState {
  const state = new ClusterState();
  for (const raw of objects) {
    const resource = raw instanceof Object && resourceFor(raw);
    if (resource) state.put(convert(resource, raw));
  }
  return state;
}
