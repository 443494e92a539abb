import { Info } from "lucide-react";
import { type Look, VERDICTS } from "@/components/ui/look";
import { count } from "@/lib/api/common";
import type { Finding, PlanProgress } from "@/lib/api/preview";

export const SEVERITIES: Record<Finding["severity"], Look> = {
  blocker: { ...VERDICTS.blocked, label: "Blocker" },
  risk: { ...VERDICTS.risky, label: "Risk" },
  info: { label: "Note", tone: "neutral", icon: Info },
};

export const REMEDY_OPTIONS: Record<NonNullable<Finding["option"]>, string> = {
  surge: "Start a replacement first",
  deleteEmptyDirData: "Delete scratch data",
  force: "Delete unmanaged pods",
};

/** A message repeats its title before the cause. */
export const causeOf = ({ title, message }: Finding): string =>
  message.startsWith(title) ? message.slice(title.length).replace(/^[.:]?\s*/, "") : message;

export const needsAcceptance = ({ severity }: Finding): boolean => severity !== "info";

/** Why no drain can start, whatever the person accepts. */
export function missingOption(findings: Finding[]): string | undefined {
  const finding = findings.find(({ acceptable }) => !acceptable);
  if (!finding) return undefined;
  return finding.option ? `This needs the option "${REMEDY_OPTIONS[finding.option]}".` : finding.remedy;
}

export const planningWords = ({ done, total }: PlanProgress): string =>
  `Planning the roll: ${done} of ${count(total, "node")}`;
