import { setTimeout as sleep } from "node:timers/promises";
import { hash } from "node:crypto";
import { FollowedAnswer } from "@/lib/preview/followed-answer";
import type { Scenario } from "@/lib/preview/scenario";
import type { Scope } from "./caller";
import { readCluster } from "./reading";
import { authorizeReading } from "./rights";
import { changes, inSlices } from "./waiting";

/** Long enough for the changes of one `kubectl apply` to count as one. */
const REST_MS = 300;

/**
 * A digest of the answer about these nodes: at once, and whenever it changes. It asks the API server nothing, and is worked
 * out again only when something that it has read was written to.
 */
export async function watchAnswer(
  scope: Scope,
  request: Pick<Scenario, "nodes" | "options">,
  signal: AbortSignal,
): Promise<AsyncIterable<{ basis: string }>> {
  const cluster = await readCluster(scope);
  return (async function* () {
    const answer = new FollowedAnswer(request);
    signal.addEventListener(
      "abort",
      cluster.state.subscribe((change) => answer.notice(change)),
    );
    let sent: string | undefined;
    for await (const _ of changes(cluster.subscribe, signal, { restMs: REST_MS, idleMs: 30_000 })) {
      await authorizeReading(scope);
      if (sent !== undefined && cluster.health.stale) continue;
      const now = Date.now();
      const facts = await cluster.state.frozen((state) => inSlices(answer.current(state, { now })));
      const [basis, tookMs] = [hash("sha256", facts, "base64url"), Date.now() - now];
      if (basis !== sent) yield { basis };
      sent = basis;
      // On a cluster that never stops changing, one page takes at most a fifth of a core.
      await sleep(4 * tookMs, undefined, { ref: false });
    }
  })();
}
