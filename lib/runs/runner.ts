import { listed } from "@/lib/api/common";
import { isSluiceError, messageOf } from "@/lib/api/errors";
import { hasEnded } from "@/lib/api/runs";
import type { Step } from "@/lib/api/steps";
import type { RunEvent } from "@/lib/drain/events";
import { nextSteps, whileStale, type Decision } from "@/lib/drain/next-steps";
import { nextToBegin } from "@/lib/drain/phases/waiting";
import { attemptAt, type Run } from "@/lib/drain/run";
import type { Cluster } from "./cluster";
import { dated, isCatchingUp, withRemaining } from "./observations";
import { HEARTBEAT_MS } from "./owner";
import { POLL_MS, Prometheus, type PrometheusSettings } from "./prometheus";
import { takeTurn } from "./queue";
import type { RunLog } from "./run-log";

/** The longest that one run keeps the process to itself. */
const SLICE_MS = 50;
const LONGEST_REST_MS = 100;
const RETRY_MS = 1000;
/** A preview can fail on a node that was deleted a moment ago. One that keeps failing needs a person. */
const MOST_FAILED_REVIEWS = 3;
/** Timers stand still while a laptop sleeps, so a long wait looks at the clock now and then. */
const LONGEST_SLEEP_MS = 60_000;

const versionOf = (logs: readonly RunLog[]): string => logs.map(({ id, lastId }) => `${id} ${lastId}`).join();

export interface RunnerSetup {
  log: RunLog;
  cluster: Cluster;
  /** The UID of the cluster that the run began on. */
  boundTo: string;
  beside(): RunLog[];
  /** Previews nodes again, and says whether the run goes on. */
  review(run: Run, nodes: string[], signal: AbortSignal): Promise<RunEvent>;
  prometheus?: PrometheusSettings;
  onError(error: unknown): void;
  onStop(): void;
}

/** Carries out what `nextSteps` says, whenever the cluster or the journal changes or a time has come. */
export class Runner {
  private readonly stopped = new AbortController();
  /** Aborted when the run stops running, so that evictions which have not been sent yet never are. */
  private evicting = new AbortController();
  private answers: RunEvent[] = [];
  private reviewing = false;
  /** What it observes next may have happened while nobody watched. */
  private isBehind = true;
  private failedReviews = 0;
  /** How far the runs beside it had got when it last decided. */
  private besideVersion = "";
  private readonly prometheus?: Prometheus;
  private timer?: NodeJS.Timeout;
  private timerAt = Infinity;
  private restUntil = 0;

  constructor(private readonly setup: RunnerSetup) {
    this.prometheus = setup.prometheus && new Prometheus(setup.prometheus);
    const wake = (): void => this.wakeAt(this.restUntil);
    const stops = [setup.cluster.subscribe(wake), setup.cluster.onHeartbeats(wake)];
    setup.log.journal.on("change", wake);
    this.stopped.signal.addEventListener("abort", () => {
      for (const stop of stops) stop();
      setup.log.journal.off("change", wake);
      clearTimeout(this.timer);
      this.evicting.abort();
      setup.onStop();
    });
    wake();
  }

  /** Leaves the run as it is, for another process or a later start to pick up. */
  stop(): void {
    this.stopped.abort();
  }

  private wakeAt(time: number): void {
    if (this.stopped.signal.aborted || time >= this.timerAt) return;
    clearTimeout(this.timer);
    this.timerAt = time;
    this.timer = setTimeout(() => this.tick(), Math.min(time - Date.now(), LONGEST_SLEEP_MS));
  }

  private tick(): void {
    const { log } = this.setup;
    const [began, lastId] = [Date.now(), log.lastId];
    this.timerAt = Infinity;
    try {
      let next = this.decideOnce();
      while (next === undefined && Date.now() - began < SLICE_MS) next = this.decideOnce();
      // Resting gathers changes into fewer decisions, so that a large run uses half a core at most, and less while it waits.
      this.restUntil = Date.now() + Math.min((log.lastId > lastId ? 1 : 4) * (Date.now() - began), LONGEST_REST_MS);
      this.wakeAt(next ?? this.restUntil);
      this.report(undefined);
    } catch (error) {
      this.restUntil = Date.now() + RETRY_MS;
      this.wakeAt(this.restUntil);
      const why = isSluiceError(error) ? "since none could be recorded" : "because of a fault in Sluice";
      this.report(`No step is taken, ${why}. ${messageOf(error)}`);
    }
  }

  private report(problem: string | undefined): void {
    const { log } = this.setup;
    if (log.problem === problem) return;
    log.problem = problem;
    if (problem) this.setup.onError(problem);
    log.journal.emit("change");
  }

  /** Returns when to decide again, or nothing if that is at once. */
  private decideOnce(): number | undefined {
    const { log } = this.setup;
    const run = log.refresh();
    if (hasEnded(run.state) || !log.journal.isMine(log.id)) {
      this.stop();
      return Infinity;
    }
    const acting = run.state === "running" && !run.ending;
    if (!acting) this.evicting.abort();
    else if (this.evicting.signal.aborted) this.evicting = new AbortController();

    const { events, review, wakeAt } =
      this.answers.length > 0 ? { events: this.answers, review: [], wakeAt: 0 } : this.decide(run);
    if (events.length === 0) {
      if (review.length > 0) this.review(run, review);
      return acting ? Math.min(wakeAt, this.askPrometheus(run)) : wakeAt;
    }
    for (const entry of this.record(events)) if (entry.type === "requested") this.send(entry.step);
    return undefined;
  }

