/** Parts of long lists, which follow a list from one version to the next, so that a write costs no pass over thousands of replicas. */
import { groupBy } from "@/lib/api/group";

/** A shorter list is filtered as fast as a part of it is kept. */
const LONG_LIST = 64;
/** Up to this many, searching a list for each changed row is faster than looking up every row of the list. */
export const FEW_CHANGES = 64;
/** For each list. The one that was asked for longest ago gives way. */
const MOST_SUBSETS = 8;

type Subsets<T> = Map<(row: T) => boolean, readonly T[]>;

const KEY: unique symbol = Symbol.for("sluice.subsets");
/** Global, since Next gives the routes their own copy of a module, and they read lists that this one's tables revise. */
const kept = ((globalThis as { [KEY]?: WeakMap<readonly unknown[], unknown> })[KEY] ??= new WeakMap());

const subsetsOf = <T>(list: readonly T[]): Subsets<T> | undefined =>
  list.length < LONG_LIST ? undefined : (kept.get(list) as Subsets<T> | undefined);

/** `list.filter(test)`, for a list that never changes. A row is tested once, for as long as the same function asks. */
export function subset<T>(list: readonly T[], test: (row: T) => boolean): readonly T[] {
  if (list.length < LONG_LIST) return list.filter(test);
  let subsets = subsetsOf(list);
  if (!subsets) kept.set(list, (subsets = new Map()));
  const rows = subsets.get(test) ?? list.filter(test);
  const [oldest = test] = subsets.keys();
  if (!subsets.delete(test) && subsets.size === MOST_SUBSETS) subsets.delete(oldest);
  subsets.set(test, rows);
  return rows;
}

/** The next version of a list. A row that has both joined and left is taken out where it first stands. */
export function revised<T>(list: readonly T[], joined: readonly T[], left: readonly T[]): readonly T[] {
  if (joined.length + left.length === 0) return list;
  const next = without(list.concat(joined), left);
  const subsets = subsetsOf(list);
  if (subsets)
    kept.set(next, new Map([...subsets].map(([test, rows]) => [test, revised(rows, joined.filter(test), left)])));
  return next;
}

function without<T>(list: T[], rows: readonly T[]): T[] {
  if (rows.length > FEW_CHANGES) {
    const due = groupBy(rows, (row) => row);
    return list.filter((row) => !due.get(row)?.pop());
  }
  for (const row of rows) {
    const at = list.indexOf(row);
    if (at >= 0) list.splice(at, 1);
  }
  return list;
}
