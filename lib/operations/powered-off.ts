import { SluiceError } from "@/lib/api/errors";
import type { Options } from "@/lib/api/options";
import type { Node } from "@/lib/cluster/objects";
import { silenceOf } from "@/lib/drain/nodes/powered-off";
import type { Cluster } from "@/lib/runs/cluster";
import { until } from "./waiting";

/** Several times what a Lease has to be watched for. */
const PATIENCE_MS = 120_000;

const refusal = (cause: string): SluiceError =>
  new SluiceError(
    "conflict",
    `Nothing was changed. ${cause}. Out of service, its pods would be replaced while they may still write to their disks.`,
  );

/** With `poweredOff`, watches the nodes' Leases for as long as two renewals take, and refuses unless all are silent. */
export async function requireOff(
  { state, connection, onHeartbeats }: Cluster,
  nodes: readonly Node[],
  { poweredOff, podSelector }: Options,
  signal?: AbortSignal,
): Promise<void> {
  if (!poweredOff) return;
  if (podSelector)
    throw new SluiceError(
      "invalid",
      "A machine that is off runs no pod at all: leave out --pod-selector or --powered-off.",
    );
  const since = Date.now();
  // A snapshot has no Leases.
  const rehearsed = ({ name, ready }: Node): ReturnType<typeof silenceOf> =>
    ready === "Unknown" ? "silent" : { doubt: `${name} is not off: its kubelet still reports` };
  const answers = (): ReturnType<typeof silenceOf>[] =>
    nodes.map((node) => (connection ? silenceOf(state, state.get("Node", node.name) ?? node, since) : rehearsed(node)));
  const doubt = (): string | undefined => answers().find((answer) => typeof answer === "object")?.doubt;
  const isSettled = (): boolean => doubt() !== undefined || answers().every(Boolean);
  await until(
    onHeartbeats,
    isSettled,
    AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...(signal ? [signal] : [])]),
  );
  signal?.throwIfAborted();
  if (!answers().every((answer) => answer === "silent"))
    throw refusal(doubt() ?? "The Leases could not be read for long enough to show that the machine is off");
}
