import { indexNames } from "./indexes";
import { EVERY, type Change, type ClusterState, type Need, type ReadListener, type ReadScope } from "./state";

/** Whoever has looked at more sites than this is taken to have looked at all, which saves memory. */
const MOST_SITES = 300;

/** Small enough for V8 not to box it. Two names that share one only cause a needless computation. */
function hashOf(name: string, seed = 0): number {
  let hash = seed;
  for (let index = 0; index < name.length; index++) hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  return (hash ^ (hash >>> 15)) & 0x3fffffff;
}

/** What a result was worked out from. Once it is outdated, it stays so. */
export interface Sources {
  names: readonly number[];
  needs: readonly Need[];
  /** Those of the shared results that it used. */
  parts: readonly Sources[];
  outdated: boolean;
}

/** Answers that several computations share, by a key for the question. */
export type SharedAnswers = Map<string, { answer: boolean; sources: Sources }>;

/** Notes what one computation reads. */
export class Reads implements ReadListener {
  readonly needs: Need[] = [];
  private readonly parts: Sources[] = [];
  private readonly names = new Map<ReadScope, Set<string>>();

  constructor(private readonly shared: SharedAnswers) {}

  /** A fork of `state` whose reads are noted here. What it has cached is its own, so no cache hides a read. */
  viewOf(state: ClusterState): ClusterState {
    const view = state.fork();
    view.reads = this;
    return view;
  }

  /** The answer that another computation on the same cluster has found, or else a new one. */
  share(key: string, state: ClusterState, compute: (state: ClusterState) => boolean): boolean {
    let known = this.shared.get(key);
    if (!known) {
      const reads = new Reads(this.shared);
      this.shared.set(key, (known = { answer: compute(reads.viewOf(state)), sources: reads.finish() }));
    }
    this.parts.push(known.sources);
    return known.answer;
  }

  note(scope: ReadScope, name: string): void {
    if (!this.names.get(scope)?.add(name)) this.names.set(scope, new Set([name]));
  }

  finish(): Sources {
    const hashes: number[] = [];
    for (const [scope, names] of this.names) {
      const seed = hashOf(scope);
      for (const name of scope === "site" && names.size > MOST_SITES ? [EVERY] : names) hashes.push(hashOf(name, seed));
    }
    // Copies have no spare capacity, and there are tens of thousands.
    return { names: hashes.slice(), needs: this.needs.slice(), parts: this.parts.slice(), outdated: false };
  }
}

/** Notes what has been written since some moment. */
export class Writes {
  private readonly hashes = new Set<number>();
  private readonly nodes = new Set<string>();

  get isEmpty(): boolean {
    return this.hashes.size === 0;
  }

  note({ before, after }: Change): void {
    if ((before ?? after)?.kind === "Node" && before?.labels !== after?.labels) this.add("layout", []);
    for (const object of [before, after]) {
      if (!object) continue;
      this.add(object.kind, [object.key, ...indexNames(object)]);
      const node = object.kind === "Node" ? object.name : object.kind === "Pod" && object.node;
      if (!node) continue;
      this.add("site", [node]);
      this.nodes.add(node);
    }
  }

  /** Marks sources that these writes have outdated, in `state` as they left it. Their parts have to be reviewed first. */
  review(sources: Sources, state: ClusterState): void {
    sources.outdated ||=
      sources.parts.some(({ outdated }) => outdated) ||
      sources.names.some((hash) => this.hashes.has(hash)) ||
      sources.needs.some((need) => need.nodes.some((node) => this.nodes.has(node) && !need.isMet(state, node)));
  }

  private add(scope: ReadScope, names: readonly string[]): void {
    const seed = hashOf(scope);
    for (const name of [EVERY, ...names]) this.hashes.add(hashOf(name, seed));
  }
}
