import type { Attendance } from "@/lib/api/attendance";
import { SluiceError } from "@/lib/api/errors";
import type { ExecBeginning, ExecEnding } from "@/lib/api/gates";
import { hasEnded } from "@/lib/api/runs";
import type { RunEvent } from "@/lib/drain/events";
import { afterCommand, beginCommand, stayingOn } from "@/lib/drain/nodes/command";
import { isCurrentAttempt, isUnattended, type NodeProgress, type Run } from "@/lib/drain/run";
import type { Runs } from "@/lib/runs/runs";
import type { Scope } from "./caller";
import { findRun } from "./history";
import { clusterOf } from "./recover";
import { authorize, nameOf, RIGHTS } from "./rights";

const inMaintenance = (run: Run): NodeProgress[] =>
  [...run.nodes.values()].filter(({ phase }) => phase === "maintenance");

/** Makes the caller the one client that runs this roll's maintenance, for as long as it keeps calling. */
export async function attendRun(asked: Scope, id: string, { holder, leaving }: Attendance): Promise<void> {
  const { record, scope } = await findRun(asked, id);
  const { runs } = scope.sluice;
  const { attendants } = runs.journal;
  const log = runs.log(record);
  const { jobFrom } = log.run.plan.options;
  if (jobFrom)
    throw new SluiceError("invalid", `The maintenance of run ${id} is a Job from ${jobFrom}: leave out --exec.`);
  const current = () => attendants.all().find(({ run }) => run === id);
  const by = await nameOf(scope);
  if (current()?.holder !== holder) await authorize(scope, [...log.run.nodes.keys()].map(RIGHTS.patchNode));
  log.append((run) => {
    const before = current();
    if (before?.alive && before.holder !== holder) {
      throw new SluiceError(
        "claimed",
        `A client of ${before.by} runs the maintenance of run ${id} already: stop that one first, or leave out --exec.`,
      );
    }
    attendants.put({ run: id, holder, by, alive: !leaving });
    // A command that the client before this one began has nobody to report its end.
    const orphaned = before && before.holder !== holder ? inMaintenance(run).filter((node) => node.execBegun) : [];
    return markUnattended(orphaned, before?.by ?? by);
  });
}

const markUnattended = (nodes: NodeProgress[], by: string): RunEvent[] =>
  nodes.flatMap((node) =>
    isUnattended(node) || node.exec ? [] : { type: "maintenance-unattended", node: node.name, by },
  );

/** Grants the roll's client one run of its command on a node, or throws. Asking again for the same attempt does no harm. */
export async function beginExec(
  asked: Scope,
  id: string,
  name: string,
  { holder, attempt }: ExecBeginning,
): Promise<void> {
  const { record, scope } = await findRun(asked, id);
  const { runs, closed } = scope.sluice;
  const log = runs.log(record);
  await authorize(scope, [RIGHTS.patchNode(name)]);
  const by = await nameOf(scope);
  const hasBegun = (): boolean => log.refresh().nodes.get(name)?.execBegun?.attempt === attempt;
  if (hasBegun()) return;
  const cluster = await clusterOf(scope.sluice, record, asked.context);
  const staying = stayingOn(nodeOf(log.run, name));
  const emptiness = await cluster.send({ action: "confirm-empty", node: name, staying }, closed);
  log.append((run) => {
    if (runs.journal.attendants.all().find((each) => each.run === id)?.holder !== holder)
      throw new SluiceError("claimed", `Another client has taken over the maintenance of run ${id}.`);
    const events = cluster.health.stale ? [] : beginCommand(cluster.state, run, nodeOf(run, name), by, attempt);
    // Where the API server shows a pod that the cache does not, the next request finds it there too.
    return events.filter(({ type }) => type === "drain-restarted" || emptiness.outcome === "done");
  });
  if (!hasBegun())
    throw new SluiceError(
      "conflict",
      `The command for ${name} cannot begin: it has run, or the node is not cordoned, empty and due for it.`,
    );
}

/** Records how a command ended, however late that is, and what follows from it. */
export async function recordExec(
  asked: Scope,
  id: string,
  name: string,
  { attempt, ...result }: ExecEnding,
): Promise<void> {
  const { record, scope } = await findRun(asked, id);
  await authorize(scope, [RIGHTS.patchNode(name)]);
  scope.sluice.runs.log(record).append((run) => {
    const node = nodeOf(run, name);
    if (node.handedOverAt === undefined)
      throw new SluiceError("conflict", `Node ${name} has not been in maintenance in run ${id}.`);
    if (attempt && node.exec?.attempt === attempt) return [];
    // A failure also counts where a person has said "done" meanwhile, as long as the node is cordoned.
    const phases = result.exitStatus === 0 ? ["maintenance"] : ["maintenance", "returning", "verifying"];
    const counts = attempt && isCurrentAttempt(node, attempt) && phases.includes(node.phase) && !run.ending;
    const next = counts ? afterCommand(run, { name, exec: { ...result, at: Date.now() } }) : [];
    return [{ type: "exec-ended", node: name, result, attempt }, ...next];
  });
}

export function nodeOf(run: Run, name: string): NodeProgress {
  const node = run.nodes.get(name);
  if (!node) throw new SluiceError("invalid", `Node ${name} is not part of run ${run.plan.id}.`);
  return node;
}

/** Records, once, that a node waits for a client which is gone. Nothing runs the command in its place. */
export function noticeUnattended(runs: Runs): void {
  const { journal } = runs;
  const gone = () => journal.attendants.all().filter(({ alive }) => !alive);
  for (const { run: id, by } of gone()) {
    const record = journal.record(id);
    const log = record && !hasEnded(record.state) ? runs.log(record) : undefined;
    if (!log || log.damage) journal.write(() => journal.attendants.remove(id));
    else if (inMaintenance(log.run).length > 0) {
      log.append((run) => {
        if (!gone().some((each) => each.run === id)) return [];
        journal.attendants.remove(id);
        return markUnattended(inMaintenance(run), by);
      });
    }
  }
}
