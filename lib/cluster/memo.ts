/** Remembers a result for as long as its argument lives. Cluster objects and lists never change, so it cannot go stale. */
export function memo<A extends object, R>(compute: (argument: A) => R): (argument: A) => R {
  const results = new WeakMap<A, R>();
  return (argument) => {
    const known = results.get(argument);
    if (known !== undefined) return known;
    const result = compute(argument);
    results.set(argument, result);
    return result;
  };
}

const REMEMBERED = 6000;

/**
 * Remembers the latest results only, to save memory. It is for the names of look-ups: one that was built before has its
 * hash already, and is found several times as fast.
 */
export function lately<A, B, R>(compute: (first: A, second: B) => R): (first: A, second: B) => R {
  const known = new Map<A, Map<B, R>>();
  let size = 0;
  return (first, second) => {
    const found = known.get(first)?.get(second);
    if (found !== undefined) return found;
    if (++size % REMEMBERED === 0) known.clear();
    const result = compute(first, second);
    known.set(first, (known.get(first) ?? new Map<B, R>()).set(second, result));
    return result;
  };
}
