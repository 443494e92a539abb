import type { Options } from "@/lib/api/options";
import type { Refusal } from "@/lib/api/steps";
import { noteOf } from "@/lib/cluster/cordon-note";
import type { ClusterObject, Pod, Webhook } from "@/lib/cluster/objects";
import { isActive, isServing, livePod, podsOn } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import type { Plan } from "@/lib/drain/events";
import { problemsOf } from "@/lib/drain/gates/gate";
import type { Run } from "@/lib/drain/run";
import { admissionOf } from "@/lib/simulation/admission";
import { SimulatedCluster } from "@/lib/simulation/simulated-cluster";
import { estimatedTiming } from "@/lib/simulation/timing";
import type { TraceEvent } from "@/lib/simulation/trace";
import { Fates } from "../outcomes/fates";
import { impactsOf, UNNOTICED_MS, type Impact } from "../outcomes/impacts";
import { subjectOf, type Bystander, type Move } from "../outcomes/moves";
import { PodHistories } from "../outcomes/pod-histories";
import { recordShifts, type Shift } from "../outcomes/readiness";
import { serviceOutagesOf, type ServiceOutage } from "../outcomes/service-outages";
import { cordonRefusal, standingRefusal, type Question } from "../scenario";
import { fail, loseAtDeadline, switchOff } from "./loss";
import { SimulatedRun } from "./simulated-run";

/** One way for the things to fall that Kubernetes leaves open. */
export interface Variant {
  /** Settles ties, and the order of what happens at the same moment. */
  seed: number;
  /** Without it, as estimated. */
  stopMs?: (pod: Pod) => number;
  /** By pod UID. Of pods that are evicted together, the one with the lowest score is replaced first. */
  turnOf?: (uid: string) => readonly number[];
}

/** One simulation of nodes that are away together: all of a drain's, or one batch of a roll. */
export interface Simulation extends Question {
  moves: Move[];
  bystanders: Bystander[];
  /** Nodes that cannot be uncordoned, since a webhook that has to admit that is left without a backend. */
  lockedOut: { node: string; webhook: Webhook }[];
  /** Nodes of a roll that fail a gate after their maintenance, if that leaves them as they are. */
  notBack: { node: string; problem: string }[];
  /** By workload UID. */
  impacts: Map<string, Impact>;
  serviceOutages: ServiceOutage[];
  trace: readonly TraceEvent[];
  histories: PodHistories;
  /** Without maintenance and idle waits. */
  durationMs: number;
  longestNodeMs: number;
  endedAt: number;
  /** The cluster at the end, and one version of each object that was written to. */
  after: ClusterState;
  written: readonly ClusterObject[];
  /** The nodes whose pods have changed. */
  touched: ReadonlySet<string>;
}

const A_DAY = 24 * 3600;

/** The run's own time limits are left out, since an estimate must not decide an outcome, and options that a pod may lack are given. */
const permissive = (options: Options): Options => ({
  ...options,
  timeoutSeconds: undefined,
  recoveryTimeoutSeconds: 30 * A_DAY,
  force: true,
  deleteEmptyDirData: true,
  maintenanceEnds: "manual",
  soakSeconds: 0,
});

function planOf({ state, nodes, options, config }: Question): Plan {
  const batch = nodes.flatMap((name) => (cordonRefusal(config, name) ? [] : (state.get("Node", name) ?? [])));
  return {
    id: "preview",
    by: "the preview",
    options: permissive(options),
    batches: [batch.map(({ name, uid }) => ({ name, uid }))],
    takesOver: batch.flatMap((node) => noteOf(node)?.run ?? []),
    ownPod: config.ownPod,
    accepted: [],
  };
}

function refusalsOf(question: Question): Map<string, Refusal> {
  const refusals = new Map<string, Refusal>();
  for (const { uid } of question.config.refusals
    ? question.nodes.flatMap((node) => podsOn(question.state, node))
    : []) {
    const refusal = standingRefusal(question, uid);
    if (refusal) refusals.set(uid, refusal);
  }
  return refusals;
}

