import pLimit from "p-limit";
import { useState } from "react";
import { hasCode, isPassing } from "@/components/api/http";
import { nodePath } from "@/components/api/paths";
import { useApi } from "@/components/api/use-api";
import { uncordonInRounds } from "@/lib/api/cordons";
import { messageOf } from "@/lib/api/errors";
import { type NodeChanged, type NodeRow, shownNodeSchema } from "@/lib/api/nodes";
import { DEFAULT_OPTIONS } from "@/lib/api/options";

/** A browser opens six connections to a server, and the page needs some of them. */
const WAITS_AT_ONCE = 2;

export interface NodeChange {
  state: "sending" | "waiting" | "done" | "failed";
  message?: string;
}

interface Changing {
  /** As they were chosen, or as the server had them when it refused one for having changed. */
  shown: NodeRow[];
  /** By name, for the nodes that have been tried. */
  changes: ReadonlyMap<string, NodeChange>;
  /** Changes those that are not done, one by one. It rejects unless all are done in the end. */
  change: (body: object, stop: AbortSignal) => Promise<void>;
}

/** Each request carries the node as it is shown, and the server refuses it if that no longer holds. */
export function useChangeNodes(action: "cordon" | "uncordon", nodes: NodeRow[]): Changing {
  const api = useApi();
  const [shown, setShown] = useState(nodes);
  const [changes, setChanges] = useState<Changing["changes"]>(new Map());
  const note = (name: string, change: NodeChange): void => setChanges((before) => new Map(before).set(name, change));

  async function change(body: object, stop: AbortSignal): Promise<void> {
    const failures: unknown[] = [];
    const inTurn = pLimit(WAITS_AT_ONCE);

    async function changeOne(node: NodeRow, onWait: () => void): Promise<void> {
      const post = (more?: object, signal?: AbortSignal): Promise<NodeChanged> =>
        api.post(
          `/api${nodePath(node.name)}/${action}`,
          { ...body, ...more, confirmed: shownNodeSchema.parse(node) },
          signal,
        );
      // A request that does not wait is not cut short: only its answer says whether the node was changed.
      const ask = (nodeTimeoutSeconds: number): Promise<NodeChanged> =>
        nodeTimeoutSeconds > 0 ? inTurn(post, { nodeTimeoutSeconds }, stop) : post({ nodeTimeoutSeconds });
      note(node.name, { state: "sending" });
      try {
        if (action === "cordon") await post();
        else
          await uncordonInRounds(ask, DEFAULT_OPTIONS.nodeTimeoutSeconds, (message) => {
            note(node.name, { state: "waiting", message });
            onWait();
          });
        note(node.name, { state: "done" });
      } catch (error) {
        note(node.name, {
          state: "failed",
          message: stop.aborted && isPassing(error) ? "No longer waited for." : messageOf(error),
        });
        const now = hasCode(error, "conflict") && shownNodeSchema.safeParse(error.details.node).data;
        if (now) setShown((rows) => rows.map((row) => (row.name === node.name ? { ...row, ...now } : row)));
        failures.push(error);
      }
    }

    const left = shown.filter(({ name }) => changes.get(name)?.state !== "done");
    const begun: Promise<void>[] = [];
    for (const node of left) {
      // One node's refusal says nothing of the next, but a lost connection does.
      if (stop.aborted || failures.some(isPassing)) break;
      // A node that is not healthy yet holds no other up.
      await new Promise<void>((next) => begun.push(changeOne(node, next).then(next)));
    }
    await Promise.all(begun);
    if (stop.aborted && (begun.length < left.length || failures.length > 0))
      throw new Error("Stopped. The list shows which nodes were changed.");
    if (failures.length > 1 && !failures.some(isPassing))
      throw new Error(`${failures.length} nodes were refused: the list says why.`);
    if (failures.length > 0) throw failures.find(isPassing) ?? failures[0];
  }
  return { shown, changes, change };
}
