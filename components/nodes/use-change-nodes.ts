import { useState } from "react";
import { isPassing } from "@/components/api/http";
import { nodePath } from "@/components/api/paths";
import { useApi } from "@/components/api/use-api";
import { messageOf } from "@/lib/api/errors";
import { type NodeRow, shownNodeSchema } from "@/lib/api/nodes";

export interface NodeChange {
  state: "sending" | "done" | "failed";
  message?: string;
}

interface Changing {
  /** By name, for the nodes that have been tried. */
  changes: ReadonlyMap<string, NodeChange>;
  /** Changes those that are not done, one by one. It rejects unless all are done in the end. */
  change: (body: object, stop: AbortSignal) => Promise<void>;
}

/** Each request carries the node as it was shown, and the server refuses it if that no longer holds. */
export function useChangeNodes(action: "cordon" | "uncordon", nodes: NodeRow[]): Changing {
  const api = useApi();
  const [changes, setChanges] = useState<Changing["changes"]>(new Map());
  const note = (name: string, change: NodeChange): void => setChanges((before) => new Map(before).set(name, change));

  async function change(body: object, stop: AbortSignal): Promise<void> {
    const failures: unknown[] = [];
    for (const node of nodes.filter(({ name }) => changes.get(name)?.state !== "done")) {
      // A request that has left is waited for: only its answer says whether the node was changed.
      if (stop.aborted) throw new Error("Stopped. The list shows which nodes were changed.");
      note(node.name, { state: "sending" });
      try {
        await api.post(`/api${nodePath(node.name)}/${action}`, { ...body, confirmed: shownNodeSchema.parse(node) });
        note(node.name, { state: "done" });
      } catch (error) {
        note(node.name, { state: "failed", message: messageOf(error) });
        // One node's refusal says nothing of the next, but a lost connection does.
        if (isPassing(error)) throw error;
        failures.push(error);
      }
    }
    if (failures.length > 1) throw new Error(`${failures.length} nodes were refused: the list says why.`);
    if (failures.length > 0) throw failures[0];
  }
  return { changes, change };
}