  /** A decision stands only if nobody has written since it was made: a pause must not be followed by an eviction. */
  private record(events: RunEvent[]): RunEvent[] {
    const { log, boundTo } = this.setup;
    const decidedAt = log.lastId;
    const recorded = log.append((run) => {
      if (log.lastId !== decidedAt || !log.journal.isMine(log.id)) return [];
      const asks = events.some(({ type }) => type === "requested");
      if (asks && versionOf(this.setup.beside()) !== this.besideVersion) return [];
      // The turn is taken under the write lock, so two processes cannot both have it.
      return events[0]?.type === "started" ? takeTurn(log.journal, run, boundTo, Date.now()).events : events;
    });
    if (recorded.length > 0 && events === this.answers) this.answers = [];
    return recorded;
  }

  private decide(run: Run): Decision {
    const { log, cluster, boundTo } = this.setup;
    const now = Date.now();
    const { stale, reason, syncedAt } = cluster.health;
    const stranger = cluster.uid === boundTo ? undefined : `Another cluster now answers as ${cluster.context}.`;
    const lost = stale ? (reason ?? "The cluster is out of reach.") : stranger;
    const message = lost && `No step is taken until the cluster is in sight. ${lost}`;
    if (message !== run.outOfReach) {
      const event: RunEvent = message ? { type: "cluster-lost", message, since: syncedAt } : { type: "cluster-back" };
      this.isBehind = true;
      return { events: [event], review: [], wakeAt: now };
    }
    if (lost) return whileStale(cluster.state, run, now);
    const others = this.setup.beside();
    this.besideVersion = versionOf(others);
    const beside = others.map((other) => other.run);
    const decision = this.recordable(run, nextSteps(cluster.state, run, now, this.prometheus?.latest, beside), now);
    // A process that dies writes nothing.
    if (beside.length > 0) decision.wakeAt = Math.min(decision.wakeAt, now + HEARTBEAT_MS);
    if (run.state !== "queued" || run.ending || decision.events.length > 0) return decision;
    const turn = takeTurn(log.journal, run, boundTo, now);
    return { events: turn.events, review: [], wakeAt: Math.min(turn.wakeAt, decision.wakeAt) };
  }

  /** Adds what the record needs and the policy does not. */
  private recordable(run: Run, decision: Decision, now: number): Decision {
    const { state } = this.setup.cluster;
    this.isBehind &&= isCatchingUp(state, run, decision.events);
    const events = decision.events.map((event) =>
      this.isBehind ? dated(state, run, event, now) : withRemaining(state, event),
    );
    return { ...decision, events };
  }

  /** Only while a node is about to begin. Returns when to ask again. */
  private askPrometheus(run: Run): number {
    if (!this.prometheus || nextToBegin(run).length === 0) return Infinity;
    this.prometheus.refresh(this.stopped.signal, () => this.wakeAt(this.restUntil));
    return Math.max(this.prometheus.latest.askedAt + POLL_MS, Date.now() + POLL_MS / 10);
  }

  private send(step: Step): void {
    const { cluster, log } = this.setup;
    const { signal } = step.action === "evict" || step.action === "delete" ? this.evicting : this.stopped;
    void cluster.send(step, signal).then((result) => {
      // The API server keeps showing pods that the cache does not.
      const conflicts =
        step.action === "confirm-empty" ? (attemptAt(log.run, step.action, step.node)?.refusals ?? 0) : 0;
      if (conflicts >= 3 && result.outcome === "refused" && result.cause === "conflict") cluster.resync("Pod");
      this.answers.push({ type: "answered", step, result });
      this.wakeAt(this.restUntil);
    });
  }

  private review(run: Run, nodes: string[]): void {
    if (this.reviewing) return;
    this.reviewing = true;
    const since = run.activeSince;
    const finish = (wait: number): void => {
      this.reviewing = false;
      this.wakeAt(Date.now() + wait);
    };
    this.setup
      .review(run, nodes, this.stopped.signal)
      .catch((error: unknown): RunEvent => {
        if (this.setup.cluster.health.stale || ++this.failedReviews < MOST_FAILED_REVIEWS) throw error;
        return { type: "paused", message: `${listed(nodes)} could not be previewed again: ${messageOf(error)}` };
      })
      .then((verdict) => {
        if (this.stopped.signal.aborted) return;
        this.failedReviews = 0;
        // A preview that began before a pause says nothing of now.
        this.setup.log.append((current) =>
          current.state === "running" && !current.ending && current.activeSince === since ? [verdict] : [],
        );
        finish(0);
      })
      .catch((error: unknown) => {
        if (!this.stopped.signal.aborted) this.setup.onError(error);
        setTimeout(finish, RETRY_MS, 0).unref();
      });
  }
}
