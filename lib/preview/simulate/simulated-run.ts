import { listed } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import { compareScores } from "@/lib/api/group";
import { settlingMs } from "@/lib/cluster/application";
import { isServing, livePod } from "@/lib/cluster/pods";
import { subset } from "@/lib/cluster/subsets";
import { podsOfWorkload } from "@/lib/cluster/workloads";
import { hurriesAt, lostAt } from "@/lib/drain/deadline";
import type { Plan, RunEvent, RunEventOf } from "@/lib/drain/events";
import { apply, newRun } from "@/lib/drain/fold/fold";
import { nextSteps } from "@/lib/drain/next-steps";
import { actOn } from "@/lib/drain/nodes/actions";
import { giveUp } from "@/lib/drain/nodes/emptying";
import { waitEndsAt } from "@/lib/drain/pods/selection";
import { LONGEST_RETRY_MS } from "@/lib/drain/policy-input";
import { currentBatch, isAwaited, isOver, type NodeProgress, type Run } from "@/lib/drain/run";
import type { SimulatedCluster } from "@/lib/simulation/simulated-cluster";

/** For each pod and node. */
const MOST_DECISIONS = 20_000;

const by = "the preview";
/** Long enough for a pod's replacement to be placed before the next pod's is created. */
const STAGGER_MS = 5;
/** A run hears of a change a moment later, together with what the controllers made of it. */
const REACTION_MS = 4;

/**
 * The drain's own policy at work on a simulated cluster. It plays the person too:
 * a pause is resumed, a node that is stuck is given up, and maintenance ends when asked.
 */
export class SimulatedRun {
  readonly run: Run;
  /** Time in which nothing was under way, and the run only waited to be sure of that. */
  private idleMs = 0;
  private changedAt: number;
  private decisions = 0;
  private readonly beganAt = new Map<string, number>();
  /** How long the slowest node took to empty. */
  longestNodeMs = 0;

  constructor(
    readonly cluster: SimulatedCluster,
    plan: Plan,
    /** With this, requests that are sent together arrive one by one, the pod with the lowest score first. */
    private readonly turnOf?: (uid: string) => readonly number[],
  ) {
    this.run = newRun(plan, cluster.now);
    this.changedAt = cluster.now;
    cluster.state.subscribe(({ before, after }) => {
      if ((before ?? after)?.kind === "Pod") this.changedAt = cluster.now;
    });
    // No node is deleted in a simulation, so it need not note which others could take its place.
    this.record([{ type: "started" }, { type: "pools-recorded", established: [] }]);
  }

  /** Milliseconds since the start, without idle waits. */
  get elapsed(): number {
    return this.cluster.now - this.run.createdAt - this.idleMs;
  }

  /** Goes on until every node is through, or waits for nothing but the end of maintenance. */
  *proceed(): Generator<void> {
    const { cluster, run } = this;
    while (!run.batches.every((batch) => batch.every(isOver))) {
      const { events, wakeAt } = nextSteps(cluster.state, run, cluster.now);
      this.requireProgress();
      this.record(events);
      yield* this.send(events.filter((event) => event.type === "requested"));
      yield;
      if (events.length > 0) continue;
      if (run.state === "paused") this.resume();
      else if (isInMaintenance(run) || !(yield* this.wait(wakeAt))) return;
    }
  }

  /** No cluster needs so many decisions for its pods. One whose objects contradict each other would need them for ever. */
  private requireProgress(): void {
    if (++this.decisions <= MOST_DECISIONS * (this.run.pods.size + this.run.nodes.size)) return;
    throw new SluiceError(
      "invalid",
      `The simulation of ${listed([...this.run.nodes.keys()])} makes no progress. If a snapshot was edited or anonymised, check that its objects' UIDs differ.`,
    );
  }

  /** Lets the cluster finish what the run has set off. */
  *settle(): Generator<void> {
    for (let next = this.cluster.nextAt(); next !== undefined; next = this.cluster.nextAt()) {
      yield* this.cluster.advancing(next);
    }
    if (this.run.plan.options.pace === "careful") yield* this.cluster.advancing(this.servesAt());
  }

