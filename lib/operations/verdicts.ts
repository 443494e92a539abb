import { setTimeout as sleep } from "node:timers/promises";
import { verdictSchema } from "@/lib/api/common";
import { messageOf } from "@/lib/api/errors";
import { optionsSchema, type Options } from "@/lib/api/options";
import type { Check, CheckEntry } from "@/lib/api/preview";
import { nodesByName, zoneOf } from "@/lib/cluster/nodes";
import type { Node } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { checkDrains } from "@/lib/preview/readiness";
import type { Cluster } from "@/lib/runs/cluster";
import type { Settings, Sluice } from "./sluice";
import { inSlices } from "./waiting";

/** Verdicts are kept current for this long after anyone last looked. */
const INTEREST_MS = 60_000;
const LEAST_REST_MS = 500;

type Brief = Pick<CheckEntry, "verdict" | "headline">;

/** A verdict for every node of one cluster, worked out in the background while anyone is looking. */
export class Verdicts {
  readonly nodes = new Map<string, Brief>();
  zones: (Brief & { name: string })[] = [];
  private readonly listeners = new Set<() => void>();
  private wantedUntil = 0;
  private outdated = true;
  private working = false;

  constructor(
    private readonly sluice: Sluice,
    private readonly cluster: Cluster,
  ) {
    cluster.subscribe(() => {
      this.outdated = true;
      this.work();
    });
  }

  want(): void {
    // What was worked out before a lapse may be arbitrarily old.
    if (this.outdated && !this.working && Date.now() > this.wantedUntil) {
      this.nodes.clear();
      this.zones = [];
    }
    this.wantedUntil = Date.now() + INTEREST_MS;
    this.work();
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private work(): void {
    if (this.working || !this.outdated || Date.now() > this.wantedUntil || this.sluice.closed.aborted) return;
    this.working = true;
    void this.pass().finally(() => {
      this.working = false;
      this.work();
    });
  }

  private async pass(): Promise<void> {
    const { closed, settings } = this.sluice;
    // Not within the write that woke it: a fork has to begin between changes.
    await sleep(0);
    const began = Date.now();
    this.outdated = false;
    const config = { now: began, ownerLabel: settings.ownerLabel, ownPod: settings.ownPod };
    try {
      const { zones } = await this.cluster.state.frozen((state) =>
        inSlices(
          checkDrains(
            { state, nodes: nodesByName(state).map(({ name }) => name), options: optionsSchema.parse({}), config },
            (entry) => this.note(entry),
          ),
          closed,
        ),
      );
      this.zones = zones.map(({ name, verdict, headline }) => ({ name, verdict, headline }));
      for (const name of this.nodes.keys()) if (!this.cluster.state.get("Node", name)) this.nodes.delete(name);
    } catch (error) {
      this.nodes.clear();
      this.zones = [];
      if (!closed.aborted) settings.log?.warn(`The nodes' verdicts could not be worked out: ${messageOf(error)}`);
    }
    for (const listener of this.listeners) listener();
    // On a cluster that never stops changing, this takes at most half of a core.
    await sleep(Math.max(LEAST_REST_MS, Date.now() - began), undefined, { ref: false });
  }

  private note({ name, verdict, headline }: CheckEntry): void {
    const known = this.nodes.get(name);
    if (known?.verdict === verdict && known.headline === headline) return;
    this.nodes.set(name, { verdict, headline });
    for (const listener of this.listeners) listener();
  }
}
