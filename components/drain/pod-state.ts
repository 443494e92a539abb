import {
  CircleCheck,
  CircleDashed,
  CircleOff,
  CircleStop,
  CopyPlus,
  Hourglass,
  Play,
  TriangleAlert,
} from "lucide-react";
import { OUTCOMES, type Look } from "@/components/ui/look";
import type { RunPod } from "@/lib/api/runs";
import { PHASES, STUCK } from "./run-looks";

const STATUSES: Record<RunPod["status"], Look> = {
  waiting: { label: "Waiting", tone: "neutral", icon: CircleDashed },
  surging: { label: "Surging", tone: "accent", icon: CopyPlus },
  terminating: { label: "Stopping", tone: "accent", icon: CircleStop },
  gone: { label: "Gone", tone: "neutral", icon: CircleOff },
  replaced: { label: "Ready", tone: "good", icon: CircleCheck },
  skipped: PHASES.skipped,
  unplanned: { label: "Unplanned", tone: "warn", icon: TriangleAlert },
};

function lookOf({ status, wait, replacement, actual }: RunPod): Look {
  if (actual?.outcome === "returns") return OUTCOMES.returns;
  if (wait?.stuck) return STUCK;
  if (status !== "gone" || !replacement) return STATUSES[status];
  return replacement.node
    ? { label: "Starting", tone: "accent", icon: Play }
    : { label: "Pending", tone: "warn", icon: Hourglass };
}

/** Once the run has ended nobody waits for a pod, or knows how it got on. */
function afterTheEnd({ status, wait }: RunPod, look: Look): { look: Look; detail?: string } | undefined {
  if (status === "waiting" || status === "surging")
    return { look: { ...STATUSES.waiting, label: "Not evicted" }, detail: wait?.message };
  const wasUnderway = look.tone === "accent";
  return wasUnderway ? { look: { ...look, tone: "neutral" }, detail: "when the run ended" } : undefined;
}

/** Where a pod is on its way, and what it waits for or where it went. */
export function podState(pod: RunPod, isOver: boolean): { look: Look; detail?: string } {
  const { status, wait, replacement } = pod;
  const look = lookOf(pod);
  const last = isOver && afterTheEnd(pod, look);
  if (last) return last;
  const target =
    (status === "gone" || status === "replaced") && replacement?.node ? `on ${replacement.node}` : undefined;
  const addsNothing = wait?.message === `${look.label}.` || (replacement && wait?.message.startsWith(replacement.name));
  return { look, detail: wait && (wait.stuck || !addsNothing) ? wait.message : target };
}
