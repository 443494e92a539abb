import { hash } from "node:crypto";

const LONGEST_KEY = 256;

const known = new Map<string, WeakRef<object>>();

// An entry goes when the last object that used it does, so the table follows the size of the cluster.
const cleaner = new FinalizationRegistry<string>((key) => {
  if (!known.get(key)?.deref()) known.delete(key);
});

/** The one value in use for this description. `make` runs only if there is none. */
export function sharedAs<T extends object>(content: string, make: () => T): T {
  // The text of a spec would take more memory than the spec.
  const key = content.length > LONGEST_KEY ? hash("sha256", content, "base64") : content;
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
