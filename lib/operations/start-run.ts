import { isDeepStrictEqual } from "node:util";
import { randomBytes } from "node:crypto";
import { batchesOf } from "@/lib/api/batches";
import { FLAGS } from "@/lib/api/command";
import { messageOf, SluiceError } from "@/lib/api/errors";
import type { Preview, PreviewRequest } from "@/lib/api/preview";
import { hasEnded, mayBeTakenOver, type DrainRequest, type Started } from "@/lib/api/runs";
import { pastStartWarning } from "@/lib/api/schedule";
import { noteOf } from "@/lib/cluster/cordon-note";
import type { Node } from "@/lib/cluster/objects";
import { parseSelector } from "@/lib/cluster/selector";
import type { Plan } from "@/lib/drain/events";
import { alarmsOf, forecastOf } from "@/lib/drain/forecast";
import { isClaimed } from "@/lib/drain/run";
import { checkSchedule } from "@/lib/drain/schedule";
import type { PreviewConfig } from "@/lib/preview/scenario";
import type { Cluster } from "@/lib/runs/cluster";
import { RunLog } from "@/lib/runs/run-log";
import type { Runs } from "@/lib/runs/runs";
import { requireAcceptance, requireSameCluster, requireSameSteps } from "./acceptance";
import { calledOff } from "./call-off";
import { subjectOf, type Scope } from "./caller";
import { haltedRoll } from "./halted-roll";
import { requireJob } from "./jobs";
import { requireOff } from "./powered-off";
import { predict } from "./previews";
import { readCluster, requireNodes } from "./reading";
import { authorize, authorizeDrain, nameOf, RIGHTS } from "./rights";

/** Whether the caller asked to take nodes from this run. A person who confirmed some runs has asked for no other. */
const takesFrom = ({ takeOver, confirmed }: DrainRequest, run: string): boolean =>
  takeOver && (confirmed?.takesOver.includes(run) ?? true);

/** Refuses nodes that an unfinished run of this journal still has to do with. Only an idle run's can be taken over. */
function refuseOverlap(runs: Runs, cluster: Cluster, nodes: readonly Node[], request: DrainRequest): void {
  for (const record of runs.journal.unfinished()) {
    const idle = mayBeTakenOver(record);
    if (record.cluster !== cluster.uid || (idle && takesFrom(request, record.id))) continue;
    const { run } = runs.log(record);
    const shared = nodes.find(({ name }) => {
      const node = run.nodes.get(name);
      // What is about to be lost cannot wait for its turn in another run.
      const givesWay = request.options.deadlineSeconds && node?.phase === "waiting" && !node.held;
      return node && isClaimed(node) && !givesWay;
    });
    if (!shared) continue;
    const failed = run.state === "paused" && [...run.nodes.values()].find(({ phase }) => phase === "failed");
    const why = failed ? ` That run is paused on ${failed.name}. ${failed.message}` : "";
    const wayOut = idle
      ? `"sluice resume ${record.id}" goes on with it, "sluice cancel ${record.id}" ends it`
      : `wait for it, or end it with "sluice cancel ${record.id}"`;
    throw new SluiceError(
      "claimed",
      `Node ${shared.name} is claimed by run ${record.id} of ${run.plan.by}: ${wayOut}.${why}`,
      { run: record.id },
    );
  }
}

/** The runs whose claims on these nodes give way: those that are known to have ended, and with `takeOver` any. */
function claimsToTake(runs: Runs, nodes: readonly Node[], request: DrainRequest): string[] {
  return nodes.flatMap((node) => {
    const note = noteOf(node);
    if (!note?.run) return [];
    const state = runs.journal.record(note.run)?.state;
    if (takesFrom(request, note.run) || (state && hasEnded(state))) return [note.run];
    const claim = `run ${note.run} of ${note.by} since ${note.at}${note.reason ? ` (${note.reason})` : ""}`;
    throw new SluiceError(
      "claimed",
      `Node ${node.name} is claimed by ${claim}: ask them, or if it is abandoned, take it with --take-over.`,
      { claim: note },
    );
  });
}

/** The plan that a person confirmed, while it can be kept. The planner may by now prefer another order. */
async function planAsConfirmed(
  { nodes, options, confirmed }: DrainRequest,
  plan: (request: PreviewRequest) => Promise<Preview>,
): Promise<Preview> {
  const fresh = await plan({ nodes, options });
  const isAsConfirmed = (preview: Preview): boolean => isDeepStrictEqual(batchesOf(preview), confirmed?.batches);
  if (!confirmed || isAsConfirmed(fresh)) return fresh;
  const order = confirmed.batches.flat();
  if (isDeepStrictEqual(order.toSorted(), fresh.nodes.toSorted())) {
    const kept = await plan({ nodes: order, options: { ...options, order: "given" } });
    if (isAsConfirmed(kept)) return { ...kept, options };
  }
  throw new SluiceError(
    "unaccepted",
    "Nothing was changed: the cluster has changed, and the steps that were shown no longer hold. Look at the new ones, and confirm again.",
    { preview: fresh },
  );
}

