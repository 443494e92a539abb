import type { Options } from "@/lib/api/options";
import type { CheckEntry } from "@/lib/api/preview";
import { where } from "@/lib/cluster/indexes";
import { nodesByName } from "@/lib/cluster/nodes";
import type { ClusterObject } from "@/lib/cluster/objects";
import { isDaemon, podsMatching } from "@/lib/cluster/pods";
import { Reads, Writes, type SharedAnswers, type Sources } from "@/lib/cluster/reads";
import type { Change, ClusterState } from "@/lib/cluster/state";
import { podsOfWorkload } from "@/lib/cluster/workloads";
import { checkNodes } from "./check";
import type { PreviewConfig } from "./scenario";

/** A verdict also depends on the time, as where a pod is due to stop. */
const OLDEST_MS = 5 * 60_000;

/** The nodes whose verdicts a change to this object is likeliest to turn. */
export function nodesConcerned(state: ClusterState, object: ClusterObject): string[] {
  const hosts = (pods: readonly { node?: string }[]): string[] => pods.flatMap(({ node }) => node ?? []);
  switch (object.kind) {
    case "Node":
      return [object.name];
    case "Pod":
      return hosts([
        object,
        ...(object.owner && !isDaemon(object) ? state.find("Pod", where.owner(object.owner.uid)) : []),
      ]);
    case "PodDisruptionBudget":
      return hosts(podsMatching(state, object.namespace, object.selector));
    default:
      return hosts(podsOfWorkload(state, { ...object, apiVersion: "" }));
  }
}

/** Knows what each node's verdict has read, and so which verdicts a changing cluster has outdated. Its gaps must stay the same. */
export class NodeVerdicts {
  /** The one that was checked longest ago comes first. */
  private readonly checked = new Map<string, { sources: Sources; at: number }>();
  private readonly answers: SharedAnswers = new Map();
  private readonly concerned = new Set<string>();
  private writes = new Writes();
  /** One version of each object that has changed, by UID. */
  private changed = new Map<string, ClusterObject>();

  constructor(private readonly options: Options) {}

  notice(change: Change): void {
    const object = change.after ?? change.before;
    if (!object) return;
    this.writes.note(change);
    this.changed.set(object.uid, object);
  }

  /**
   * The nodes to check, the most pressing first. `state` has to be as the changes noticed before the first step left
   * it, and is the one to check on until the next call.
   */
  *due(state: ClusterState, now: number): Generator<void, { outdated: string[]; unchecked: string[] }> {
    const { writes, changed, checked, answers, concerned } = this;
    [this.writes, this.changed] = [new Writes(), new Map<string, ClusterObject>()];
    for (const [key, { sources }] of writes.isEmpty ? [] : answers) {
      writes.review(sources, state);
      if (sources.outdated) answers.delete(key);
      yield;
    }
    for (const object of changed.values()) {
      for (const node of nodesConcerned(state, object)) concerned.add(node);
      yield;
    }
    for (const [node, { sources, at }] of checked) {
      sources.outdated ||= now - at > OLDEST_MS;
      if (!writes.isEmpty) writes.review(sources, state);
      if (!state.get("Node", node)) checked.delete(node);
      yield;
    }
    for (const node of concerned) if (!checked.get(node)?.sources.outdated) concerned.delete(node);
    const others = [...checked].filter(([node, { sources }]) => sources.outdated && !concerned.has(node));
    return {
      outdated: inTurns(
        [...concerned],
        others.map(([node]) => node),
      ),
      unchecked: nodesByName(state)
        .filter(({ name }) => !checked.has(name))
        .map(({ name }) => name),
    };
  }

  *check(state: ClusterState, node: string, config: PreviewConfig): Generator<void, CheckEntry> {
    const reads = new Reads(this.answers);
    const entry = yield* checkNodes(reads.viewOf(state), node, { nodes: [node], options: this.options }, config);
    this.concerned.delete(node);
    this.checked.delete(node);
    this.checked.set(node, { sources: reads.finish(), at: config.now });
    return entry;
  }
}

/** Three of the first for each of the others, so that none waits for ever on a cluster that never rests. */
const inTurns = (first: readonly string[], others: readonly string[]): string[] => [
  ...others.flatMap((other, turn) => [...first.slice(3 * turn, 3 * turn + 3), other]),
  ...first.slice(3 * others.length),
];
