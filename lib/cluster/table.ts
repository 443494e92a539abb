import { FEW_CHANGES, revised } from "./subsets";

export const NONE: readonly never[] = [];

/** The rows under one name. A write only notes itself here, and the list is made when someone asks for it. */
interface Entry<T> {
  /** As it was last handed out. In a fork, absent until the base has been asked. */
  list: readonly T[] | undefined;
  joined: T[] | undefined;
  left: T[] | undefined;
  /** A row may give one name twice. */
  notedIn: number;
}

const newEntry = <T>(list?: readonly T[]): Entry<T> => ({ list, joined: undefined, left: undefined, notedIn: 0 });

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
  private notes = 0;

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
    if (this.everything) return this.everything;
    const inherited = this.base?.all() ?? NONE;
    const own = [...this.rows.values()].filter((row) => row !== null);
    if (!this.base || this.rows.size > FEW_CHANGES)
      return (this.everything = inherited.filter((row) => !this.rows.has(row.key)).concat(own));
    const hidden = this.differences().flatMap(({ before }) => before ?? []);
    return (this.everything = revised(inherited, own, hidden));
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
    this.index.set(name, newEntry(list));
    return list;
  }

  /** Stores the row, or with `undefined` removes it. */
  set(key: string, row: T | undefined): void {
    const old = this.get(key);
    for (const fork of this.heldForks) fork.pin(key, old, row);
    if (old) this.note(old, "left");
    if (row) this.note(row, "joined");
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
    for (const row of [old, next]) if (row) for (const name of this.namesOf(row)) this.find(name);
    if (this.rows.has(key)) return;
    this.rows.set(key, old ?? null);
    this.everything = undefined;
  }

  private note(row: T, how: "joined" | "left"): void {
    const serial = ++this.notes;
    for (const name of this.namesOf(row)) {
      let entry = this.index.get(name);
      if (!entry) this.index.set(name, (entry = newEntry()));
      if (entry.notedIn === serial) continue;
      entry.notedIn = serial;
      if (!entry[how]?.push(row)) entry[how] = [row];
      if (how === "left" && !this.base) this.trim(name, entry);
    }
  }

  /** A table that lives long must not keep the rows that have left a list which nobody asks for. */
  private trim(name: string, entry: Entry<T>): void {
    const { list = NONE, joined = NONE, left = NONE } = entry;
    const size = list.length + joined.length - left.length;
    if (size === 0) this.index.delete(name);
    else if (left.length > size / 8) this.listOf(name, entry);
  }

  private lookUp(name: string): readonly T[] {
    const entry = this.index.get(name);
    return entry ? this.listOf(name, entry) : (this.base?.lookUp(name) ?? NONE);
  }

  private listOf(name: string, entry: Entry<T>): readonly T[] {
    const { list = this.base?.lookUp(name) ?? NONE, joined, left } = entry;
    if (!joined && !left) return list;
    entry.joined = entry.left = undefined;
    return (entry.list = revised(list, joined ?? NONE, left ?? NONE));
  }
}
