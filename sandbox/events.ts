import { randomUUID } from "node:crypto";
import type { Manifest } from "@/lib/sample/manifest";
import { timestamp } from "@/lib/sample/statuses";
import type { Api } from "./api";

export interface PodEvent {
  type: "Normal" | "Warning";
  component: string;
  reason: string;
  message: string;
}

export function recordEvent(api: Api, pod: Manifest, { component, ...event }: PodEvent): Promise<unknown> {
  const { namespace, name, uid } = pod.metadata;
  const now = timestamp(Date.now());
  return api.create({
    apiVersion: "v1",
    kind: "Event",
    metadata: { namespace, name: `${name}.${randomUUID()}` },
    involvedObject: { apiVersion: "v1", kind: "Pod", namespace, name, uid },
    source: { component },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
    ...event,
  });
}
