import { Ban, CircleDot, CircleHelp, CircleX, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { PHASES } from "@/components/drain/run-looks";
import { type Look, VERDICTS } from "@/components/ui/look";
import { Status } from "@/components/ui/status";
import type { NodeRow } from "@/lib/api/nodes";
import type { NodePhase } from "@/lib/api/runs";

const HEALTH: Record<NodeRow["status"], Look> = {
  Ready: { label: "Ready", tone: "neutral", icon: CircleDot },
  NotReady: { label: "NotReady", tone: "bad", icon: CircleX },
  Unknown: { label: "Unknown", tone: "bad", icon: CircleHelp },
};

export function nodeLook({ status, unschedulable }: NodeRow, phase?: NodePhase): Look {
  const use = phase ? PHASES[phase] : unschedulable && ({ label: "Cordoned", tone: "warn", icon: Ban } as const);
  if (!use) return HEALTH[status];
  return status === "Ready" ? use : { ...HEALTH[status], label: `${status}, ${use.label.toLowerCase()}` };
}

export const cordonWords = ({ unschedulable, cordon }: NodeRow): string | undefined =>
  unschedulable && cordon ? [cordon.by, cordon.reason].filter(Boolean).join(": ") : undefined;

export const placeWords = ({ zone, pool, controlPlane }: NodeRow): string =>
  [zone, pool ?? (controlPlane && "control plane")].filter(Boolean).join(" · ");

/** The headline, less the verdict's own word where it begins with it. */
export const verdictDetail = ({ verdict, headline }: NonNullable<NodeRow["drain"]>): string =>
  headline.replace(new RegExp(`^${verdict}( |$)`), "");

export function VerdictLine({ drain }: { drain: NodeRow["drain"] }): ReactNode {
  if (!drain) return <Status look={{ label: "Checking", tone: "neutral", icon: LoaderCircle }} />;
  return <Status look={VERDICTS[drain.verdict]} detail={verdictDetail(drain)} />;
}
