import type { Dice } from "./random-clusters/dice";

const NONSENSE = [
  undefined,
  null,
  "",
  "nonsense",
  "-1",
  "200%",
  -1,
  0,
  1.5,
  2 ** 53,
  true,
  [],
  [null],
  {},
  { constructor: 1 },
];

/** A copy in which one value, at any depth, is missing or nonsense. */
export function mutated(value: unknown, dice: Dice, depth = 0): unknown {
  const keys = value instanceof Object ? Object.keys(value) : [];
  if (keys.length === 0 || (depth > 0 && dice.chance(15))) return dice.pick(NONSENSE);
  const key = dice.pick(keys);
  const copy = structuredClone(value) as Record<string, unknown>;
  copy[key] = mutated(copy[key], dice, depth + 1);
  return copy;
}
