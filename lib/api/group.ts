export type Group<T> = [T, ...T[]];

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, Group<T>> {
  const groups = new Map<Key, Group<T>>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export const groups = <T>(items: Iterable<T>, keyOf: (item: T) => string): Group<T>[] => [
  ...groupBy(items, keyOf).values(),
];

export const distinct = <T>(items: Iterable<T>): T[] => [...new Set(items)];

/** `map`, for work that pauses after each item. */
export function* mapped<T, R>(items: readonly T[], convert: (item: T) => R): Generator<void, R[]> {
  const results: R[] = [];
  for (const item of items) {
    results.push(convert(item));
    yield;
  }
  return results;
}

/** Compares scores digit by digit, as one does words. */
export const compareScores = (a: readonly number[], b: readonly number[]): number =>
  a.map((amount, index) => amount - (b[index] ?? 0)).find(Boolean) ?? 0;

/** The first of the items with the lowest score. */
export const least = <T>([first, ...rest]: Readonly<Group<T>>, scoreOf: (item: T) => readonly number[]): T =>
  rest.reduce((best, item) => (compareScores(scoreOf(item), scoreOf(best)) < 0 ? item : best), first);
