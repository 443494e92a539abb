import { setTimeout as sleep } from "node:timers/promises";
import { verdictSchema } from "@/lib/api/common";
import { messageOf } from "@/lib/api/errors";
import { optionsSchema, type Options } from "@/lib/api/options";
import type { Check, CheckEntry } from "@/lib/api/preview";
import { nodesByName, zoneOf } from "@/lib/cluster/nodes";
import type { Node } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { checkNodes } from "@/lib/preview/check";
import type { Cluster } from "@/lib/runs/cluster";
import type { Settings, Sluice } from "./sluice";
import { inSlices } from "./waiting";

/** Simulating the loss of a larger zone would take longer than all of its nodes one by one. */
const LARGEST_ZONE = 200;
/** Verdicts are kept current for this long after anyone last looked. */
const INTEREST_MS = 60_000;
const LEAST_REST_MS = 500;

const badness = ({ verdict }: CheckEntry): number => verdictSchema.options.indexOf(verdict);

interface Checking {
  options: Options;
  settings: Pick<Settings, "ownerLabel" | "ownPod">;
  onNode(entry: CheckEntry, done: number): void;
}

/** Each of these nodes by itself, then each of their zones at once. */
export function* checkAll(
  state: ClusterState,
  chosen: readonly Node[],
  { options, settings, onNode }: Checking,
): Generator<void, Check> {
  const setting = { now: Date.now(), ownerLabel: settings.ownerLabel, ownPod: settings.ownPod };
  const nodes: CheckEntry[] = [];
  for (const { name } of chosen) {
    const entry = yield* checkNodes(state, name, [name], options, setting);
    onNode(entry, nodes.push(entry));
    yield;
  }
  const zones: CheckEntry[] = [];
  for (const zone of [...new Set(chosen.flatMap((node) => zoneOf(node) ?? []))].sort()) {
    const members = nodesByName(state).flatMap((node) => (zoneOf(node) === zone ? [node.name] : []));
    if (members.length > LARGEST_ZONE) continue;
    zones.push(yield* checkNodes(state, zone, members, { ...options, parallel: members.length }, setting));
  }
  nodes.sort((a, b) => badness(a) - badness(b) || a.findings.length - b.findings.length);
  return { verdict: nodes.at(-1)?.verdict ?? "safe", nodes, zones };
}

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
    const checking: Checking = { options: optionsSchema.parse({}), settings, onNode: (entry) => this.note(entry) };
    try {
      const { zones } = await this.cluster.state.frozen((copy) =>
        inSlices(checkAll(copy, nodesByName(copy), checking), closed),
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
