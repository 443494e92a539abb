import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { basisOf } from "@/lib/preview/basis";
import type { Scope } from "./caller";
import { readCluster } from "./reading";
import { authorizeReading } from "./rights";
import { changes, inSlices } from "./waiting";

/** Long enough for the changes of one `kubectl apply` to count as one. */
const REST_MS = 300;

/** A digest of what a preview of these nodes rests on: at once, and whenever it changes. It asks the API server nothing. */
export async function watchBasis(
  scope: Scope,
  nodes: readonly string[],
  signal: AbortSignal,
): Promise<AsyncIterable<{ basis: string }>> {
  const cluster = await readCluster(scope);
  return (async function* () {
    let sent: string | undefined;
    for await (const _ of changes(cluster.subscribe, signal, { restMs: REST_MS, idleMs: 30_000 })) {
      await authorizeReading(scope);
      if (sent !== undefined && cluster.health.stale) continue;
      const [began, hash] = [Date.now(), createHash("sha256")];
      const add = (facts: unknown): void => void hash.update(JSON.stringify(facts));
      await cluster.state.frozen((state) => inSlices(basisOf(state, nodes, add)));
      const [basis, tookMs] = [hash.digest("base64url"), Date.now() - began];
      if (basis !== sent) yield { basis };
      sent = basis;
      // On a cluster that never stops changing, one page takes at most a fifth of a core.
      await sleep(4 * tookMs, undefined, { ref: false });
    }
  })();
}
