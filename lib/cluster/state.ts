import { NO_HEARTBEATS, type Heartbeats } from "./heartbeats";
import { indexNames } from "./indexes";
import type { ClusterObject, Kind, ObjectOf } from "./objects";
import type { ServerAnswers } from "./server-answers";
import { NONE, Table } from "./table";

/** Why nothing is known of a kind: it may not be listed, or the snapshot does not hold it. */
export type Gap = "forbidden" | "absent";

export interface Change {
  before?: ClusterObject;
  after?: ClusterObject;
}

/** Beside kinds: a node together with the pods on it, and which nodes exist with which labels. */
export type ReadScope = Kind | "site" | "layout";

/** Stands for every object of a kind. No key or index name is empty. */
export const EVERY = "";

/** What a result needs of some nodes, which may change in any other way. */
export interface Need {
  nodes: readonly string[];
  isMet(state: ClusterState, node: string): boolean;
}

export interface ReadListener {
  needs: Need[];
  note(scope: ReadScope, name: string): void;
  share(key: string, state: ClusterState, compute: (state: ClusterState) => boolean): boolean;
}

/** What is known of one cluster. Lists keep their identity until their content changes; their order means nothing. */
export class ClusterState {
  readonly gaps: Map<Kind, Gap>;
  /** Schedulers that filter nodes as the default one does. */
  schedulers: readonly string[];
  /** Set where the state was read from a file. With `onlyNamespaces`, that seems to lack the pods of all others. */
  snapshot?: { onlyNamespaces?: readonly string[]; takenAt?: number };
  /** Of a live cluster: when it was last known to be current. */
  currentAt?: number;
  /** The pools that an unseen autoscaler grows, and the autoscalers that a simulation is to do without. */
  autoscaling: { pools: readonly { name: string; max?: number }[]; without?: "unconfirmed" | "any" };
  /** Names and paths of emptyDirs that hold nothing of value. */
  scratch: readonly string[];
  /** A fork does not inherit them, so that no preview sets off a request. */
  heartbeats: Heartbeats = NO_HEARTBEATS;
  /** Set on the copy that a live preview works on. */
  answers?: ServerAnswers;
  /** Hears of everything that is read from this state and its forks. */
  reads?: ReadListener;
  /** Until it writes to a kind, a fork uses its base's table. */
  private tables: Map<Kind, Table<ClusterObject>>;
  private readonly ownKinds = new Set<Kind>();
  private readonly listeners = new Set<(change: Change) => void>();
  private readonly companions = new Map<unknown, unknown>();

  /** `base` is what this is a fork of, and does not change while the fork is in use. */
  constructor(public base?: ClusterState) {
    this.gaps = new Map(base?.gaps);
    this.schedulers = base?.schedulers ?? ["default-scheduler"];
    this.snapshot = base?.snapshot;
    this.currentAt = base?.currentAt;
    this.autoscaling = base?.autoscaling ?? { pools: [] };
    this.scratch = base?.scratch ?? [];
    this.answers = base?.answers;
    this.reads = base?.reads;
    this.tables = base?.tables ?? new Map<Kind, Table<ClusterObject>>();
  }

  get<K extends Kind>(kind: K, key: string): ObjectOf<K> | undefined {
    this.reads?.note(kind, key);
    return this.tables.get(kind)?.get(key) as ObjectOf<K> | undefined;
  }

  all<K extends Kind>(kind: K): readonly ObjectOf<K>[] {
    this.reads?.note(kind, EVERY);
    return (this.tables.get(kind)?.all() ?? NONE) as readonly ObjectOf<K>[];
  }

  /** `name` comes from `where` in `indexes.ts`. */
  find<K extends Kind>(kind: K, name: string): readonly ObjectOf<K>[] {
    this.reads?.note(kind, name);
    return (this.tables.get(kind)?.find(name) ?? NONE) as readonly ObjectOf<K>[];
  }

  /** How a fork differs from its base in one kind. */
  differences(kind: Kind): Change[] {
    return (this.base && this.ownKinds.has(kind) && this.tables.get(kind)?.differences()) || [];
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
    const releases = [...this.tables.keys()].map((kind) => {
      const table = this.ownTable(kind).fork();
      copy.adopt(kind, table);
      return table.hold();
    });
    // What is known about this state goes on changing with it.
    copy.base = undefined;
    try {
      return await work(copy);
    } finally {
      for (const release of releases) release();
    }
  }

  private write(kind: Kind, key: string, after: ClusterObject | undefined): void {
    const table = this.ownTable(kind);
    const before = table.get(key);
    if (before === after) return;
    table.set(key, after);
    for (const listener of this.listeners) listener({ before, after });
  }

  private ownTable(kind: Kind): Table<ClusterObject> {
    const table = this.tables.get(kind);
    return table && this.ownKinds.has(kind) ? table : this.adopt(kind, table?.fork() ?? new Table(indexNames));
  }

  private adopt(kind: Kind, table: Table<ClusterObject>): Table<ClusterObject> {
    if (this.ownKinds.size === 0) this.tables = new Map(this.tables);
    this.ownKinds.add(kind);
    this.tables.set(kind, table);
    return table;
  }
}
