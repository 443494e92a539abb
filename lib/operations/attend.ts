import type { Attendance } from "@/lib/api/attendance";
import { SluiceError } from "@/lib/api/errors";
import { hasEnded } from "@/lib/api/runs";
import { isUnattended, type NodeProgress, type Run } from "@/lib/drain/run";
import type { Runs } from "@/lib/runs/runs";
import type { Scope } from "./caller";
import { findRun } from "./history";
import { authorize, nameOf, RIGHTS } from "./rights";

const inMaintenance = (run: Run): NodeProgress[] =>
  [...run.nodes.values()].filter(({ phase }) => phase === "maintenance");

/** A node that is retried has another maintenance. */
const maintenanceOf = ({ name, phaseAt }: NodeProgress): string => `${name} ${phaseAt}`;

/** Makes the caller the one client that runs this roll's maintenance, for as long as it keeps calling. */
export async function attendRun(asked: Scope, id: string, { holder, working, leaving }: Attendance): Promise<void> {
  const { record, scope } = await findRun(asked, id);
  const { runs } = scope.sluice;
  const { attendants } = runs.journal;
  const log = runs.log(record);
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
    const nodes = inMaintenance(run).filter(({ name }) => working.includes(name));
    attendants.put({ run: id, holder, by, working: nodes.map(maintenanceOf), alive: !leaving });
    const known = before?.holder === holder ? before.working : [];
    return nodes
      .filter((node) => !known.includes(maintenanceOf(node)))
      .map(({ name }) => ({ type: "maintenance-attended", node: name, by }));
  });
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
        return inMaintenance(run)
          .filter((node) => !isUnattended(node))
          .map(({ name }) => ({ type: "maintenance-unattended", node: name, by }));
      });
    }
  }
}
