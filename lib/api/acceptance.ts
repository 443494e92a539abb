import { shellLine } from "./command";
import type { Finding, Size } from "./preview";

export interface Acceptance {
  /** Findings' ids or codes. */
  accept?: readonly string[];
  /** Without this, giving an option accepts the finding about it. */
  acceptListedOnly?: boolean;
}

/** An id ends in the measures of its size that are above 1: pods, missing replicas, and the order of the outage. */
const SIZE = /-(?=[pmo]\d)(?:p(\d{1,6}))?(?:m(\d{1,6}))?(?:o(\d))?$/;

/** Up to a minute is 1, up to ten minutes 2, and so on. */
const orderOf = (seconds: number): number => Math.min(9, 1 + Math.ceil(Math.log10(seconds / 60)));

export function withSize(causeId: string, { pods, missing, outageSeconds }: Size): string {
  const measures = Object.entries({ p: pods, m: missing, o: orderOf(outageSeconds) });
  const suffix = measures.map(([letter, amount]) => (amount > 1 ? `${letter}${amount}` : "")).join("");
  return suffix ? `${causeId}-${suffix}` : causeId;
}

/** What stays of an id when only the size changes. */
export const causeIdOf = (id: string): string => id.replace(SIZE, "");

const measuresOf = (id: string): number[] => [1, 2, 3].map((group) => Number(SIZE.exec(id)?.[group] ?? 1));

/** The same harm or less. */
export function covers(accepted: string, id: string): boolean {
  const most = measuresOf(accepted);
  return causeIdOf(accepted) === causeIdOf(id) && measuresOf(id).every((amount, index) => amount <= (most[index] ?? 0));
}

/** Plans and journals of format 2 hold findings without a size. Of that, they recorded only the pods. */
export const storedId = ({ id, size, pods }: Pick<Finding, "id" | "size" | "pods">): string =>
  size ? id : withSize(id, { pods: pods.length, missing: 999_999, outageSeconds: Infinity });

/** The risks and blockers that are still to be accepted. */
export const unacceptedOf = (findings: readonly Finding[], { accept = [], acceptListedOnly }: Acceptance): Finding[] =>
  findings.filter(
    ({ id, code, severity, acceptedBy }) =>
      severity !== "info" &&
      !accept.some((accepted) => accepted === code || covers(accepted, id)) &&
      (acceptListedOnly || !acceptedBy),
  );

export const acceptFlags = (findings: readonly Finding[]): string =>
  shellLine(...findings.flatMap((finding) => (finding.acceptable ? ["--accept", storedId(finding)] : [])));
