import { count } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import type { NodeActionRequest } from "@/lib/api/gates";
import { describeJob } from "@/lib/api/jobs";
import type { NodeAction, PodAction } from "@/lib/api/runs";
import type { RunEvent } from "@/lib/drain/events";
import { failingGates } from "@/lib/drain/gates/gate";
import { actionsFor, actOn } from "@/lib/drain/nodes/actions";
import { pendingWayOut } from "@/lib/drain/pods/ways-out";
import { currentBatch, nodesIn, type NodeProgress, type PodProgress, type Run } from "@/lib/drain/run";
import type { RunLog } from "@/lib/runs/run-log";
import { nodeOf } from "./attend";
import { subjectOf, type Scope } from "./caller";
import { findRun, writesTo } from "./history";
import { predict } from "./previews";
import { readCluster } from "./reading";
import { clusterOf } from "./recover";
import { authorize, authorizeDrain, nameOf, RIGHTS } from "./rights";
import { until } from "./waiting";

/** How long a pause or a cancellation is waited for, so that whoever reads next sees its effect. */
const SETTLE_MS = 3000;

interface Command {
  /** Asks for the rights that it needs. By default, to patch the run's current nodes. */
  authorize?(scope: Scope, run: Run): Promise<void>;
  decide(run: Run, by: string): RunEvent[];
  /** Whether this process picks the run up if no live one has it. */
  adopts?: boolean;
}

const conflict = (message: string): SluiceError => new SluiceError("conflict", message);

const mayPatchNodes = (scope: Scope, run: Run): Promise<void> => {
  const current = currentBatch(run);
  return authorize(
    scope,
    (current.length > 0 ? current : [...run.nodes.values()]).map(({ name }) => RIGHTS.patchNode(name)),
  );
};

/** Setting a run going again takes what starting the rest of it would. */
function mayGoOn(scope: Scope, run: Run): Promise<void> {
  const pods = [...(run.forecast?.pods.values() ?? [])].filter(({ uid }) => run.pods.get(uid)?.goneAt === undefined);
  return authorizeDrain(scope, [...run.nodes.keys()], pods, run.plan.options);
}

/** A command is an event in the journal, so it reaches the run in whichever process carries it out. */
async function command(
  asked: Scope,
  id: string,
  { authorize = mayPatchNodes, decide, adopts }: Command,
): Promise<RunLog> {
  const { record, scope } = await findRun(asked, id);
  const { runs } = scope.sluice;
  const log = runs.log(record);
  const checked = (run: Run, by: string): RunEvent[] => {
    if (run.ending || run.endedAt !== undefined)
      throw conflict(`Run ${id} has ended as ${run.ending?.state ?? run.state}, so it cannot be steered.`);
    const events = decide(run, by);
    if (events.some(({ type }) => type === "resumed")) runs.journal.actFor(id, subjectOf(scope.caller));
    return events;
  };
  await authorize(scope, log.run);
  const by = await nameOf(scope);
  const orphan = adopts && !record.attended && log.run.endedAt === undefined;
  const cluster = orphan ? await clusterOf(scope.sluice, record, asked.context) : undefined;
  // A run that was interrupted in its clean-up only needs a process.
  if (!(cluster && log.run.ending)) log.append((run) => checked(run, by));
  if (cluster) runs.adopt(record, cluster, true);
  return log;
}

const settled = (log: RunLog, { closed }: Scope["sluice"], holds: (run: Run) => boolean): Promise<boolean> =>
  until(writesTo(log.journal), () => closed.aborted || holds(log.refresh()), AbortSignal.timeout(SETTLE_MS));

export async function pauseRun(scope: Scope, id: string): Promise<void> {
  const log = await command(scope, id, {
    decide: (run, by) => (run.state === "paused" ? [] : [{ type: "paused", message: `Paused by ${by}.`, by }]),
  });
  await settled(log, scope.sluice, (run) => [...run.attempts.values()].every(({ answer }) => answer));
}

/** As at a start, no acceptance stands in for an option. The pod that needed it may have gone since. */
async function refuseMissingOption(scope: Scope, run: Run): Promise<void> {
  if (run.unaccepted.every(({ acceptable }) => acceptable)) return;
  const cluster = await readCluster(scope);
  const nodes = nodesIn(run, "waiting").flatMap(({ name }) => (cluster.state.get("Node", name) ? name : []));
  const preview =
    nodes.length > 0 &&
    (await predict(scope.sluice, cluster, { nodes, options: { ...run.plan.options, order: "given" } }, {}));
  const finding = preview && preview.findings.find(({ acceptable }) => !acceptable);
  if (!finding) return;
  const message = `${finding.message} That cannot be accepted: remove the cause, skip the node, or start another run with that option.`;
  throw new SluiceError("unaccepted", message, { findings: run.unaccepted });
}

