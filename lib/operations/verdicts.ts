import { isDeepStrictEqual } from "node:util";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/api/errors";
import { optionsSchema } from "@/lib/api/options";
import type { CheckEntry } from "@/lib/api/preview";
import { nodesByName } from "@/lib/cluster/nodes";
import type { Change, ClusterState } from "@/lib/cluster/state";
import { NodeVerdicts } from "@/lib/preview/node-verdicts";
import { checkZones } from "@/lib/preview/readiness";
import { scenarioOf, type PreviewConfig } from "@/lib/preview/scenario";
import type { Cluster } from "@/lib/runs/cluster";
import type { Sluice } from "./sluice";
import { inSlices } from "./waiting";

/** Verdicts are kept current for this long after anyone last looked. */
const INTEREST_MS = 60_000;
/** After this much work on nodes, the changes that have come meanwhile get their turn. */
const ROUND_MS = 300;
const LEAST_REST_MS = 500;
/** Rest for each unit of work. On a cluster that never stops changing, nodes take 29% of a core at most and zones 10%. */
const REST = { nodes: 2.5, zones: 9 };

type Brief = Pick<CheckEntry, "verdict" | "headline">;

/** As most heartbeats and many status updates do, it leaves alone all that Sluice keeps. */
const changesNothing = ({ before, after }: Change): boolean =>
  !!before && !!after && isDeepStrictEqual({ ...before, resourceVersion: "" }, { ...after, resourceVersion: "" });

/** Work that is done again whenever it is due, never twice at once. `work` returns how long to rest afterwards. */
class Recurring {
  isDue = true;
  private working = false;

  constructor(
    private readonly isWanted: () => boolean,
    private readonly work: () => Promise<number>,
  ) {}

  start(): void {
    if (this.working || !this.isDue || !this.isWanted()) return;
    this.working = true;
    void this.once().finally(() => {
      this.working = false;
      this.start();
    });
  }

  private async once(): Promise<void> {
    // Not within the write that woke it: a fork has to begin between changes.
    await sleep(0);
    this.isDue = false;
    await sleep(await this.work(), undefined, { ref: false });
  }
}

/** A verdict for every node and zone of one cluster, worked out in the background while anyone is looking. */
export class Verdicts {
  readonly nodes = new Map<string, Brief>();
  zones: (Brief & { name: string })[] = [];
  private readonly listeners = new Set<() => void>();
  private readonly options = optionsSchema.parse({});
  private readonly nodeWork = new Recurring(
    () => this.isWanted(),
    () => this.round(REST.nodes, (state, config) => this.checkNodes(state, config)),
  );
  private readonly zoneWork = new Recurring(
    () => this.isWanted() && this.hasAllNodes,
    () => this.round(REST.zones, (state, config) => this.checkZones(state, config)),
  );
  /** Absent once a change has gone by unnoticed. */
  private kept?: NodeVerdicts;
  private hasAllNodes = false;
  private wantedUntil = 0;

  constructor(
    private readonly sluice: Sluice,
    private readonly cluster: Cluster,
  ) {
    cluster.state.subscribe((change) => {
      if (changesNothing(change)) return;
      if (!this.isWanted()) this.kept = undefined;
      this.kept?.notice(change);
      this.nodeWork.isDue = this.zoneWork.isDue = true;
      this.start();
    });
    let gaps = [...cluster.state.gaps].join();
    cluster.subscribe(() => {
      if (gaps === (gaps = [...cluster.state.gaps].join())) return;
      this.kept = undefined;
      this.nodeWork.isDue = this.zoneWork.isDue = true;
      this.start();
    });
  }

  want(): void {
    // What was worked out before a lapse may be arbitrarily old.
    if (!this.isWanted() && (this.nodeWork.isDue || this.zoneWork.isDue)) {
      this.zones = [];
      if (this.nodeWork.isDue) this.forgetNodes();
    }
    this.wantedUntil = Date.now() + INTEREST_MS;
    this.start();
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private isWanted(): boolean {
    return Date.now() <= this.wantedUntil && !this.sluice.closed.aborted;
  }

  private start(): void {
    this.nodeWork.start();
    this.zoneWork.start();
  }

  private forgetNodes(): void {
    this.nodes.clear();
    this.kept = undefined;
    this.hasAllNodes = false;
  }

  private async round(
    rest: number,
    work: (state: ClusterState, config: PreviewConfig) => Generator<void>,
  ): Promise<number> {
    const { closed, settings } = this.sluice;
    const config = { now: Date.now(), ownerLabel: settings.ownerLabel, ownPod: settings.ownPod };
    try {
      await this.cluster.state.frozen((state) => inSlices(work(state, config), closed));
      // Someone is waiting for the first verdicts.
      if (!this.hasAllNodes) return 0;
    } catch (error) {
      this.forgetNodes();
      this.zones = [];
      this.announce();
      if (!closed.aborted) settings.log?.warn(`The nodes' verdicts could not be worked out: ${messageOf(error)}`);
    }
    return Math.max(LEAST_REST_MS, rest * (Date.now() - config.now));
  }

  private *checkNodes(state: ClusterState, config: PreviewConfig): Generator<void> {
    const kept = (this.kept ??= new NodeVerdicts(this.options));
    const { outdated, unchecked } = yield* kept.due(state, config.now);
    for (const name of this.nodes.keys()) if (!state.get("Node", name)) this.nodes.delete(name);
    const endsAt = Date.now() + ROUND_MS;
    const due = [...unchecked, ...outdated];
    let done = 0;
    for (const name of due) {
      if (Date.now() > endsAt) break;
      this.note(yield* kept.check(state, name, config));
      done += 1;
      yield;
    }
    this.nodeWork.isDue ||= done < due.length;
    this.hasAllNodes ||= done >= unchecked.length;
    this.zoneWork.start();
  }

  private *checkZones(state: ClusterState, config: PreviewConfig): Generator<void> {
    const nodes = nodesByName(state).map(({ name }) => name);
    const zones = yield* checkZones({ ...scenarioOf({ nodes, options: this.options }, config), state });
    this.zones = zones.map(({ name, verdict, headline }) => ({ name, verdict, headline }));
    this.announce();
  }

  private note({ name, verdict, headline }: CheckEntry): void {
    const known = this.nodes.get(name);
    if (known?.verdict === verdict && known.headline === headline) return;
    this.nodes.set(name, { verdict, headline });
    this.announce();
  }

  private announce(): void {
    for (const listener of this.listeners) listener();
  }
}
