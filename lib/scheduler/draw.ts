import { byKey } from "@/lib/cluster/objects";

/** A 32-bit number that depends on nothing but the seed and the text. */
export function draw(seed: number, text: string): number {
  let hash = Math.imul(seed + 1, 0x9e3779b1);
  for (let index = 0; index < text.length; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x85ebca6b);
    hash ^= hash >>> 15;
  }
  return Math.imul(hash, 0xc2b2ae35) >>> 0;
}

/** An order for what Kubernetes leaves to chance: by name for seed 0, otherwise shuffled, anew for each occasion. */
export function inChanceOrder<T extends { key: string }>(items: readonly T[], seed: number, occasion = ""): T[] {
  if (seed === 0 || items.length < 2) return items.toSorted(byKey);
  return items
    .map((item) => ({ item, lot: draw(seed, occasion + item.key) }))
    .sort((a, b) => a.lot - b.lot || byKey(a.item, b.item))
    .map(({ item }) => item);
}
