import { shellLine } from "./command";
import type { Finding } from "./preview";

export interface Acceptance {
  /** Findings' ids or codes. */
  accept?: readonly string[];
  /** Without this, giving an option accepts the finding about it. */
  acceptListedOnly?: boolean;
}

/** The risks and blockers that are still to be accepted. */
export const unacceptedOf = (findings: readonly Finding[], { accept = [], acceptListedOnly }: Acceptance): Finding[] =>
  findings.filter(
    ({ id, code, severity, acceptedBy }) =>
      severity !== "info" && !accept.includes(id) && !accept.includes(code) && (acceptListedOnly || !acceptedBy),
  );

export const acceptFlags = (findings: readonly Finding[]): string =>
  shellLine(...findings.flatMap(({ id, acceptable }) => (acceptable ? ["--accept", id] : [])));
