import { z } from "zod";
import type { NodeEvent } from "@/lib/api/nodes";
import type { Connection } from "./connection";
import { integer, struct, text, timeOf, timestamp } from "./objects/fields";
import { StatusError } from "./status-error";

/** Events about objects outside namespaces live here. */
export const NODE_EVENTS_NAMESPACE = "default";
const MOST_EVENTS = 100;

/** The older fields and those of events.k8s.io, since a writer fills in one set or the other. */
const event = struct({
  metadata: struct({ creationTimestamp: timestamp }),
  type: text,
  reason: text,
  message: text,
  count: integer,
  lastTimestamp: timestamp,
  eventTime: timestamp,
  series: struct({ count: integer, lastObservedTime: timestamp }),
  source: struct({ component: text }),
  reportingComponent: text,
});

/** What `kubectl describe node` lists, newest first. By name, since a kubelet gives the name in place of the UID. */
export async function listNodeEvents(connection: Connection, node: string, signal?: AbortSignal): Promise<NodeEvent[]> {
  const reply = await connection.request({
    path: `/api/v1/namespaces/${NODE_EVENTS_NAMESPACE}/events`,
    query: { fieldSelector: `involvedObject.kind=Node,involvedObject.name=${node}` },
    signal,
  });
  if (!reply.ok) throw new StatusError(connection, reply, "list events");
  return (struct({ items: z.array(event) }).parse(reply.body).items ?? [])
    .map((each) => ({
      warning: each.type === "Warning",
      reason: each.reason ?? "",
      message: each.message ?? "",
      source: each.source?.component || each.reportingComponent || "",
      count: each.series?.count ?? each.count ?? 1,
      at:
        timeOf(
          each.series?.lastObservedTime ?? each.lastTimestamp ?? each.eventTime ?? each.metadata?.creationTimestamp,
        ) ?? 0,
    }))
    .sort((a, b) => b.at - a.at)
    .slice(0, MOST_EVENTS);
}
