import type { PodRef, Refusal, StepResult } from "@/lib/api/steps";
import type { Connection } from "./connection";
import { withController } from "./http/abort";
import { Slots } from "./http/slots";
import { refusalFor } from "./refusals";
import { patchNode, removePod } from "./requests";

export interface DryRunRequest {
  nodes: readonly string[];
  pods: readonly PodRef[];
  disableEviction?: boolean;
}

export interface Refusals {
  /** By name. */
  nodes: Map<string, Refusal>;
  /** By UID. */
  pods: Map<string, Refusal>;
}

/** Fewer than the connection allows, so that a large preview leaves room for a running drain. */
const IN_FLIGHT = 12;
const SLOT_LEASE_MS = 1000;
/** Just over a webhook's default timeout, so that the server can still say which one hangs. */
const TIMEOUT_MS = 12_000;
const TOTAL_SECONDS = 60;

/** Asks the API server, once each and changing nothing, whether it would cordon these nodes and remove these pods. */
export function dryRun(connection: Connection, request: DryRunRequest, abort?: AbortSignal): Promise<Refusals> {
  return withController([abort], async (controller) => {
    const limits = { signal: controller.signal, timeoutMs: TIMEOUT_MS };
    const slots = new Slots(IN_FLIGHT, SLOT_LEASE_MS);
    const refusals: Refusals = { nodes: new Map(), pods: new Map() };

    async function check(into: Map<string, Refusal>, id: string, send: () => Promise<StepResult>): Promise<void> {
      try {
        const result = await slots.run(send, controller.signal);
        if (result.outcome !== "refused") return;
        const { outcome, ...refusal } = result;
        into.set(id, refusal);
      } catch (error) {
        into.set(id, refusalFor(error));
      }
    }

    const cordon = (node: string): Promise<StepResult> =>
      patchNode(connection, node, { spec: { unschedulable: true } }, { ...limits, dryRun: "All" });
    const action = request.disableEviction ? "delete" : "evict";
    const late = new Error(`The server's dry run did not get to it within ${TOTAL_SECONDS} s.`);
    const timer = setTimeout(() => controller.abort(late), TOTAL_SECONDS * 1000);
    await Promise.all([
      ...request.nodes.map((node) => check(refusals.nodes, node, () => cordon(node))),
      ...request.pods.map((pod) =>
        check(refusals.pods, pod.uid, () => removePod(connection, { action, pod, dryRun: true }, limits)),
      ),
    ]);
    clearTimeout(timer);
    abort?.throwIfAborted();
    return refusals;
  });
}
