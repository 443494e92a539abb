import { z } from "zod";
import type { Connection } from "./connection";
import type { Resource } from "./objects/resource";
import { groupOf } from "./objects/resources";
import { StatusError } from "./status-error";

export interface ListOptions {
  /** 0 asks for everything at once. */
  chunkSize?: number;
  fieldSelector?: string;
  signal?: AbortSignal;
}

const CHUNK_SIZE = 500;

const pageSchema = z.object({
  metadata: z.object({ resourceVersion: z.string().default(""), continue: z.string().optional() }),
  items: z.array(z.unknown()).nullable(),
});
type Page = z.infer<typeof pageSchema>;

export const versionPath = (apiVersion: string): string => `/${groupOf(apiVersion) ? "apis" : "api"}/${apiVersion}`;

/** Across all namespaces, unless the resource names one. */
export const collectionPath = ({ apiVersion, plural, only }: Resource): string =>
  `${versionPath(apiVersion)}${only?.namespace ? `/namespaces/${only.namespace}` : ""}/${plural}`;

/** As RBAC names it. */
export const rightTo = (verb: string, { apiVersion, plural }: Resource): string =>
  `${verb} ${[plural, groupOf(apiVersion)].filter(Boolean).join(".")}`;

/** Without these nothing can be said about a drain. */
export const isEssential = ({ kind }: Resource): boolean => kind === "Node" || kind === "Pod";

/** A consistent list. The server prepares the next page while the caller works on this one. */
export async function* listPages(
  connection: Connection,
  resource: Resource,
  { chunkSize = CHUNK_SIZE, fieldSelector, signal }: ListOptions,
): AsyncGenerator<{ items: unknown[]; resourceVersion: string }> {
  async function fetchPage(token?: string): Promise<Page> {
    const query = {
      limit: chunkSize || undefined,
      fieldSelector: fieldSelector ?? resource.only?.fieldSelector,
      continue: token,
    };
    const path = collectionPath(resource);
    const reply = await connection.request({ path, query, signal, patient: true, skipsQueue: !fieldSelector });
    const page = reply.ok && pageSchema.safeParse(reply.body).data;
    if (page) return page;
    const message = reply.ok ? "the answer is not a Kubernetes list" : reply.message;
    throw new StatusError(connection, { ...reply, message }, rightTo("list", resource));
  }

  let next: Promise<Page> | undefined = fetchPage();
  while (next) {
    const { metadata, items }: Page = await next;
    next = metadata.continue ? fetchPage(metadata.continue) : undefined;
    // It may fail while the caller is busy, or after the caller has left.
    next?.catch(() => undefined);
    yield { items: items ?? [], resourceVersion: metadata.resourceVersion };
  }
}