export async function resumeRun(scope: Scope, id: string, accept: readonly string[] = []): Promise<void> {
  await command(scope, id, {
    async authorize(own, run) {
      await mayGoOn(own, run);
      await refuseMissingOption(own, run);
    },
    adopts: true,
    decide(run, by) {
      const findings = run.unaccepted.filter((finding) => finding.acceptable && !accept.includes(finding.id));
      if (findings.length > 0) {
        throw new SluiceError(
          "unaccepted",
          `Run ${id} has ${count(findings.length, "new finding")} to accept first. ${findings[0]?.title}`,
          { findings },
        );
      }
      if (run.state !== "paused") return [];
      const retries = failedInRoll(run).flatMap((node) => actOn(node, "retry", by, { byResuming: true }));
      return [...retries, { type: "resumed", by }];
    },
  });
}

const failedInRoll = (run: Run): NodeProgress[] =>
  [...run.nodes.values()].filter((node) => node.phase === "failed" && actionsFor(run, node).includes("retry"));

export async function cancelRun(
  scope: Scope,
  id: string,
  { keepCordoned }: { keepCordoned?: boolean } = {},
): Promise<void> {
  const log = await command(scope, id, {
    adopts: true,
    decide: (_, by) => [{ type: "ending", state: "cancelled", message: `Cancelled by ${by}.`, by, keepCordoned }],
  });
  await settled(log, scope.sluice, (run) => run.endedAt !== undefined);
}

function nodeFor(run: Run, name: string, action: NodeAction): NodeProgress {
  const node = nodeOf(run, name);
  if (actionsFor(run, node).includes(action)) return node;
  const needed = {
    done: "in a roll's maintenance",
    fail: "in a roll's maintenance",
    waive: "held up by a gate",
    retry: "a roll's failed node, or one whose maintenance is unattended",
    skip: "an unfinished node of a roll",
  }[action];
  throw conflict(`Node ${name} is ${node.phase}, and "${action}" is for a node that is ${needed}.`);
}

export async function actOnNode(
  scope: Scope,
  id: string,
  name: string,
  action: NodeAction,
  request: NodeActionRequest = {},
): Promise<void> {
  await command(scope, id, {
    authorize: action === "done" || action === "fail" ? undefined : mayGoOn,
    decide(run, by) {
      const node = nodeFor(run, name, action);
      const failing = failingGates(node).map((gate) => gate.name);
      const unseen = action === "waive" && request.gates?.find((gate) => !failing.includes(gate));
      if (unseen) throw conflict(`Gate ${unseen} does not hold ${name} up now, so nothing was waived.`);
      // Only this, and no resume, runs a command again that has succeeded or may still run.
      const rerun =
        (action === "retry" && (node.phase === "maintenance" || node.failedIn === "maintenance")) || undefined;
      if (
        rerun &&
        node.execBegun &&
        node.unattendedAt === undefined &&
        scope.sluice.runs.journal.attendants.all().some((each) => each.run === id && each.alive)
      )
        throw conflict(`The command for ${name} is still running: wait for it, or stop it first.`);
      if (rerun && node.job?.status === "running")
        throw conflict(`${describeJob(node.job)} Wait for it, or delete it first.`);
      // A pause that this node caused ends with it.
      const resumes =
        run.state === "paused" &&
        !run.pausedBy &&
        run.unaccepted.length === 0 &&
        node.phase === "failed" &&
        failedInRoll(run).length === 1;
      return [
        ...actOn(node, action, by, { ...request, rerun }),
        ...(resumes ? [{ type: "resumed", by } as const] : []),
      ];
    },
  });
}

export async function takeWayOut(scope: Scope, id: string, uid: string, wayOut: PodAction): Promise<void> {
  const podIn = (run: Run): PodProgress => {
    const pod = run.pods.get(uid);
    if (!pod) throw new SluiceError("not-found", `Run ${id} has no pod with the UID ${uid}.`);
    return pod;
  };
  await command(scope, id, {
    async authorize(own, run) {
      const { node, namespace } = podIn(run);
      const evicts = wayOut === "evict" && !run.plan.options.disableEviction;
      const removal =
        wayOut === "skip" || wayOut === "withdraw" ? [] : [evicts ? RIGHTS.evict(namespace) : RIGHTS.delete(namespace)];
      await authorize(own, [RIGHTS.patchNode(node), ...removal], removal);
    },
    decide(run, by) {
      const pod = podIn(run);
      if (wayOut === "withdraw") {
        const pending = pendingWayOut(run, pod);
        if (pending) return [{ type: "way-out-withdrawn", pod: uid, wayOut: pending, by }];
        throw conflict(`Nothing is pending for ${pod.key}: what was chosen for it, if anything, has been carried out.`);
      }
      const offered = run.open.has(pod) ? (pod.wait?.waysOut ?? []) : [];
      if (offered.includes(wayOut)) return [{ type: "way-out", pod: uid, wayOut, by }];
      throw conflict(
        `"${wayOut}" is not a way out for ${pod.key} now${offered.length > 0 ? `: choose ${offered.join(" or ")}` : ", since it is not stuck"}.`,
      );
    },
  });
}
