import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "@/lib/api/errors";
import type { NodeRow } from "@/lib/api/nodes";
import { optionsSchema } from "@/lib/api/options";
import type { Change, ClusterState } from "@/lib/cluster/state";
import { nodesConcerned, NodeVerdicts } from "@/lib/preview/node-verdicts";
import type { PreviewConfig } from "@/lib/preview/scenario";
import type { Cluster } from "@/lib/runs/cluster";
import type { Sluice } from "./sluice";
import { inSlices } from "./waiting";

/** Verdicts are kept current for this long after anyone last looked. */
const INTEREST_MS = 60_000;
/** After this much work on nodes, the changes that have come meanwhile get their turn. */
const ROUND_MS = 300;
const LEAST_REST_MS = 500;
/** Rest for each unit of work. On a cluster that never stops changing, verdicts take 29% of a core at most. */
const REST = 2.5;

type Brief = NonNullable<NodeRow["drain"]>;

/** As most heartbeats and many status updates do, it leaves alone all that Sluice keeps. */
const changesNothing = ({ before, after }: Change): boolean =>
  !!before && !!after && isDeepStrictEqual({ ...before, resourceVersion: "" }, { ...after, resourceVersion: "" });

/** A verdict for every node of one cluster, worked out in the background while anyone is looking. */
export class Verdicts {
  readonly nodes = new Map<string, Brief>();
  private readonly listeners = new Set<() => void>();
  private readonly options = optionsSchema.parse({});
  /** Absent once a change has gone by unnoticed. */
  private kept?: NodeVerdicts;
  /** The nodes that changes have concerned since the last round began. That round cannot vouch for them. */
  private readonly touched = new Set<string>();
  private isDue = true;
  private isWorking = false;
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
      const object = change.after ?? change.before;
      // Not within the write. The next round finds the other verdicts that have read the object.
      if (this.kept && object) queueMicrotask(() => this.touch(nodesConcerned(cluster.state, object)));
      this.isDue = true;
      this.start();
    });
    let gaps = [...cluster.state.gaps].join();
    cluster.subscribe(() => {
      if (gaps === (gaps = [...cluster.state.gaps].join())) return;
      this.kept = undefined;
      this.touch([...this.nodes.keys()]);
      this.isDue = true;
      this.start();
    });
  }

  want(): void {
    // What was worked out before a lapse may be arbitrarily old.
    if (!this.isWanted() && this.isDue) this.forget();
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
    if (this.isWorking || !this.isDue || !this.isWanted()) return;
    this.isWorking = true;
    void this.round().finally(() => {
      this.isWorking = false;
      this.start();
    });
  }

  private forget(): void {
    this.nodes.clear();
    this.kept = undefined;
    this.hasAllNodes = false;
  }

  private async round(): Promise<void> {
    // Not within the write that woke it: a fork has to begin between changes.
    await sleep(0);
    this.isDue = false;
    this.touched.clear();
    const { closed, settings } = this.sluice;
    const config = { now: Date.now(), ownerLabel: settings.ownerLabel, ownPod: settings.ownPod };
    try {
      await this.cluster.state.frozen((state) => inSlices(this.checkNodes(state, config), closed));
      // Someone is waiting for the first verdicts.
      if (!this.hasAllNodes) return;
    } catch (error) {
      this.forget();
      this.announce();
      if (!closed.aborted) settings.log?.warn(`The nodes' verdicts could not be worked out: ${messageOf(error)}`);
    }
    await sleep(Math.max(LEAST_REST_MS, REST * (Date.now() - config.now)), undefined, { ref: false });
  }

  private *checkNodes(state: ClusterState, config: PreviewConfig): Generator<void> {
    const kept = (this.kept ??= new NodeVerdicts(this.options));
    const { outdated, unchecked } = yield* kept.due(state, config.now);
    const due = new Set([...unchecked, ...outdated]);
    for (const [name, brief] of this.nodes) {
      if (state.get("Node", name)) this.note(name, brief, due.has(name));
      else this.nodes.delete(name);
    }
    const endsAt = Date.now() + ROUND_MS;
    let done = 0;
    for (const name of due) {
      if (Date.now() > endsAt) break;
      this.note(name, yield* kept.check(state, name, config), false);
      done += 1;
      yield;
    }
    this.isDue ||= done < due.size;
    this.hasAllNodes ||= done >= unchecked.length;
  }

  private touch(names: readonly string[]): void {
    for (const name of names) {
      this.touched.add(name);
      const brief = this.nodes.get(name);
      if (brief) this.note(name, brief, true);
    }
  }

  private note(name: string, { verdict, headline, cause }: Omit<Brief, "outdated">, isDue: boolean): void {
    const outdated = isDue || this.touched.has(name);
    const known = this.nodes.get(name);
    if (known?.verdict === verdict && known.headline === headline && known.outdated === outdated) return;
    this.nodes.set(name, { verdict, headline, cause, outdated });
    this.announce();
  }

  private announce(): void {
    for (const listener of this.listeners) listener();
  }
}
