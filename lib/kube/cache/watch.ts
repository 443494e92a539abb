import { z } from "zod";
import { SluiceError } from "@/lib/api/errors";
import type { Connection } from "../connection";
import { parseJson, statusOf } from "../http/reply";
import { collectionPath, rightTo } from "../list";
import type { Resource } from "../objects/resource";
import { StatusError } from "../status-error";

const eventSchema = z.object({
  type: z.enum(["ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR"]),
  object: z.unknown(),
});
const versioned = z.object({ metadata: z.object({ resourceVersion: z.string() }) });

export interface WatchEvent {
  type: Exclude<z.infer<typeof eventSchema>["type"], "ERROR">;
  object: unknown;
  resourceVersion: string;
}

export interface WatchOptions {
  resourceVersion: string;
  /** The server ends the watch after this long. One that outlives it by `graceMs` is taken for dead. */
  seconds: number;
  graceMs: number;
  signal: AbortSignal;
  onOpen(): void;
  onEvent(event: WatchEvent): Promise<void> | undefined;
}

/** The watch cannot go on from its resource version, usually because that has expired. */
export class Expired extends SluiceError {
  constructor({ plural }: Resource, cause: string) {
    super("unreachable", `The watch on ${plural} lost its place (${cause}), so they are being listed again.`);
  }
}

function parseEvent(resource: Resource, line: string): WatchEvent {
  const event = eventSchema.safeParse(parseJson(line)).data;
  if (event?.type === "ERROR") throw new Expired(resource, statusOf(event.object)?.message ?? "an error event");
  const resourceVersion = versioned.safeParse(event?.object).data?.metadata.resourceVersion;
  if (!event || resourceVersion === undefined) throw new Expired(resource, "an unreadable event");
  return { type: event.type, object: event.object, resourceVersion };
}

/** One watch request. Resolves when the server ends it cleanly. */
export async function watch(connection: Connection, resource: Resource, options: WatchOptions): Promise<void> {
  const { resourceVersion, seconds, graceMs, signal } = options;
  const reply = await connection.request({
    path: collectionPath(resource),
    query: {
      watch: "true",
      allowWatchBookmarks: "true",
      resourceVersion,
      timeoutSeconds: seconds,
      fieldSelector: resource.only?.fieldSelector,
    },
    signal,
    timeoutMs: graceMs,
    skipsQueue: true,
    async read(response, allow) {
      allow(seconds * 1000 + graceMs);
      options.onOpen();
      // A line that is cut short is dropped here and sent again on the next watch.
      let unfinished = "";
      for await (const chunk of response.setEncoding("utf8")) {
        const lines = (unfinished + (chunk as string)).split("\n");
        unfinished = lines.pop() ?? "";
        for (const line of lines) {
          signal.throwIfAborted();
          if (line.trim()) await options.onEvent(parseEvent(resource, line));
        }
      }
    },
  });
  if (reply.status === 410) throw new Expired(resource, reply.message);
  if (!reply.ok) throw new StatusError(connection, reply, rightTo("watch", resource));
}