  /** When the last of the Ready replicas will count as serving. */
  private servesAt(): number {
    const { state, now } = this.cluster;
    let last = 0;
    for (const { workload } of this.run.workloads.values()) {
      const pods = subset(podsOfWorkload(state, workload), isServing);
      const ms = pods[0] ? settlingMs(state, pods[0]) : 0;
      for (const { readyAt = 0 } of ms > 0 ? pods : []) last = Math.max(last, Math.min(readyAt, now) + ms);
    }
    return last;
  }

  endMaintenance(): void {
    for (const node of currentBatch(this.run)) {
      if (node.phase === "maintenance") this.record(actOn(node, "done", by));
    }
  }

  private record(runEvents: readonly RunEvent[]): void {
    for (const runEvent of runEvents) {
      apply(this.run, Object.assign(runEvent, { at: this.cluster.now }));
      if (runEvent.type === "node-phase") {
        this.changedAt = this.cluster.now;
        this.beganAt.set(runEvent.node, this.elapsed);
      } else if (runEvent.type === "node-empty") {
        this.longestNodeMs = Math.max(this.longestNodeMs, this.elapsed - (this.beganAt.get(runEvent.node) ?? 0));
      }
    }
  }

  private *send(requests: readonly RunEventOf<"requested">[]): Generator<void> {
    const { cluster, turnOf } = this;
    const steps = requests.map(({ step }) => ({ step, turn: ("pod" in step && turnOf?.(step.pod.uid)) || [] }));
    for (const { step, turn } of steps.sort((a, b) => compareScores(a.turn, b.turn))) {
      if (turn.length > 0 && steps.length > 1) yield* cluster.advancing(cluster.now + STAGGER_MS);
      this.record([{ type: "answered", step, result: cluster.send(step) }]);
      yield;
    }
  }

  private resume(): void {
    for (const node of this.run.nodes.values()) {
      if (node.phase === "failed") this.record(actOn(node, "skip", by));
    }
    this.record([{ type: "resumed", by }, { type: "started" }]);
  }

  /** Moves on to the next thing that can happen, and says whether there is one. */
  private *wait(wakeAt: number): Generator<void, boolean> {
    const { cluster, run } = this;
    const busyUntil = cluster.nextAt();
    if (busyUntil !== undefined) {
      yield* cluster.advancing(Math.min(wakeAt, busyUntil + REACTION_MS));
      return true;
    }
    if (this.servesAt() > cluster.now) {
      this.changedAt = Math.min(wakeAt, this.servesAt());
      yield* cluster.advancing(this.changedAt);
      return true;
    }
    // On a quiet cluster, every refused request gets one more try before its node counts as stuck.
    const stuck = wakeAt - this.changedAt <= LONGEST_RETRY_MS ? [] : currentBatch(run).filter(isEmptying);
    const next = stuck.length > 0 ? this.nextLimitAt() : wakeAt;
    if (next === Infinity) {
      this.record(stuck.flatMap((node) => giveUp({ run }, node, "It cannot be emptied")));
      return stuck.length > 0;
    }
    if (stuck.length === 0) this.idleMs += next - cluster.now;
    yield* cluster.advancing(next);
    return true;
  }

  private nextLimitAt(): number {
    const { cluster, run } = this;
    const awaited = [...run.open].filter(isAwaited).flatMap((pod) => livePod(cluster.state, pod) ?? []);
    const ends = awaited
      .flatMap((pod) => [waitEndsAt(pod, run.plan.options), hurriesAt(run, pod), lostAt(run)])
      .filter((end) => end > cluster.now);
    return ends.reduce((first, end) => Math.min(first, end), Infinity);
  }
}

const isEmptying = (node: NodeProgress): boolean => node.phase === "draining" && node.emptyAt === undefined;

/** The nodes of a batch are away together, for maintenance lasts longer than any drain. */
function isInMaintenance(run: Run): boolean {
  const phases = currentBatch(run).map((node) => node.phase);
  return phases.includes("maintenance") && !phases.includes("draining") && !phases.includes("waiting");
}
