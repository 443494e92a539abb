import { whoRan } from "@/lib/api/record";
import type { Run } from "@/lib/drain/run";
import type { Connection } from "@/lib/kube/connection";
import { recordNodeEvent } from "@/lib/kube/node-events";
import type { Entry } from "./journal";

/** Leaves a Kubernetes Event on a node when its drain starts and when it ends, for `kubectl describe`. */
export async function announce(connection: Connection, entry: Entry, run: Run): Promise<void> {
  const { id, by, reason } = run.plan;
  if (entry.type === "node-cordoned") {
    const node = run.nodes.get(entry.node);
    const message = `Run ${id} by ${whoRan({ by, resumedBy: run.resumedBy })}${reason ? `: ${reason}` : ""}`;
    if (node) await recordNodeEvent(connection, node, { reason: "DrainStarted", message, warning: false });
  }
  if (entry.type === "node-released") {
    const node = run.nodes.get(entry.node);
    const outcome = run.ending ? `${run.ending.state}. ${run.ending.message}` : "has returned the node.";
    const warning = run.ending?.state === "failed" || run.ending?.state === "degraded";
    if (node)
      await recordNodeEvent(connection, node, { reason: "DrainEnded", message: `Run ${id} ${outcome}`, warning });
  }
}