function refuseMisuse({ options, schedule }: DrainRequest): void {
  const given = (["deadlineSeconds", "poweredOff"] as const).find((name) => options[name]);
  if (given && options.roll)
    throw new SluiceError("invalid", `${FLAGS[given]} is for a drain: leave it out of a roll.`);
  if (options.jobFrom && !options.roll)
    throw new SluiceError("invalid", `${FLAGS.jobFrom} is for a roll: a drain has no maintenance.`);
  if (options.deadlineSeconds && schedule)
    throw new SluiceError("invalid", "A drain with a deadline starts at once: leave out its start time and window.");
}

type Manner = { acceptsAll?: boolean } & Pick<PreviewConfig, "onProgress">;

/** Previews again, and starts the run if nothing in that preview is news to the caller. `acceptsAll` is `--yes`. */
export async function startRun(scope: Scope, request: DrainRequest, manner: Manner = {}): Promise<Started> {
  const { sluice, context } = scope;
  await authorize(scope, request.nodes.slice(0, 1).map(RIGHTS.patchNode));
  const earlier = request.key && sluice.runs.journal.startedUnder(request.key);
  if (earlier) return { id: earlier.id };
  try {
    return await start(scope, request, manner);
  } catch (error) {
    if (request.unattended) sluice.notifyRefusal(request, await nameOf(scope), context, messageOf(error));
    throw error;
  }
}

async function start(
  scope: Scope,
  request: DrainRequest,
  { acceptsAll = false, onProgress }: Manner,
): Promise<Started> {
  const { sluice, caller } = scope;
  const { options, reason, schedule, key, confirmed } = request;
  checkSchedule(schedule, Date.now());
  refuseMisuse(request);
  parseSelector(request.filter?.selector ?? "");
  const warning = pastStartWarning(schedule, Date.now());
  if (warning && confirmed)
    throw new SluiceError("invalid", "The start time has passed, so nothing was started: give a later one.");
  const signal = key ? calledOff(sluice, key) : undefined;
  const cluster = await readCluster(scope);
  requireSameCluster(cluster, request.cluster);
  const nodes = requireNodes(cluster.state, request.nodes);
  const { runs } = sluice;
  refuseOverlap(runs, cluster, nodes, request);
  const takesOver = claimsToTake(runs, nodes, request);
  const halted = haltedRoll(runs, cluster.uid, { options, takesOver });
  if (halted) throw new SluiceError("conflict", halted.message, { run: halted.run });

  const planning = planAsConfirmed(request, (asked) => predict(sluice, cluster, asked, { onProgress, signal }));
  const [preview, by] = await Promise.all([planning, nameOf(scope)]).finally(() => signal?.throwIfAborted());
  await authorizeDrain(scope, preview.nodes, preview.pods, options);
  if (options.jobFrom) await requireJob(cluster, options.jobFrom, preview.nodes[0] ?? "");
  requireAcceptance(preview, request, acceptsAll);
  requireSameSteps(preview, request.steps);
  await requireOff(cluster, nodes, options, signal);

  const uids = new Map(nodes.map(({ name, uid }) => [name, uid]));
  const plan: Plan = {
    id: randomBytes(4).toString("hex"),
    by,
    reason: reason || undefined,
    startKey: key,
    options,
    schedule,
    batches: batchesOf(preview).map((batch) => batch.map((name) => ({ name, uid: uids.get(name) ?? "" }))),
    takesOver,
    ownPod: sluice.settings.ownPod,
    forecast: forecastOf(preview),
    filter: request.filter,
    accepted: alarmsOf(preview),
    accept: request.accept,
    acceptListedOnly: request.acceptListedOnly,
    estimatedSeconds: preview.estimatedSeconds,
  };
  const subject = subjectOf(caller);
  runs.journal.write(() => {
    signal?.throwIfAborted();
    // Again, since another request may have been quicker.
    refuseOverlap(runs, cluster, nodes, request);
    RunLog.create(runs.journal, plan, {
      cluster: cluster.uid,
      context: cluster.context,
      server: cluster.connection?.server ?? "",
      subject,
    });
  });
  runs.work(runs.record(plan.id), cluster);
  return { id: plan.id, ...(warning && { warnings: [warning] }) };
}
