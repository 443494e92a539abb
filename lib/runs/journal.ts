import { EventEmitter } from "node:events";
import type { RunState } from "@/lib/api/runs";
import type { Plan, RecordedEvent } from "@/lib/drain/events";
import type { Subject } from "@/lib/kube/reviews";
import { openDatabase, storageError, transaction, valueOf, type Db } from "./database";
import { isAlive, newOwner } from "./owner";

/** How often the journal looks for what other processes have written. It costs one read of shared memory. */
const LOOK_MS = 500;

export type Entry = RecordedEvent & { id: number; text: string };

/** Where a run belongs, and on whose rights it acts. */
export interface Binding {
  cluster: string;
  context: string;
  /** Empty in a rehearsal. */
  server: string;
  subject?: Subject;
}

export interface RunRecord extends Binding {
  id: string;
  state: RunState;
  scheduled: boolean;
  /** A live process carries it out. */
  attended: boolean;
  seenAt: number;
}

/** A run is listed with a cluster if it has that UID, or that address; a rehearsal, by its context. */
export interface RunFilter {
  server: string;
  context: string;
  cluster?: string;
  search?: string;
  node?: string;
  active?: boolean;
  limit: number;
}

interface Row extends Omit<Binding, "subject"> {
  id: string;
  state: RunState;
  subject: string | null;
  scheduled: number;
  owner: string | null;
  seen_at: number;
}

const UNFINISHED = "state IN ('queued', 'running', 'paused')";

/** Every run's events, in a SQLite file that several processes may share. It emits `change` whoever writes. */
export class Journal extends EventEmitter<{ change: [] }> {
  private readonly db: Db;
  private readonly owner = newOwner();
  private readonly looking: NodeJS.Timeout;

  constructor(readonly path: string) {
    super();
    this.setMaxListeners(0);
    this.db = openDatabase(path);
    let seen = valueOf(this.db, "PRAGMA data_version");
    this.looking = setInterval(() => {
      const version = valueOf(this.db, "PRAGMA data_version");
      if (version !== seen) this.emit("change");
      seen = version;
    }, LOOK_MS);
  }

  /** All of `work` is stored or none of it, and no other process writes meanwhile. */
  write<T>(work: () => T): T {
    let result: T;
    try {
      result = transaction(this.db, work);
    } catch (error) {
      throw storageError(this.path, error);
    }
    queueMicrotask(() => this.emit("change"));
    return result;
  }

  insertRun(
    { id, by, reason = "", batches, forecast, schedule }: Plan,
    { cluster, context, server, subject }: Binding,
  ): void {
    const nodes = batches.flat().map(({ name }) => name);
    const workloads = forecast?.workloads.map(({ workload }) => `${workload.namespace}/${workload.name}`) ?? [];
    const search = [id, by, reason, ...nodes, ...workloads].join("\n").toLowerCase();
    const who = subject ? JSON.stringify(subject) : null;
    this.db
      .prepare("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'queued', ?, ?)")
      .run([
        id,
        cluster,
        context,
        server,
        who,
        JSON.stringify(nodes),
        search,
        Number(Boolean(schedule)),
        this.owner,
        Date.now(),
      ]);
  }

  insertEntries(run: string, entries: readonly Entry[], state: RunState | undefined): void {
    const insert = this.db.prepare("INSERT INTO events VALUES (?, ?, ?)");
    for (const entry of entries) insert.run([run, entry.id, JSON.stringify(entry)]);
    if (state) this.db.prepare("UPDATE runs SET state = ? WHERE id = ?").run([state, run]);
  }

  entries(run: string, after: number, limit = -1): Entry[] {
    const rows = this.db
      .prepare("SELECT body FROM events WHERE run = ? AND id > ? ORDER BY id LIMIT ?")
      .all([run, after, limit]);
    return (rows as { body: string }[]).map(({ body }) => JSON.parse(body) as Entry);
  }

  record(id: string): RunRecord | undefined {
    return this.select("id = ?", id)[0];
  }

  /** Oldest first. */
  unfinished(): RunRecord[] {
    return this.select(`${UNFINISHED} ORDER BY rowid`);
  }

  /** Newest first. */
  find({ server, context, cluster = "", search = "", node = "", active, limit }: RunFilter): RunRecord[] {
    return this.select(
      `(cluster = ? OR (server = ? AND (server != '' OR context = ?))) AND instr(search || char(10) || state, ?) AND instr(nodes, ?)
       ${active ? `AND ${UNFINISHED}` : ""} ORDER BY rowid DESC LIMIT ?`,
      ...[cluster, server, context, search.toLowerCase(), node && JSON.stringify(node), limit],
    );
  }

  isMine(run: string): boolean {
    return valueOf(this.db, "SELECT owner FROM runs WHERE id = ?", run) === this.owner;
  }

  own(run: string): void {
    this.db.prepare("UPDATE runs SET owner = ?, seen_at = ? WHERE id = ?").run([this.owner, Date.now(), run]);
  }

  /** From now on the run acts on this person's rights, or without one on Sluice's own. */
  actFor(run: string, subject: Subject | undefined): void {
    this.db.prepare("UPDATE runs SET subject = ? WHERE id = ?").run([subject ? JSON.stringify(subject) : null, run]);
  }

  /** Shows other processes that this one lives, or with `leaving` that its runs are free. */
  heartbeat(leaving = false): void {
    this.db
      .prepare(`UPDATE runs SET owner = ?, seen_at = ? WHERE owner = ? AND ${UNFINISHED}`)
      .run([leaving ? null : this.owner, Date.now(), this.owner]);
  }

  close(): void {
    clearInterval(this.looking);
    this.db.close();
  }

  private select(condition: string, ...parameters: unknown[]): RunRecord[] {
    const columns = "id, cluster, context, server, subject, scheduled, state, owner, seen_at";
    const rows = this.db.prepare(`SELECT ${columns} FROM runs WHERE ${condition}`).all(parameters) as Row[];
    return rows.map(({ subject, scheduled, owner, seen_at: seenAt, ...row }) => ({
      ...row,
      subject: subject ? (JSON.parse(subject) as Subject) : undefined,
      scheduled: scheduled === 1,
      attended: owner === this.owner || isAlive(owner, seenAt, Date.now()),
      seenAt,
    }));
  }
}
