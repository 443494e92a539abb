import { Info, Sparkle } from "lucide-react";
import { VERDICTS, type Look } from "@/components/ui/look";
import { count, listed } from "@/lib/api/common";
import { partsOf, type Finding, type PlanProgress } from "@/lib/api/preview";
import { pageText } from "./page-words";

export const SEVERITIES: Record<Finding["severity"], Look> = {
  blocker: { ...VERDICTS.blocked, label: "Blocker" },
  risk: { ...VERDICTS.risky, label: "Risk" },
  info: { label: "Note", tone: "neutral", icon: Info },
};

export const CHANGES = {
  new: { label: "New", tone: "accent", icon: Sparkle },
  resolved: { ...VERDICTS.safe, label: "Resolved" },
} satisfies Record<string, Look>;

export const needsAcceptance = ({ severity }: Finding): boolean => severity !== "info";

/** Why no drain can start, whatever the person accepts. */
export function hardStop(findings: Finding[]): string | undefined {
  const finding = findings.find(({ acceptable }) => !acceptable);
  return finding && pageText(partsOf(finding).remedy);
}

export const planningWords = ({ done, total, first }: PlanProgress): string =>
  `Planning the roll: ${done} of ${count(total, "node")}. First ${first.map((step) => listed(step)).join(", then ")}`;
