import { describeCordon } from "@/lib/api/cordons";
import { SluiceError } from "@/lib/api/errors";
import { shownNodeSchema, type CordonNote, type ShownNode } from "@/lib/api/nodes";
import { hasEnded } from "@/lib/api/runs";
import { noteOf } from "@/lib/cluster/cordon-note";
import type { Node } from "@/lib/cluster/objects";
import { earlierOf } from "@/lib/drain/nodes/claims";
import type { Scope } from "./caller";
import { shownOf } from "./node-rows";
import { readCluster, requireCurrent, requireNodes } from "./reading";
import { authorize, nameOf, RIGHTS } from "./rights";
import { until } from "./waiting";

const ATTEMPTS = 3;
const CACHE_MS = 2000;

interface Change {
  unschedulable: boolean;
  confirmed?: ShownNode;
  /** `claim` is that of a run which may still be going on. */
  note(live: Node, claim: CordonNote | undefined): CordonNote | null;
}

function requireAsShown(live: Node, confirmed: ShownNode): void {
  const now = shownOf(live);
  const [is, was] = [now, confirmed].map((node) => JSON.stringify(shownNodeSchema.parse(node)));
  if (is === was) return;
  const change =
    now.uid !== confirmed.uid ? "It is another node of the same name" : describeCordon(now) || "It is not cordoned now";
  throw new SluiceError(
    "conflict",
    `Node ${live.name} has changed since it was shown, so it was left as it is. ${change}.`,
  );
}

function claimOn({ sluice }: Scope, live: Node): CordonNote | undefined {
  const note = noteOf(live);
  if (!note?.run) return undefined;
  const state = sluice.runs.journal.record(note.run)?.state;
  return state && hasEnded(state) ? undefined : note;
}

async function patchNode(scope: Scope, name: string, { unschedulable, confirmed, note }: Change): Promise<void> {
  await authorize(scope, [RIGHTS.patchNode(name)]);
  const cluster = await requireCurrent(await readCluster(scope));
  for (let attempt = 1; attempt <= ATTEMPTS; attempt += 1) {
    const [live] = requireNodes(cluster.state, [name]);
    if (!live) return;
    if (confirmed) requireAsShown(live, confirmed);
    const next = note(live, claimOn(scope, live));
    if (live.unschedulable === unschedulable && next === noteOf(live)) return;
    const { resourceVersion } = live;
    const result = await cluster.send(
      {
        action: "patch-node",
        node: name,
        resourceVersion,
        unschedulable,
        note: next,
        marks: next ? undefined : noteOf(live)?.restore,
      },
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

export async function cordonNode(scope: Scope, name: string, reason?: string, confirmed?: ShownNode): Promise<void> {
  const own = { by: await nameOf(scope), reason: reason || undefined, at: new Date().toISOString() };
  await patchNode(scope, name, {
    unschedulable: true,
    confirmed,
    note(live, claim) {
      if (claim && reason) {
        throw new SluiceError(
          "claimed",
          `Node ${name} is claimed by run ${claim.run} of ${claim.by}, which decides when its cordon ends, so it takes no other reason: cordon it once that run has ended.`,
          { claim },
        );
      }
      if (claim || !live.unschedulable) return claim ?? own;
      return reason ? { ...own, wasCordoned: true, earlier: earlierOf(noteOf(live)) } : noteOf(live);
    },
  });
}

/** A run's claim stays, so that the run notices what was done to its node. */
export const uncordonNode = (scope: Scope, name: string, confirmed?: ShownNode): Promise<void> =>
  patchNode(scope, name, { unschedulable: false, confirmed, note: (_, claim) => claim ?? null });
