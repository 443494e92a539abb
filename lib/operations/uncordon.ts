import { SluiceError } from "@/lib/api/errors";
import { OUT_OF_SERVICE } from "@/lib/api/marks";
import type { NodeChanged, UncordonRequest } from "@/lib/api/nodes";
import { DEFAULT_OPTIONS } from "@/lib/api/options";
import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { marksOn, noteOf, restoreOf } from "@/lib/cluster/cordon-note";
import type { Node } from "@/lib/cluster/objects";
import { troubleOf } from "@/lib/cluster/trouble";
import { gatesFromNow } from "@/lib/drain/gates/returned";
import { lastingPart } from "@/lib/drain/nodes/marks";
import type { Cluster } from "@/lib/runs/cluster";
import type { Scope } from "./caller";
import { changeNode, claimOn, requireAsShown } from "./cordon";
import { shownOf } from "./node-rows";
import { readCluster, requireCurrent, requireNodes } from "./reading";
import { authorize, RIGHTS } from "./rights";
import { changes } from "./waiting";

const RHYTHM = { restMs: 100, idleMs: 500 };

/** Waits until the node passes the gates of a roll, or is no longer cordoned. */
async function awaitHealth(
  scope: Scope,
  cluster: Cluster,
  cordoned: Node,
  request: UncordonRequest,
  signal: AbortSignal,
): Promise<void> {
  const { state } = cluster;
  const { name } = cordoned;
  const { nodeTimeoutSeconds = DEFAULT_OPTIONS.nodeTimeoutSeconds } = request;
  const endsAt = Date.now() + nodeTimeoutSeconds * 1000;
  const askGates = gatesFromNow({ state, now: Date.now() }, cordoned, request);
  for await (const _ of changes(cluster.onHeartbeats, signal, RHYTHM)) {
    const [live] = requireNodes(state, [name]);
    if (!live?.unschedulable) return;
    requireAsShown(live, shownOf(cordoned));
    const answers = askGates(live, Date.now());
    const problem = cluster.health.stale
      ? `${cluster.context} is out of reach.`
      : answers.flatMap((answer) => answer.problem ?? []).join(" ");
    if (!problem) return;
    // The taint keeps its daemons away, and may keep it from being Ready, so it goes as soon as the kubelet is heard.
    const isHeard = !cluster.health.stale && answers.some((answer) => answer.name === "kubelet" && !answer.problem);
    if (isHeard && (await changeNode(scope, cluster, name, withoutTaint))) continue;
    if (Date.now() >= endsAt)
      throw new SluiceError("unhealthy", `${name} stays cordoned, since it is not healthy. ${problem}`, { problem });
  }
  signal.throwIfAborted();
}

const withoutTaint: Parameters<typeof changeNode>[3] = (live) =>
  live.unschedulable && marksOn(live).includes(OUT_OF_SERVICE)
    ? { unschedulable: true, note: noteOf(live), marks: { [OUT_OF_SERVICE]: null } }
    : undefined;

/** Returns a node to service, without whatever Sluice has put on it. A run's claim stays, so that the run notices. */
export async function uncordonNode(
  scope: Scope,
  name: string,
  request: UncordonRequest = {},
  signal = scope.sluice.closed,
): Promise<NodeChanged> {
  await authorize(scope, [RIGHTS.patchNode(name)]);
  const cluster = await requireCurrent(await readCluster(scope));
  const [found] = requireNodes(cluster.state, [name]);
  if (found && request.confirmed) requireAsShown(found, request.confirmed);
  const claim = found?.unschedulable && claimOn(scope, found);
  if (claim && request.unlessClaimed)
    throw new SluiceError(
      "claimed",
      `Node ${name} is claimed by run ${claim.run} of ${claim.by}, which an uncordon pauses.`,
      { claim },
    );
  if (found?.unschedulable && !request.force)
    await awaitHealth(scope, cluster, found, request, AbortSignal.any([signal, scope.sluice.closed]));

  const changed = await changeNode(scope, cluster, name, (live) => {
    // Someone may have cordoned or claimed it anew meanwhile.
    if (found && live.unschedulable) requireAsShown(live, shownOf(found));
    const note = claimOn(scope, live) ?? null;
    const isMarked = note ? marksOn(live).length > 0 : ANNOTATIONS.cordon in live.annotations;
    const marks = note ? lastingPart(restoreOf(live)) : restoreOf(live);
    return live.unschedulable || isMarked ? { unschedulable: false, note, marks } : undefined;
  });
  const live = cluster.state.get("Node", name);
  const trouble = live && troubleOf(live);
  return { changed, warning: trouble && `${trouble.summary}.` };
}
