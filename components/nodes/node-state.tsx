import type { ReactNode } from "react";
import { Ban, CircleDot, CircleHelp, CircleX, LoaderCircle, TriangleAlert } from "lucide-react";
import { VERDICTS, type Look } from "@/components/ui/look";
import { Status } from "@/components/ui/status";
import { describeCordon } from "@/lib/api/cordons";
import type { NodeRow } from "@/lib/api/nodes";
import type { CheckEntry } from "@/lib/api/preview";

const HEALTH: Record<NodeRow["status"], Look> = {
  Ready: { label: "Ready", tone: "neutral", icon: CircleDot },
  NotReady: { label: "NotReady", tone: "bad", icon: CircleX },
  Unknown: { label: "Unknown", tone: "bad", icon: CircleHelp },
};

const CORDONED: Look = { label: "Cordoned", tone: "warn", icon: Ban };

/** Trouble comes first, then what is being done to the node. A run's phase counts only while its cordon stands. */
export function nodeLook({ status, problems, unschedulable }: NodeRow, phase?: Look): Look {
  const use = unschedulable ? (phase ?? CORDONED) : undefined;
  const trouble = status === "Ready" ? problems : [status, ...problems];
  if (trouble.length === 0) return use ?? HEALTH.Ready;
  const label = [...trouble, ...(use ? [use.label.toLowerCase()] : [])].join(", ");
  return status === "Ready" ? { label, tone: "bad", icon: TriangleAlert } : { ...HEALTH[status], label };
}

/** For a line below the word "Cordoned". */
export const cordonWords = (node: NodeRow): string => describeCordon(node).replace(/^Cordoned (by )?/, "");

export const placeWords = ({ zone, pool, controlPlane }: NodeRow): string =>
  [zone, pool ?? (controlPlane && "control plane")].filter(Boolean).join(" · ");

type Drain = Pick<CheckEntry, "verdict" | "cause"> & { outdated?: boolean };

const CHECKING: Look = { label: "Checking", tone: "neutral", icon: LoaderCircle };

export function verdictLook(drain: Drain | null): Look {
  if (!drain) return CHECKING;
  return drain.outdated ? { ...CHECKING, label: `Was ${drain.verdict}` } : VERDICTS[drain.verdict];
}

export function VerdictLine({ drain }: { drain: Drain | null }): ReactNode {
  return <Status look={verdictLook(drain)} detail={drain?.cause} />;
}
