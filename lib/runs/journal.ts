import { EventEmitter } from "node:events";
import type { RunState } from "@/lib/api/runs";
import type { Plan } from "@/lib/drain/events";
import type { Subject } from "@/lib/kube/reviews";
import { Attendants } from "./attendants";
import { openDatabase, storageError, transaction, valueOf, type Db } from "./database";
import { readEntry, type DamagedEntry, type Entry } from "./journal-entries";
import { isAlive, newOwner } from "./owner";
import { SignOuts } from "./sign-outs";

/** How often the journal looks for what other processes have written. It costs one read of shared memory. */
const LOOK_MS = 500;

export type { Entry };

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
  /** Words that must all match. */
  search?: string;
  /** Who started it, or on whose rights it acts. */
  by?: string;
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
const MOST_WORDS = 50;
/** With the words of a title such as "Roll a, b, c and 3 more" or "Roll 6 nodes". */
const SEARCHED =
  "search || printf(' %s and %d nodes %d more', state, json_array_length(nodes), json_array_length(nodes) - 3)";
const KIND = `iif((SELECT instr(body, '"roll":true') FROM events WHERE run = runs.id AND id = 1), 'roll', 'drain')`;
/** Who started it is the second line of `search`. */
const IS_BY = "(instr(search, id || char(10) || ? || char(10)) = 1 OR subject ->> 'name' = ?)";
const LAST_EVENT_AT =
  "(SELECT body ->> 'at' FROM events WHERE run = runs.id AND json_valid(body) ORDER BY id DESC LIMIT 1)";

/** Every run's events, in a SQLite file that several processes may share. It emits `change` whoever writes. */
export class Journal extends EventEmitter<{ change: [] }> {
  readonly attendants: Attendants;
  readonly signOuts: SignOuts;
  private readonly db: Db;
  private readonly owner = newOwner();
  private readonly looking: NodeJS.Timeout;
  /** Infinity once all that was written is in the main file. */
  private writtenAt = 0;

  constructor(readonly path: string) {
    super();
    this.setMaxListeners(0);
    this.db = openDatabase(path);
    this.attendants = new Attendants(this.db);
    this.signOuts = new SignOuts(this.db);
    let seen = valueOf(this.db, "PRAGMA data_version");
    this.looking = setInterval(() => {
      const version = valueOf(this.db, "PRAGMA data_version");
      if (version !== seen) this.emit("change");
      seen = version;
      if (Date.now() - this.writtenAt > LOOK_MS) this.checkpoint();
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
    this.writtenAt = Date.now();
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

  entries(run: string, after: number, limit = -1): (Entry | DamagedEntry)[] {
    const rows = this.db
      .prepare("SELECT id, CAST(body AS BLOB) AS body FROM events WHERE run = ? AND id > ? ORDER BY id LIMIT ?")
      .all([run, after, limit]) as { id: number; body: ArrayBuffer }[];
    let at = 0;
    return rows.map(({ id, body }) => {
      const entry = readEntry(id, body, at);
      at = entry.at;
      return entry;
    });
  }

  /** The names of a run's nodes, which are kept apart from its events too. */
  nodesOf(run: string): string[] {
    return JSON.parse(String(valueOf(this.db, "SELECT nodes FROM runs WHERE id = ?", run))) as string[];
  }

  record(id: string): RunRecord | undefined {
    return this.select("id = ?", id)[0];
  }

  /** The latest run that was started under this key. Only a recent start can be in doubt. */
  startedUnder(key: string): RunRecord | undefined {
    const recent = "rowid > (SELECT max(rowid) - 1000 FROM runs)";
    const hasKey = "(SELECT instr(body, ?) FROM events WHERE run = runs.id AND id = 1)";
    return this.select(`${recent} AND ${hasKey} ORDER BY rowid DESC`, `"startKey":${JSON.stringify(key)}`)[0];
  }

  /** Oldest first. */
  unfinished(): RunRecord[] {
    return this.select(`${UNFINISHED} ORDER BY rowid`);
  }

  /** Newest first. */
  find({ server, context, cluster = "", search = "", by, node = "", active, limit }: RunFilter): RunRecord[] {
    const words = [...new Set(search.toLowerCase().split(/[\s,]+/))].filter(Boolean).slice(0, MOST_WORDS);
    const conditions: [sql: string, ...parameters: string[]][] = [
      ["(cluster = ? OR (server = ? AND (server != '' OR context = ?)))", cluster, server, context],
      ["instr(nodes, ?)", node && JSON.stringify(node)],
    ];
    for (const word of words) {
      const isKind = word === "drain" || word === "roll";
      conditions.push([`instr(${SEARCHED}${isKind ? ` || ' ' || ${KIND}` : ""}, ?)`, word]);
    }
    if (active) conditions.push([UNFINISHED]);
    if (by) conditions.push([IS_BY, by.toLowerCase(), by]);
    return this.select(
      `${conditions.map(([sql]) => sql).join(" AND ")} ORDER BY rowid DESC LIMIT ?`,
      ...conditions.flatMap(([, ...parameters]) => parameters),
      limit,
    );
  }

  /** Removes the runs that ended before this time, and returns their ids. */
  removeEnded(before: number): string[] {
    // A run's last heartbeat is no later than its end, and spares reading the events of recent runs.
    const old = this.select(`NOT ${UNFINISHED} AND seen_at < ? AND ${LAST_EVENT_AT} < ?`, before, before);
    for (const { id } of old) {
      this.write(() => {
        this.db.prepare("DELETE FROM events WHERE run = ?").run([id]);
        this.db.prepare("DELETE FROM runs WHERE id = ?").run([id]);
      });
    }
    return old.map(({ id }) => id);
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
    this.checkpoint("TRUNCATE");
    this.db.close();
  }

  /** Moves the write-ahead log into the main file, so that a plain copy of that file holds the history. */
  private checkpoint(mode: "PASSIVE" | "TRUNCATE" = "PASSIVE"): void {
    if (mode === "PASSIVE" && this.writtenAt === Infinity) return;
    try {
      const [, logged, moved] = this.db.prepare(`PRAGMA wal_checkpoint(${mode})`).raw().get([]) as number[];
      if (logged === moved) this.writtenAt = Infinity;
    } catch {
      // On a full disk nothing is lost: it stays in the log, and is tried again.
    }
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
