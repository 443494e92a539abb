import { hash } from "node:crypto";

const LONGEST_KEY = 64;
const FIRST_SWEEP = 10_000;

const known = new Map<string, WeakRef<object>>();

let sweepAt = FIRST_SWEEP;

/** Drops what no object uses any more, so the table follows the size of the cluster. */
function sweep(): void {
  for (const [key, value] of known) if (!value.deref()) known.delete(key);
  sweepAt = Math.max(FIRST_SWEEP, 1.5 * known.size);
}

/** The one value in use for this description. `make` runs only if there is none. */
export function sharedAs<T extends object>(content: string, make: () => T): T {
  // The text of a spec would take more memory than the spec.
  const key = content.length > LONGEST_KEY ? hash("sha256", content, "base64") : content;
  const found = known.get(key)?.deref();
  if (found) return found as T;
  const made = make();
  known.set(key, new WeakRef(made));
  if (known.size > sweepAt) sweep();
  return made;
}

/** The one value in use with this content. */
export const shared = <T extends object>(value: T): T => sharedAs(JSON.stringify(value), () => value);

/** Whether two values from JSON are equal, or differ only where `isExcused`. Several times as fast as `isDeepStrictEqual`. */
export function isAlike(one: unknown, other: unknown, isExcused?: (one: unknown, other: unknown) => boolean): boolean {
  if (one === other) return true;
  if (typeof one !== "object" || typeof other !== "object" || !one || !other) return isExcused?.(one, other) ?? false;
  if (Array.isArray(one) || Array.isArray(other)) {
    if (!Array.isArray(one) || !Array.isArray(other) || one.length !== other.length) return false;
    return one.every((item, index) => isAlike(item, other[index], isExcused));
  }
  const [first, second] = [one, other] as [Record<string, unknown>, Record<string, unknown>];
  const keys = Object.keys(second);
  let index = 0;
  for (const key in first) if (key !== keys[index++] || !isAlike(first[key], second[key], isExcused)) return false;
  return index === keys.length;
}

/** `shared`, for a place where the same value tends to come many times in a row. */
export function sharing(): <T extends object>(value: T) => T {
  let last: object | undefined;
  return <T extends object>(value: T): T => (isAlike(last, value) ? last : (last = shared(value))) as T;
}

const lastFields: Record<string, unknown> = {};

/** Puts in place of its fields those of the last such value that are equal: a DaemonSet's pods differ only in their node. */
export function shareFields<T extends object>(value: T): T {
  const fields = value as Record<string, unknown>;
  for (const name in fields) {
    if (isAlike(lastFields[name], fields[name])) fields[name] = lastFields[name];
    else lastFields[name] = fields[name];
  }
  return value;
}
