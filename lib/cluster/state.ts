import { indexNames } from "./indexes";
import type { ClusterObject, Kind, ObjectOf } from "./objects";
import type { ServerAnswers } from "./server-answers";
import { Table } from "./table";

/** Why nothing is known of a kind: it may not be listed, or the snapshot does not hold it. */
export type Gap = "forbidden" | "absent";

export interface Change {
  before?: ClusterObject;
  after?: ClusterObject;
}

/** What is known of one cluster. Lists keep their identity until their content changes; their order means nothing. */
export class ClusterState {
  readonly gaps: Map<Kind, Gap>;
  /** Schedulers that filter nodes as the default one does. */
  schedulers: readonly string[];
  /** Set where the state was read from a file. With `onlyNamespaces`, that seems to lack the pods of all others. */
  snapshot?: { onlyNamespaces?: readonly string[] };
  /** The pools that an unseen autoscaler grows, and the autoscalers that a simulation is to do without. */
  autoscaling: { pools: readonly { name: string; max?: number }[]; without?: "unconfirmed" | "any" };
  /** Names and paths of emptyDirs that hold nothing of value. */
  scratch: readonly string[];
  /** Set on the copy that a live preview works on. */
  answers?: ServerAnswers;
  private readonly tables = new Map<Kind, Table<ClusterObject>>();
  private readonly listeners = new Set<(change: Change) => void>();
  private readonly companions = new Map<unknown, unknown>();

  constructor(base?: ClusterState) {
    this.gaps = new Map(base?.gaps);
    this.schedulers = base?.schedulers ?? ["default-scheduler"];
    this.snapshot = base?.snapshot;
    this.autoscaling = base?.autoscaling ?? { pools: [] };
    this.scratch = base?.scratch ?? [];
    this.answers = base?.answers;
    for (const [kind, table] of base?.tables ?? []) this.tables.set(kind, table.fork());
  }

  get<K extends Kind>(kind: K, key: string): ObjectOf<K> | undefined {
    return this.tables.get(kind)?.get(key) as ObjectOf<K> | undefined;
  }

  all<K extends Kind>(kind: K): readonly ObjectOf<K>[] {
    return this.table(kind).all() as readonly ObjectOf<K>[];
  }

  /** `name` comes from `where` in `indexes.ts`. */
  find<K extends Kind>(kind: K, name: string): readonly ObjectOf<K>[] {
    return this.table(kind).find(name) as readonly ObjectOf<K>[];
  }

  put(object: ClusterObject): void {
    this.write(object.kind, object.key, object);
  }

  remove(kind: Kind, key: string): void {
    this.write(kind, key, undefined);
  }

  /** Calls back after every write to this state, and returns the way to stop. */
  subscribe(listener: (change: Change) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** What `make` gives for this state, made once. In a WeakMap it would keep a fork alive until a full collection. */
  companion<T>(make: (state: ClusterState) => T): T {
    let made = this.companions.get(make) as T | undefined;
    if (made === undefined) this.companions.set(make, (made = make(this)));
    return made;
  }

  /** A copy to write to, good for as long as this state does not change: to the next `await`. */
  fork(): ClusterState {
    return new ClusterState(this);
  }

  /** Lends `work` a copy that stays as it is now, however long the work takes. */
  async frozen<T>(work: (copy: ClusterState) => Promise<T>): Promise<T> {
    const copy = this.fork();
    const releases = [...copy.tables.values()].map((table) => table.hold());
    try {
      return await work(copy);
    } finally {
      for (const release of releases) release();
    }
  }

  private write(kind: Kind, key: string, after: ClusterObject | undefined): void {
    const table = this.table(kind);
    const before = table.get(key);
    if (before === after) return;
    table.set(key, after);
    for (const listener of this.listeners) listener({ before, after });
  }

  private table(kind: Kind): Table<ClusterObject> {
    let table = this.tables.get(kind);
    if (!table) this.tables.set(kind, (table = new Table(indexNames)));
    return table;
  }
}
