import type { PodRef, Refusal, StepResult } from "@/lib/api/steps";
import type { CallOptions } from "./client";
import type { Connection } from "./connection";
import { withController } from "./http/abort";
import { Slots } from "./http/slots";
import { refusalFor } from "./refusals";
import { patchNode, removePod } from "./requests";

export interface DryRunRequest {
  nodes: readonly string[];
  pods: readonly PodRef[];
  disableEviction?: boolean;
  onReply?: CallOptions["onReply"];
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

/** Sends one dry run when its turn comes. One that gets no answer in time resolves with the refusal that says so. */
export type Ask = <T>(send: (limits: CallOptions) => Promise<T>) => Promise<T | ({ outcome: "refused" } & Refusal)>;

/** Lends `work` the way to send many dry runs, a few at a time and within one deadline. */
export function inTurns<T>(abort: AbortSignal | undefined, work: (ask: Ask) => Promise<T>): Promise<T> {
  return withController([abort], async (controller) => {
    const { signal } = controller;
    const slots = new Slots(IN_FLIGHT, SLOT_LEASE_MS);
    const late = new Error(`The server's dry run did not get to it within ${TOTAL_SECONDS} s.`);
    const timer = setTimeout(() => controller.abort(late), TOTAL_SECONDS * 1000);
    const result = await work((send) =>
      slots
        .run(() => send({ signal, timeoutMs: TIMEOUT_MS }), signal)
        .catch((error: unknown) => ({ outcome: "refused" as const, ...refusalFor(error) })),
    ).finally(() => clearTimeout(timer));
    abort?.throwIfAborted();
    return result;
  });
}

export function refusalIn(result: StepResult): Refusal | undefined {
  if (result.outcome !== "refused") return undefined;
  const { outcome, ...refusal } = result;
  return refusal;
}

/** Asks the API server, once each and changing nothing, whether it would cordon these nodes and remove these pods. */
export function dryRun(connection: Connection, request: DryRunRequest, abort?: AbortSignal): Promise<Refusals> {
  const { nodes, pods, disableEviction, onReply } = request;
  const action = disableEviction ? "delete" : "evict";
  const refusals: Refusals = { nodes: new Map(), pods: new Map() };
  return inTurns(abort, async (ask) => {
    async function check(
      into: Map<string, Refusal>,
      id: string,
      send: (limits: CallOptions) => Promise<StepResult>,
    ): Promise<void> {
      const refusal = refusalIn(await ask((limits) => send({ ...limits, onReply })));
      if (refusal) into.set(id, refusal);
    }
    const cordon = { spec: { unschedulable: true } };
    await Promise.all([
      ...nodes.map((node) =>
        check(refusals.nodes, node, (options) => patchNode(connection, node, cordon, { ...options, dryRun: "All" })),
      ),
      ...pods.map((pod) =>
        check(refusals.pods, pod.uid, (options) => removePod(connection, { action, pod, dryRun: true }, options)),
      ),
    ]);
    return refusals;
  });
}
