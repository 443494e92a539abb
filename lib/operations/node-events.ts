import { isSluiceError } from "@/lib/api/errors";
import type { NodeEvents } from "@/lib/api/nodes";
import { listNodeEvents, NODE_EVENTS_NAMESPACE } from "@/lib/kube/list-node-events";
import { isAllowed } from "@/lib/kube/reviews";
import { subjectOf, type Scope } from "./caller";
import { readCluster, requireNodes } from "./reading";

const RIGHT = { verb: "list", group: "", resource: "events", namespace: NODE_EVENTS_NAMESPACE };

const unavailable = (why: string): NodeEvents => ({ events: [], unavailable: why });

const denied = (who: string): NodeEvents =>
  unavailable(
    `${who} may not list events in namespace ${RIGHT.namespace}: ask a cluster administrator for that right.`,
  );

/** Events are not cached, so they are listed on request. A missing right is said, and never reads as "none". */
export async function getNodeEvents(scope: Scope, name: string, signal?: AbortSignal): Promise<NodeEvents> {
  const { connection, state } = await readCluster(scope);
  requireNodes(state, [name]);
  if (!connection) return unavailable("A rehearsal has no events.");
  const subject = subjectOf(scope.caller);
  if (subject && !(await isAllowed(connection, RIGHT, subject))) return denied(subject.name);
  try {
    return { events: await listNodeEvents(connection, name, signal) };
  } catch (error) {
    if (isSluiceError(error) && error.code === "forbidden") return denied("Sluice");
    throw error;
  }
}
