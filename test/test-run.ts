/** The drain policy against the simulated cluster, through a cache that lags and a network that fails. */
import type { NodeFilter } from "@/lib/api/node-filter";
import { optionsSchema, type OptionsInput } from "@/lib/api/options";
import type { Preview } from "@/lib/api/preview";
import { hasEnded, type Schedule } from "@/lib/api/runs";
import type { Step, StepResult } from "@/lib/api/steps";
import type { Heartbeats } from "@/lib/cluster/heartbeats";
import { where } from "@/lib/cluster/indexes";
import type { Kind, Pod } from "@/lib/cluster/objects";
import { isServing } from "@/lib/cluster/pods";
import type { Change, ClusterState } from "@/lib/cluster/state";
import type { RunEvent, RecordedEvent } from "@/lib/drain/events";
import { apply, newRun } from "@/lib/drain/fold/fold";
import { alarmsOf, batchesOf, forecastOf } from "@/lib/drain/forecast";
import { nextSteps } from "@/lib/drain/next-steps";
import type { Run } from "@/lib/drain/run";
import { dueAt } from "@/lib/drain/schedule";
import { previewWork } from "@/lib/preview/preview";
import { SimulatedCluster } from "@/lib/simulation/simulated-cluster";
import { NOW } from "./builders";
import { finish } from "./finish";

export type Fault = "lose-request" | "lose-reply" | "throttle" | StepResult | undefined;

export interface Conditions {
  schedule?: Schedule;
  filter?: NodeFilter;
  ownPod?: string;
  seed?: number;
  startMs?(pod: Pod): number;
  lagMs?(kind: Kind): number;
  latencyMs?(): number;
  fault?(step: Step): Fault;
  /** In place of kubelets that are heard at once. They are looked at every second. */
  heartbeats?(run: TestRun): Heartbeats;
  /** Stands in for a preview, where many runs share one. */
  preview?: Preview;
}

export function previewOf(state: ClusterState, nodes: string[], options: OptionsInput, now = NOW): Preview {
  return finish(previewWork(state, { nodes, options: optionsSchema.parse(options) }, { now }));
}

const UNCERTAIN: StepResult = { outcome: "refused", cause: "uncertain", message: "socket hang up" };

export class TestRun {
  readonly truth: ClusterState;
  readonly cluster: SimulatedCluster;
  readonly preview: Preview;
  readonly events: RecordedEvent[] = [];
  /** The fewest serving pods that each app has had. */
  readonly lowest = new Map<string, number>();
  /** Pods in the order in which their deletion began. */
  readonly removed: { pod: Pod; at: number }[] = [];
  run: Run;
  readonly cache: ClusterState;
  private readonly dueByKind = new Map<Kind, number>();
  private pending: { at: number; act(): void; lostInCrash?: boolean }[] = [];

  constructor(
    base: ClusterState,
    nodes: string[],
    options: OptionsInput = {},
    private readonly conditions: Conditions = {},
  ) {
    [this.truth, this.cache] = [base.fork(), base.fork()];
    this.preview = conditions.preview ?? previewOf(base, nodes, options);
    const timing = { startMs: conditions.startMs ?? (() => 3000), stopMs: () => 1000 };
    for (const { labels } of base.all("Pod")) this.lowest.set(labels.app, this.serving(labels.app));
    this.truth.subscribe(({ before, after }) => this.witness(before, after));
    this.cluster = new SimulatedCluster(this.truth, { now: NOW, timing, seed: conditions.seed });
    this.cache.heartbeats = conditions.heartbeats?.(this) ?? this.truth.heartbeats;
    const batches = batchesOf(this.preview).map((batch) =>
      batch.map((name) => ({ name, uid: base.get("Node", name)!.uid })),
    );
    const { schedule, filter, ownPod } = conditions;
    const asked = {
      id: "run",
      by: "operator",
      options: this.preview.options,
      schedule,
      filter,
      ownPod,
      batches,
      takesOver: [],
    };
    const plan = { ...asked, forecast: forecastOf(this.preview), accepted: alarmsOf(this.preview) };
    this.run = newRun(plan, NOW);
    this.record({ type: "created", plan });
  }

  get seconds(): number {
    return (this.cluster.now - NOW) / 1000;
  }

  serving(app: string): number {
    return this.truth.find("Pod", where.label("default", "app", app)).filter(isServing).length;
  }

  /** What the run says that each of an app's pods waits for. */
  waits(app: string): string[] {
    return [...this.run.open].flatMap((pod) => (pod.workload.name === app && pod.wait?.message) || []);
  }

