import { attendRun, beginExec, recordExec } from "@/lib/operations/attend";
import type { Scope } from "@/lib/operations/caller";
import { cordonNode } from "@/lib/operations/cordon";
import { readBackup, readSnapshot } from "@/lib/operations/downloads";
import { exportRun, getRun, listRuns, runEvents, watchRun } from "@/lib/operations/history";
import { nodeNames } from "@/lib/operations/node-names";
import { selectNodes } from "@/lib/operations/nodes";
import { checkCluster, previewDrain } from "@/lib/operations/previews";
import { startRun } from "@/lib/operations/start-run";
import { actOnNode, cancelRun, pauseRun, resumeRun, takeWayOut } from "@/lib/operations/steer";
import { uncordonNode } from "@/lib/operations/uncordon";

const OPERATIONS = {
  nodeNames,
  selectNodes,
  previewDrain,
  checkCluster,
  readSnapshot,
  readBackup,
  cordonNode,
  uncordonNode,
  startRun,
  listRuns,
  getRun,
  exportRun,
  runEvents,
  watchRun,
  pauseRun,
  resumeRun,
  cancelRun,
  actOnNode,
  beginExec,
  recordExec,
  attendRun,
  takeWayOut,
};

type WithoutScope<Operation> = Operation extends (scope: Scope, ...rest: infer Rest) => infer Result
  ? (...rest: Rest) => Result
  : never;

export type Operations = { [Name in keyof typeof OPERATIONS]: WithoutScope<(typeof OPERATIONS)[Name]> };

/** All that a command knows of Sluice: the operations, done in this process or by a server. */
export interface Client extends Operations {
  cluster: { context: string; rehearsal: boolean };
  /** Its runs outlive this process. */
  remote: boolean;
}

export function localClient(scope: Scope): Client {
  const { current, kind } = scope.sluice.clusters;
  const bound = Object.entries<(scope: Scope, ...rest: never[]) => unknown>(OPERATIONS).map(([name, operation]) => [
    name,
    operation.bind(undefined, scope),
  ]);
  return {
    ...(Object.fromEntries(bound) as Operations),
    cluster: { context: current, rehearsal: kind !== "live" },
    remote: false,
  };
}
