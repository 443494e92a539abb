import { describeCordon } from "@/lib/api/cordons";
import { SluiceError } from "@/lib/api/errors";
import { shownNodeSchema, type CordonNote, type NodeChanged, type ShownNode } from "@/lib/api/nodes";
import { hasEnded } from "@/lib/api/runs";
import type { Step } from "@/lib/api/steps";
import { noteOf, restoreOf } from "@/lib/cluster/cordon-note";
import type { Node } from "@/lib/cluster/objects";
import { baselineOn } from "@/lib/drain/nodes/before-drain";
import { earlierOf } from "@/lib/drain/nodes/claims";
import type { Cluster } from "@/lib/runs/cluster";
import type { Scope } from "./caller";
import { shownOf } from "./node-rows";
import { readCluster, requireCurrent, requireNodes } from "./reading";
import { authorize, nameOf, RIGHTS } from "./rights";
import { until } from "./waiting";

const ATTEMPTS = 3;
const CACHE_MS = 2000;

type Patch = Omit<Step & { action: "patch-node" }, "action" | "node" | "resourceVersion">;

export function requireAsShown(live: Node, confirmed: ShownNode): void {
  const now = shownOf(live);
  const [is, was] = [now, confirmed].map((node) => JSON.stringify(shownNodeSchema.parse(node)));
  if (is === was) return;
  const change =
    now.uid !== confirmed.uid ? "It is another node of the same name" : describeCordon(now) || "It is not cordoned now";
  throw new SluiceError(
    "conflict",
    `Node ${live.name} has changed since it was shown, so it was left as it is. ${change}.`,
    { node: now },
  );
}

/** The claim of a run that may still be going on. */
export function claimOn({ sluice }: Scope, live: Node): CordonNote | undefined {
  const note = noteOf(live);
  if (!note?.run) return undefined;
  const state = sluice.runs.journal.record(note.run)?.state;
  return state && hasEnded(state) ? undefined : note;
}

/** Sends what `patchFor` makes of the node as it is, and says whether there was anything to send. */
export async function changeNode(
  scope: Scope,
  cluster: Cluster,
  name: string,
  patchFor: (live: Node) => Patch | undefined,
): Promise<boolean> {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt += 1) {
    const [live] = requireNodes(cluster.state, [name]);
    const patch = live && patchFor(live);
    if (!patch) return false;
    const step = { action: "patch-node", node: name, resourceVersion: live.resourceVersion, ...patch } as const;
    const result = await cluster.send(step, scope.sluice.closed);
    if (result.outcome === "refused" && result.cause !== "conflict") {
      const doubt = result.cause === "uncertain" ? "may not have been" : "was not";
      throw new SluiceError(
        result.cause === "forbidden" ? "forbidden" : "unreachable",
        `Node ${name} ${doubt} changed: ${result.message}`,
      );
    }
    // The reply waits for the cache, so that whoever reads next sees the change.
    await until(cluster.subscribe, () => cluster.state.get("Node", name) !== live, AbortSignal.timeout(CACHE_MS));
    if (result.outcome === "done") return true;
  }
  throw new SluiceError("conflict", `Node ${name} keeps changing, so it was left as it is: try again.`);
}

export async function cordonNode(
  scope: Scope,
  name: string,
  reason?: string,
  confirmed?: ShownNode,
): Promise<NodeChanged> {
  await authorize(scope, [RIGHTS.patchNode(name)]);
  const cluster = await requireCurrent(await readCluster(scope));
  const by = await nameOf(scope);
  const changed = await changeNode(scope, cluster, name, (live) => {
    if (confirmed) requireAsShown(live, confirmed);
    const [claim, found] = [claimOn(scope, live), noteOf(live)];
    if (live.unschedulable && (!reason || reason === found?.reason)) return undefined;
    if (claim && reason) {
      throw new SluiceError(
        "claimed",
        `Node ${name} is claimed by run ${claim.run} of ${claim.by}, which decides when its cordon ends, so it takes no other reason: cordon it once that run has ended.`,
        { claim },
      );
    }
    if (claim) return { unschedulable: true, note: claim };
    const own = { by, reason: reason || undefined, at: new Date().toISOString(), restore: restoreOf(live) };
    return {
      unschedulable: true,
      note: live.unschedulable ? { ...own, wasCordoned: true, earlier: earlierOf(found) } : own,
      beforeDrain: baselineOn(live) ? undefined : null,
    };
  });
  return { changed };
}