export function* simulate(
  question: Question,
  { seed, stopMs, turnOf }: Variant = { seed: 0 },
): Generator<void, Simulation> {
  const after = question.state.fork();
  // Start times are observed on the cluster as it was, where the pods that show them still exist.
  const estimate = estimatedTiming(question.state);
  const timing = { startMs: estimate.startMs, stopMs: stopMs ?? estimate.stopMs };
  const cluster = new SimulatedCluster(after, {
    now: question.config.now,
    seed,
    timing,
    refusals: refusalsOf(question),
  });
  const simulatedRun = new SimulatedRun(cluster, planOf(question), turnOf);
  const shifts = recordShifts(after, () => simulatedRun.elapsed);
  const written = new Map<string, ClusterObject>();
  const touched = new Set<string>();
  after.subscribe((change) => {
    const object = change.after ?? change.before;
    if (object) written.set(`${object.kind} ${object.key}`, object);
    if (object?.kind === "Pod" && object.node) touched.add(object.node);
  });

  if (question.how === "lost") fail(after, question.nodes);
  if (question.options.poweredOff) switchOff(after, question.nodes);
  yield* simulatedRun.proceed();
  const late = yield* loseAtDeadline(question, simulatedRun);
  let durationMs = simulatedRun.elapsed + (question.how === "lost" ? UNNOTICED_MS : 0);
  yield* simulatedRun.settle();
  // The careful pace ends when the replacements are Ready. A roll has waited for that already.
  if (question.options.pace === "careful" && !question.options.roll) durationMs = simulatedRun.elapsed;
  const moves = yield* new Fates(question, simulatedRun, timing, late).read();
  const stopped = moves.flatMap(({ pod, stopped }) => (stopped && isServing(livePod(after, pod) ?? pod) ? [pod] : []));
  const leftAt = simulatedRun.elapsed;
  shifts.push(...stopped.map((pod): Shift => ({ pod, by: -1, at: leftAt })));
  const shiftsWhileAway = shifts.length;
  const lockedOut = lockedOutNodes(question, after);
  if (question.comeBack && lockedOut.length === 0) {
    simulatedRun.endMaintenance();
    yield* simulatedRun.proceed();
    durationMs += simulatedRun.elapsed - leftAt + question.options.soakSeconds * 1000;
    yield* simulatedRun.settle();
    shifts.push(...stopped.map((pod): Shift => ({ pod, by: 1, at: leftAt + timing.startMs(pod) })));
  }

  const { trace, now: endedAt } = cluster;
  const histories = new PodHistories(trace);
  for (const move of moves) {
    if (move.fate.outcome !== "pending" || histories.replacedAt(move.pod) === Infinity) continue;
    Object.assign(move, { untilNodeReturns: true, successor: histories.lastOf(move.pod).uid });
  }
  const bystanders = bystandersOf(question, trace, histories, moves);
  const impacts = yield* impactsOf(question, { moves, bystanders, after, shifts, shiftsWhileAway, histories });
  return {
    ...question,
    moves,
    bystanders,
    lockedOut,
    notBack: nodesNotBack(simulatedRun.run),
    impacts,
    serviceOutages: yield* serviceOutagesOf(question.state, shifts),
    trace,
    histories,
    durationMs,
    longestNodeMs: simulatedRun.longestNodeMs,
    endedAt,
    after,
    written: [...written.values()],
    touched,
  };
}

const lockedOutNodes = ({ nodes, how }: Question, after: ClusterState): Simulation["lockedOut"] =>
  (how === "lost" ? [] : nodes).flatMap((name) => {
    const node = after.get("Node", name);
    const webhook = node && admissionOf(after).webhookDownFor(node);
    return webhook ? [{ node: name, webhook }] : [];
  });

const nodesNotBack = (run: Run): Simulation["notBack"] =>
  [...run.nodes.values()]
    .map((node) => ({ node: node.name, problem: problemsOf(node) }))
    .filter(({ problem }) => problem);

function bystandersOf(
  { state }: Question,
  trace: readonly TraceEvent[],
  histories: PodHistories,
  moves: readonly Move[],
): Bystander[] {
  const leaving = new Set(moves.flatMap(({ pod, fate }) => (fate.outcome === "stays" ? [] : [pod.uid])));
  return trace.flatMap((event) => {
    // A pod that was Pending before would preempt with or without the drain.
    if (event.type !== "preempts" || !histories.of(event.pod).created) return [];
    return event.victims
      .filter((victim) => isActive(victim) && livePod(state, victim) && !leaving.has(victim.uid))
      .map((pod) => ({ ...subjectOf(state, pod), by: event.pod }));
  });
}
