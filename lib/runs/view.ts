import { listed } from "@/lib/api/common";
import { stillThere } from "@/lib/api/record";
import { hasEnded, type RunNode, type RunSummary, type RunView } from "@/lib/api/runs";
import { keyOf } from "@/lib/cluster/objects";
import { predictedLowest } from "@/lib/drain/forecast";
import { failingGates } from "@/lib/drain/gates/gate";
import { actionsFor } from "@/lib/drain/nodes/actions";
import { waitOf } from "@/lib/drain/phases/table";
import {
  currentBatch,
  isClaimed,
  isOver,
  isUnattended,
  remainingOn,
  type NodeProgress,
  type Run,
} from "@/lib/drain/run";
import { digestOf } from "./digest";
import type { RunRecord } from "./journal";
import type { RunLog } from "./run-log";
import { healthOf } from "./view-health";
import { isSkippedWithNode, podsOf, upcoming } from "./view-pods";
import { decisionsOf, emptyAtOf, gapsOf, isEmptyUnobserved, recoveredAtOf, waysOutOf } from "./view-record";

const UNATTENDED = "Its maintenance is unattended: the client that ran --exec is gone";
const NOT_BEGUN = `${UNATTENDED}, and had not begun the command. Resume with --exec, or do the work and mark it done.`;
const IN_DOUBT = `${UNATTENDED}, and its command may still run. Resume with --exec on that machine to wait for it, or look at the node and mark it done or retry it.`;

const nodeMessage = (run: Run, node: NodeProgress): string | undefined =>
  hasEnded(run.state) ? node.message : waitOf(run, node);

/** The phase's own words, unless they would mislead: nothing is waited for in a pause, and "ready" has to mean empty. */
function statusOf(run: Run, node: NodeProgress): string | undefined {
  if (hasEnded(run.state) || isOver(node) || node.phase === "waiting") return nodeMessage(run, node);
  if (isUnattended(node)) return node.execBegun ? IN_DOUBT : NOT_BEGUN;
  if (node.phase !== "maintenance")
    return run.state === "paused" ? "It goes on when the run is resumed." : nodeMessage(run, node);
  const remaining = remainingOn(run, node);
  const message = nodeMessage(run, node);
  return remaining.length > 0
    ? message?.replace("Ready for maintenance.", () => `Not empty: ${stillThere(remaining)}.`)
    : message;
}

function nodesOf(run: Run): RunNode[] {
  const batches = run.batches.filter((batch) => batch.length > 0);
  const neverBegun = upcoming(run).filter((pod) => isSkippedWithNode(run, pod));
  return batches.flatMap((batch, index) =>
    batch.map((node): RunNode => {
      const { name, phase, phaseAt, cordoned, wasCordoned, startedAt, endedAt } = node;
      const remaining = [
        ...remainingOn(run, node),
        ...neverBegun.flatMap((pod) => (pod.node === name ? keyOf(pod.namespace, pod.name) : [])),
      ];
      return {
        name,
        phase,
        phaseAt,
        batch: index + 1,
        claimed: !hasEnded(run.state) && isClaimed(node),
        cordoned,
        wasCordoned,
        uncordonedByOther: node.uncordoned || undefined,
        startedAt,
        emptyAt: emptyAtOf(run, node),
        remaining: remaining.length > 0 ? remaining : undefined,
        endedAt,
        message: statusOf(run, node),
        actions: actionsFor(run, node),
        ...healthOf(node),
      };
    }),
  );
}

