const NANO = 10n ** 9n;
const LARGEST_BINARY = (2n ** 63n - 1n) * NANO;
const DECIMAL_POWERS: Readonly<Record<string, number>> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
const QUANTITY = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|[eE]([+-]?\d{1,3})|([numkMGTPE]))?$/;

export const isQuantity = (text: string): boolean => QUANTITY.test(text);

const divideUp = (amount: bigint, divisor: bigint): bigint =>
  amount > 0n ? (amount + divisor - 1n) / divisor : amount / divisor;

/** A Kubernetes quantity in billionths, rounded away from zero as the API server does. */
export function parseQuantity(text: string): bigint {
  const match = QUANTITY.exec(text);
  if (!match) throw new Error(`"${text}" is not a Kubernetes quantity`);
  const [, sign, whole = "", fraction = "", binary, exponent, decimal = ""] = match;
  const digits = BigInt(whole + fraction) * (binary ? 1024n ** BigInt("KMGTPE".indexOf(binary) + 1) : 1n);
  const power = 9 - fraction.length + Number(exponent ?? DECIMAL_POWERS[decimal] ?? 0);
  const exact = power >= 0 ? digits * 10n ** BigInt(power) : divideUp(digits, 10n ** BigInt(-power));
  const amount = binary && exact > LARGEST_BINARY ? LARGEST_BINARY : exact;
  return sign === "-" ? -amount : amount;
}

const isCpu = (resource: string): boolean => /^(requests\.|limits\.)?cpu$/.test(resource);

/** Rounds up to what the scheduler counts in: millicores of CPU, whole units of anything else. */
export const toUnits = (resource: string, billionths: bigint): number =>
  Number(divideUp(billionths, isCpu(resource) ? NANO / 1000n : NANO));

export const toResources = (quantities: Readonly<Record<string, string>>): Record<string, number> =>
  Object.fromEntries(Object.entries(quantities).map(([name, text]) => [name, toUnits(name, parseQuantity(text))]));

/** An amount in units as a quantity. It rounds up, so that "this much more" is always enough. */
export function formatAmount(resource: string, amount: number): string {
  if (isCpu(resource)) return amount % 1000 === 0 ? `${amount / 1000}` : `${amount}m`;
  if (!/memory|storage|hugepages/.test(resource) || amount < 1024) return `${amount}`;
  if (amount < 2 ** 20) return `${Math.ceil(amount / 2 ** 10)}Ki`;
  return amount % 2 ** 30 === 0 ? `${amount / 2 ** 30}Gi` : `${Math.ceil(amount / 2 ** 20)}Mi`;
}

/** A count, or a percentage of `total`, as budgets and rollouts give them. */
export const scaled = (value: number | string, total: number, round: (exact: number) => number): number =>
  typeof value === "number" ? value : round((Number.parseInt(value, 10) * total) / 100);
