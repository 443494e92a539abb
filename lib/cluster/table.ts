export const NONE: readonly never[] = [];
/** Up to this many, searching a list for each changed row is faster than looking up every row of the list. */
const FEW_CHANGES = 16;
/** A shorter list is built anew as fast as it is patched. */
const LONG_LIST = 32;

interface Entry<T> {
  /** In a fork, only its own rows, and absent while nothing under the name differs from the base. */
  members?: Set<T>;
  list?: readonly T[];
  /** A long list that a few writes have outdated, and the rows that have left it or joined it since, in order. */
  outdated?: { list: readonly T[]; writes: { row: T; joins: boolean }[] };
}

/**
 * Objects by key, with one index in which an object stands under several names.
 * A fork holds only what differs from its base, so forking costs nothing.
 */
export class Table<T extends { key: string }> {
  /** In a fork, `null` hides the base's object. */
  private readonly rows = new Map<string, T | null>();
  private readonly index = new Map<string, Entry<T>>();
  private readonly heldForks = new Set<Table<T>>();
  private everything?: readonly T[];

  constructor(
    private readonly namesOf: (row: T) => readonly string[],
    private readonly base?: Table<T>,
  ) {}

  get(key: string): T | undefined {
    const row = this.rows.size === 0 ? undefined : this.rows.get(key);
    return row === undefined ? this.base?.get(key) : (row ?? undefined);
  }

  /** Like `find`, it returns the same array until its content changes. */
  all(): readonly T[] {
    if (this.base && this.rows.size === 0) return this.base.all();
    return (this.everything ??=
      this.base && this.rows.size <= FEW_CHANGES
        ? this.patched(this.base.all())
        : this.merge(this.base?.all(), this.rows.values()));
  }

  differences(): { before?: T; after?: T }[] {
    return [...this.rows].map(([key, after]) => ({ before: this.base?.get(key), after: after ?? undefined }));
  }

  /** A fork remembers the answer, since a simulation asks for the same few lists over and over. */
  find(name: string): readonly T[] {
    const entry = this.index.get(name);
    if (entry) return this.listOf(name, entry);
    if (!this.base) return NONE;
    const list = this.base.lookUp(name);
    this.index.set(name, { members: undefined, list, outdated: undefined });
    return list;
  }

  /** Stores the row, or with `undefined` removes it. */
  set(key: string, row: T | undefined): void {
    const old = this.get(key);
    for (const fork of this.heldForks) fork.pin(key, old, row);
    if (old) {
      for (const name of this.namesOf(old)) {
        const members = this.touch(name, old, false);
        members.delete(old);
        if (members.size === 0 && !this.base) this.index.delete(name);
      }
    }
    if (row) for (const name of this.namesOf(row)) this.touch(name, row, true).add(row);
    if (row || this.base) this.rows.set(key, row ?? null);
    else this.rows.delete(key);
    this.everything = undefined;
  }

  fork(): Table<T> {
    return new Table(this.namesOf, this);
  }

  /** Until the returned function is called, this fork does not see its base change. */
  hold(): () => void {
    this.base?.heldForks.add(this);
    return () => this.base?.heldForks.delete(this);
  }

  /** Keeps `old` in view while the base replaces it with `next`. */
  private pin(key: string, old: T | undefined, next: T | undefined): void {
    if (next) for (const name of this.namesOf(next)) this.touch(name);
    if (this.rows.has(key)) return;
    if (old) for (const name of this.namesOf(old)) this.touch(name).add(old);
    this.rows.set(key, old ?? null);
    this.everything = undefined;
  }

  /** Without the row that is written, the list is built anew. */
  private touch(name: string, row?: T, joins = false): Set<T> {
    let entry = this.index.get(name);
    if (!entry) this.index.set(name, (entry = { members: undefined, list: undefined, outdated: undefined }));
    if (entry.list && entry.list.length >= LONG_LIST) entry.outdated = { list: entry.list, writes: [] };
    if (entry.outdated && (!row || entry.outdated.writes.push({ row, joins }) > FEW_CHANGES))
      entry.outdated = undefined;
    entry.list = undefined;
    return (entry.members ??= new Set());
  }

  private lookUp(name: string): readonly T[] {
    const entry = this.index.get(name);
    return entry ? this.listOf(name, entry) : (this.base?.lookUp(name) ?? NONE);
  }

  private listOf(name: string, entry: Entry<T>): readonly T[] {
    if (!entry.outdated) return (entry.list ??= this.merge(this.base?.lookUp(name), entry.members ?? NONE));
    const list = entry.outdated.list.slice();
    for (const { row, joins } of entry.outdated.writes) {
      // A row may give one name twice.
      const at = joins ? list.indexOf(row, -1) : list.indexOf(row);
      if (joins && at < 0) list.push(row);
      else if (!joins && at >= 0) list.splice(at, 1);
    }
    entry.outdated = undefined;
    return (entry.list = list);
  }

  private patched(inherited: readonly T[]): T[] {
    const list = inherited.slice();
    for (const { before, after } of this.differences()) {
      if (before) list.splice(list.indexOf(before), 1);
      if (after) list.push(after);
    }
    return list;
  }

  private merge(inherited: readonly T[] = NONE, own: Iterable<T | null>): T[] {
    const list = inherited.filter((row) => !this.rows.has(row.key));
    for (const row of own) if (row) list.push(row);
    return list;
  }
}