function messageOf(run: Run, record: RunRecord): string {
  if (hasEnded(run.state)) return run.message ?? "";
  if (!record.attended && (run.state !== "paused" || run.ending))
    return `Interrupted: no process is carrying it out. "sluice resume ${record.id}" picks it up.`;
  if (run.ending) return run.outOfReach ?? "Releasing the nodes.";
  if (run.state === "paused") return run.message ?? "";
  if (run.outOfReach || run.state === "queued") return run.outOfReach ?? run.message ?? "About to start.";
  const active = currentBatch(run).filter((node) => !isOver(node) && node.phase !== "waiting");
  const first = active.find(isUnattended) ?? active[0];
  if (first && (active.length === 1 || isUnattended(first))) return `${first.name}: ${statusOf(run, first)}`;
  if (first) return `Working on ${listed(active.map((node) => node.name))}.`;
  const next = currentBatch(run).filter((node) => node.phase === "waiting");
  const held = next.find((node) => failingGates(node).length > 0);
  if (held) return `${held.name} cannot begin yet. ${nodeMessage(run, held)}`;
  const [late] = [...run.nodes.values()].filter((node) => node.phase === "done").flatMap(failingGates);
  if (next.length === 0 && late) return `Making sure that every node is still up. ${late.problem}`;
  return next.length > 0 ? `Preparing ${listed(next.map((node) => node.name))}.` : "Waiting for workloads to recover.";
}

function progressOf(run: Run): RunSummary["progress"] {
  const taken = [...run.pods.values()].filter((pod) => (!pod.unplanned || pod.tracked) && !isSkippedWithNode(run, pod));
  const pods = taken.length + upcoming(run).filter((pod) => !isSkippedWithNode(run, pod)).length;
  const gone = taken.filter((pod) => pod.goneAt !== undefined);
  const replaced = gone.filter((pod) => pod.replacement?.readyAt !== undefined).length;
  const through = replaced + gone.filter((pod) => !pod.replaceable).length;
  const stuck = hasEnded(run.state)
    ? 0
    : [...run.open].filter((pod) => pod.wait?.stuck && pod.wayOut !== "skip").length;
  // Each node counts as a step of its own, so that a roll is not at 100% during its last maintenance.
  const nodes = [...run.nodes.values()].filter((node) => isOver(node) && node.phase !== "failed");
  const done = gone.length + through + nodes.length;
  return {
    pods,
    gone: gone.length,
    replaced,
    stuck,
    fraction: run.state === "succeeded" ? 1 : done / (2 * pods + run.nodes.size),
  };
}

export function summaryOf({ run, problem, damage }: RunLog, record: RunRecord): RunSummary {
  const { id, by, reason, options, schedule, estimatedSeconds = 0 } = run.plan;
  const { state, createdAt, startedAt, endedAt, resumedBy } = run;
  const nodes = nodesOf(run);
  const emptyAt = nodes.reduce((latest, node) => Math.max(latest, node.emptyAt ?? Infinity), 0);
  return {
    id,
    state,
    message: damage ?? problem ?? messageOf(run, record),
    digest: options.roll && startedAt !== undefined ? digestOf(run) : undefined,
    damaged: damage ? true : undefined,
    pausedBy: run.pausedBy,
    attended: record.attended,
    context: record.context,
    rehearsal: record.server === "",
    by,
    resumedBy,
    reason,
    options,
    schedule,
    nodes,
    progress: progressOf(run),
    estimatedSeconds,
    createdAt,
    startedAt,
    emptyAt: emptyAt < Infinity ? emptyAt : undefined,
    emptyUnobserved: isEmptyUnobserved(run),
    recoveredAt: recoveredAtOf(run),
    gaps: gapsOf(run, record),
    waysOut: waysOutOf(run),
    endedAt,
  };
}

export function viewOf(log: RunLog, record: RunRecord): RunView {
  const { run, lastId } = log;
  return {
    ...summaryOf(log, record),
    lastEventId: lastId,
    decisions: decisionsOf(run),
    accepted: [...run.accepted],
    unaccepted: run.unaccepted,
    pods: podsOf(run),
    workloads: [...run.workloads.values()].map(({ workload, readyBefore, ready, readyLowest, outages }) => ({
      workload,
      readyBefore,
      ready,
      readyLowest,
      outages: outages.map((outage) => ({ ...outage })),
      predictedLowest: predictedLowest(run, workload),
    })),
  };
}
