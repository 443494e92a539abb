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
export const byChance =
  (seed: number, occasion = "") =>
  (a: { key: string }, b: { key: string }): number =>
    (seed === 0 ? 0 : draw(seed, occasion + a.key) - draw(seed, occasion + b.key)) || byKey(a, b);
