/** Replaces items in place and appends new ones. Those that did not change keep their identity. */
export function merge<Item>(items: Item[], changed: Item[], keyOf: (item: Item) => string): Item[] {
  if (changed.length === 0) return items;
  return [...new Map([...items, ...changed].map((item) => [keyOf(item), item])).values()];
}
