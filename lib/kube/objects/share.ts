const known = new Map<string, WeakRef<object>>();

// An entry goes when the last object that used it does, so the table follows the size of the cluster.
const cleaner = new FinalizationRegistry<string>((key) => {
  if (!known.get(key)?.deref()) known.delete(key);
});

/** The one value in use for this key. `make` runs only if there is none. */
export function sharedAs<T extends object>(key: string, make: () => T): T {
  const found = known.get(key)?.deref();
  if (found) return found as T;
  const made = make();
  known.set(key, new WeakRef(made));
  cleaner.register(made, key);
  return made;
}

/** The one value in use with this content. */
export const shared = <T extends object>(value: T): T => sharedAs(JSON.stringify(value), () => value);

/** Shares each field, for objects that differ in only a few: a DaemonSet's pods each name their own node. */
export const withSharedFields = <T extends object>(value: T): T =>
  Object.fromEntries(
    Object.entries(value).map(([name, field]: [string, unknown]) => [
      name,
      field instanceof Object ? shared(field) : field,
    ]),
  ) as T;
