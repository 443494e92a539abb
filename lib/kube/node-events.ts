import { coreV1 } from "./client";
import type { Connection } from "./connection";

const TIMEOUT_MS = 5000;
const LONGEST_MESSAGE = 1000;

/** Shows in `kubectl describe node`. It is a courtesy, so it is skipped quietly where rights or the network fail. */
export async function recordNodeEvent(
  connection: Connection,
  node: { name: string; uid: string },
  { reason, message, warning }: { reason: string; message: string; warning?: boolean },
): Promise<void> {
  const now = new Date();
  const body = {
    apiVersion: "v1",
    kind: "Event",
    metadata: { generateName: `${node.name.slice(0, 50).replace(/\W+$/, "")}-` },
    involvedObject: { apiVersion: "v1", kind: "Node", name: node.name, uid: node.uid },
    type: warning ? "Warning" : "Normal",
    reason,
    message: message.slice(0, LONGEST_MESSAGE),
    source: { component: "sluice" },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
  // Events about objects outside namespaces live in `default`.
  await coreV1(connection, (api) => api.createNamespacedEvent("default", body), { timeoutMs: TIMEOUT_MS }).catch(
    () => undefined,
  );
}