  record(...runEvents: RunEvent[]): this {
    for (const runEvent of runEvents) {
      const event = { ...runEvent, at: this.cluster.now };
      this.events.push(event);
      apply(this.run, event);
    }
    return this;
  }

  /** As a new process would: it has the journal, and gets no answer to what the old one sent. */
  crash(): this {
    const [created, ...rest] = JSON.parse(JSON.stringify(this.events));
    this.run = newRun(created.plan, created.at);
    for (const event of rest) apply(this.run, event);
    this.pending = this.pending.filter(({ lostInCrash }) => !lostInCrash);
    return this.record({ type: "interrupted", ownPod: this.conditions.ownPod });
  }

  /** Goes on until the run ends, `stop` holds, or `seconds` have passed. */
  go(seconds = 3600, stop: (drain: TestRun) => unknown = () => false): this {
    const end = this.cluster.now + seconds * 1000;
    for (let spins = 0; !hasEnded(this.run.state) && !stop(this); spins += 1) {
      if (spins > 50_000) throw new Error(`The run spins: ${JSON.stringify(this.events.slice(-4))}`);
      const wakeAt = this.decide();
      if (wakeAt === undefined) continue;
      if (this.cluster.now >= end) break;
      this.advanceTo(Math.min(wakeAt, end));
    }
    return this;
  }

  /** Lets what is in flight land, and the cluster come to rest. */
  settle(): this {
    while (this.pending.length > 0 || this.cluster.nextAt() !== undefined) this.advanceTo(Infinity);
    return this;
  }

  private decide(): number | undefined {
    const { run, cache } = this;
    const { now } = this.cluster;
    const { events, review, wakeAt } = nextSteps(cache, run, now);
    if (events.length === 0 && run.state === "queued" && !run.ending) {
      if (dueAt(run, now) > now) return Math.min(wakeAt, dueAt(run, now));
      events.push({ type: "started" });
    }
    if (review.length > 0) {
      const preview = previewOf(cache, review, { ...run.plan.options, order: "given" }, now);
      events.push({ type: "reviewed", batches: batchesOf(preview), forecast: forecastOf(preview) });
    }
    this.record(...events);
    for (const event of events) if (event.type === "requested") this.send(event.step);
    if (events.length > 0) return undefined;
    return this.conditions.heartbeats ? Math.min(wakeAt, now + 1000) : wakeAt;
  }

  private advanceTo(limit: number): void {
    this.pending.sort((a, b) => a.at - b.at);
    finish(this.cluster.advancing(Math.min(limit, this.pending[0]?.at ?? Infinity, this.cluster.nextAt() ?? Infinity)));
    this.pending.sort((a, b) => a.at - b.at);
    if (this.pending[0]?.at <= this.cluster.now) this.pending.shift()!.act();
  }

  private send(step: Step): void {
    const { fault = () => undefined, latencyMs = () => 5 } = this.conditions;
    const chosen = fault(step);
    const { run } = this;
    const carryOut = (): StepResult => {
      if (chosen === "throttle")
        return { outcome: "refused", cause: "throttled", message: "Too many requests", retryAfterSeconds: 1 };
      if (chosen === "lose-request") return UNCERTAIN;
      if (typeof chosen === "object") return chosen;
      const result = this.cluster.send(step);
      return chosen === "lose-reply" ? UNCERTAIN : result;
    };
    this.later(latencyMs(), () => {
      const result = carryOut();
      if (run === this.run) this.later(latencyMs(), () => this.record({ type: "answered", step, result }), true);
    });
  }

  private later(ms: number, act: () => void, lostInCrash = false): void {
    this.pending.push({ at: this.cluster.now + ms, act, lostInCrash });
  }

  private witness(before: Change["before"], after: Change["after"]): void {
    const { kind, key } = (after ?? before)!;
    const { now } = this.cluster;
    // Each kind has its own watch, which keeps its order but not pace with the others.
    const at = Math.max(now + (this.conditions.lagMs?.(kind) ?? 2), this.dueByKind.get(kind) ?? 0);
    this.dueByKind.set(kind, at);
    this.pending.push({ at, act: () => (after ? this.cache.put(after) : this.cache.remove(kind, key)) });
    if (before?.kind !== "Pod") return;
    if (before.deletedAt === undefined && (!after || after.deletedAt !== undefined))
      this.removed.push({ pod: before, at: now });
    const { app } = before.labels;
    this.lowest.set(app, Math.min(this.lowest.get(app) ?? 0, this.serving(app)));
  }
}
