import { SluiceError } from "@/lib/api/errors";
import type { CordonNote } from "@/lib/api/nodes";
import type { Node } from "@/lib/cluster/objects";
import { noteOf } from "@/lib/drain/nodes/claims";
import type { Scope } from "./caller";
import { readCluster, requireCurrent, requireNodes } from "./reading";
import { authorize, nameOf, RIGHTS } from "./rights";
import { until } from "./waiting";

const ATTEMPTS = 3;
const CACHE_MS = 2000;

async function patchNode(
  scope: Scope,
  name: string,
  unschedulable: boolean,
  note: (live: Node) => CordonNote | null,
): Promise<void> {
  await authorize(scope, [RIGHTS.patchNode(name)]);
  const cluster = await requireCurrent(await readCluster(scope));
  for (let attempt = 1; attempt <= ATTEMPTS; attempt += 1) {
    const [live] = requireNodes(cluster.state, [name]);
    if (!live) return;
    // A run's claim stays, so that the run notices what was done to its node.
    const claim = noteOf(live)?.run ? noteOf(live) : undefined;
    const next = claim ?? note(live);
    if (live.unschedulable === unschedulable && next === noteOf(live)) return;
    const { resourceVersion } = live;
    const result = await cluster.send(
      { action: "patch-node", node: name, resourceVersion, unschedulable, note: next },
      scope.sluice.closed,
    );
    if (result.outcome === "refused" && result.cause !== "conflict") {
      const doubt = result.cause === "uncertain" ? "may not have been" : "was not";
      throw new SluiceError(
        result.cause === "forbidden" ? "forbidden" : "unreachable",
        `Node ${name} ${doubt} changed: ${result.message}`,
      );
    }
    // The reply waits for the cache, so that whoever reads next sees the change.
    await until(cluster.subscribe, () => cluster.state.get("Node", name) !== live, AbortSignal.timeout(CACHE_MS));
    if (result.outcome === "done") return;
  }
  throw new SluiceError("conflict", `Node ${name} keeps changing, so it was left as it is: try again.`);
}

export async function cordonNode(scope: Scope, name: string, reason?: string): Promise<void> {
  const note = { by: await nameOf(scope), reason: reason || undefined, at: new Date().toISOString() };
  await patchNode(scope, name, true, (live) => (live.unschedulable && !reason ? noteOf(live) : note));
}

export const uncordonNode = (scope: Scope, name: string): Promise<void> => patchNode(scope, name, false, () => null);
