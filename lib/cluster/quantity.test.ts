import fc from "fast-check";
import { expect, test } from "vitest";
import { formatAmount, isQuantity, parseQuantity, scaled, toUnits } from "./quantity";

const SEEDED = { seed: 1, numRuns: 300 };
const units = (resource: string, text: string): number => toUnits(resource, parseQuantity(text));

test.each([
  ["cpu", "100m", 100],
  ["cpu", ".5", 500],
  ["cpu", "1.", 1000],
  ["cpu", "1n", 1],
  ["memory", "1.5Gi", 1536 * 2 ** 20],
  ["memory", "0.5G", 5e8],
  ["memory", "1E3", 1000],
  ["memory", "1E", 1e18],
  ["memory", "100m", 1],
  ["memory", "12e-1", 2],
])("%s of %s is %d", (resource, text, amount) => {
  expect(units(resource, text)).toBe(amount);
});

test.each(["", ".", "1K", "1ki", "Mi", "1 Mi", "1e", "1Mi1", "0x10"])("%j is no quantity", (text) => {
  expect(isQuantity(text)).toBe(false);
});

test("a binary quantity is capped at the largest 64-bit number", () => {
  expect(parseQuantity("9Ei")).toBe((2n ** 63n - 1n) * 10n ** 9n);
});

test("every spelling of an amount has the same value", () => {
  fc.assert(
    fc.property(fc.nat(10 ** 9), (n) => {
      const spellings = [`${n}k`, `${n}e3`, `+${n}000`, `${n}000000m`, `${n / 1000}M`];
      expect(spellings.map(parseQuantity)).toEqual(spellings.map(() => BigInt(n) * 10n ** 12n));
      expect(parseQuantity(`${n}Mi`)).toBe(parseQuantity(`${n * 1024}Ki`));
      expect(parseQuantity(`-${n}u`)).toBe(-parseQuantity(`${n}u`));
    }),
    SEEDED,
  );
});

test("a formatted amount is enough, and less than one of its unit too much", () => {
  fc.assert(
    fc.property(fc.nat(2 ** 31 - 1), fc.constantFrom(1, 1024), (base, factor) => {
      const amount = base * factor;
      expect(units("cpu", formatAmount("cpu", amount))).toBe(amount);
      const excess = units("memory", formatAmount("memory", amount)) - amount;
      expect(excess).toBeGreaterThanOrEqual(0);
      expect(excess).toBeLessThan(amount < 2 ** 20 ? 2 ** 10 : 2 ** 20);
    }),
    SEEDED,
  );
});

test("a percentage rounds as whole-number arithmetic does", () => {
  fc.assert(
    fc.property(fc.nat(100), fc.nat(5000), (percent, total) => {
      expect(scaled(`${percent}%`, total, Math.ceil)).toBe(Number((BigInt(percent * total) + 99n) / 100n));
    }),
    SEEDED,
  );
});
