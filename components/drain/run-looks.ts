import {
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleSlash,
  CircleX,
  Clock,
  Hourglass,
  ListChecks,
  LoaderCircle,
  LogOut,
  OctagonX,
  SkipForward,
  TriangleAlert,
  Undo2,
  Unplug,
  Wrench,
} from "lucide-react";
import type { Look } from "@/components/ui/look";
import { hasEnded, type NodePhase, type RunNode, type RunState, type RunSummary } from "@/lib/api/runs";

const STATES: Record<RunState, Look> = {
  queued: { label: "Queued", tone: "neutral", icon: Clock },
  running: { label: "Running", tone: "accent", icon: LoaderCircle, spins: true },
  paused: { label: "Paused", tone: "warn", icon: CirclePause },
  succeeded: { label: "Succeeded", tone: "good", icon: CircleCheck },
  degraded: { label: "Degraded", tone: "warn", icon: TriangleAlert },
  failed: { label: "Failed", tone: "bad", icon: CircleX },
  cancelled: { label: "Cancelled", tone: "neutral", icon: CircleSlash },
};

export const PHASES: Record<NodePhase, Look> = {
  waiting: { label: "Waiting", tone: "neutral", icon: CircleDashed },
  // It does not spin: dozens of nodes may drain at once, and each animation costs the page a share of every frame.
  draining: { label: "Draining", tone: "accent", icon: LogOut },
  maintenance: { label: "In maintenance", tone: "accent", icon: Wrench },
  returning: { label: "Returning", tone: "accent", icon: Undo2 },
  verifying: { label: "Verifying", tone: "accent", icon: ListChecks },
  soaking: { label: "Soaking", tone: "accent", icon: Hourglass },
  done: { ...STATES.succeeded, label: "Done" },
  failed: STATES.failed,
  skipped: { label: "Skipped", tone: "neutral", icon: SkipForward },
};

export const STUCK: Look = { label: "Blocked", tone: "bad", icon: OctagonX };

/** Its process is gone, as when a terminal was closed on it. */
export const isInterrupted = ({ state, attended }: RunSummary): boolean =>
  !attended && (state === "running" || state === "queued");

export const isInProgress = ({ phase }: Pick<RunNode, "phase">): boolean =>
  !["waiting", "done", "failed", "skipped"].includes(phase);

/** A node keeps its phase when its run pauses or ends, but nothing is being done to it then. */
export function phaseLook(run: RunSummary, phase: NodePhase): Look {
  if (hasEnded(run.state)) {
    if (phase === "waiting") return { ...PHASES.waiting, label: "Not begun" };
    return isInProgress({ phase }) ? { ...STATES.cancelled, label: "Stopped" } : PHASES[phase];
  }
  const isHeldUp = isInProgress({ phase }) && phase !== "maintenance" && (run.state !== "running" || !run.attended);
  return isHeldUp ? runLook(run) : PHASES[phase];
}

/** A running run that cannot get on by itself says so in place of "Running". */
export function runLook(run: RunSummary): Look {
  const { state, progress, nodes } = run;
  if (run.damaged && !hasEnded(state)) return { ...STATES.failed, label: "Damaged" };
  if (isInterrupted(run)) return { label: "Interrupted", tone: "warn", icon: Unplug };
  if (state !== "running") return STATES[state];
  if (progress.stuck > 0) return STUCK;
  return nodes.some(({ phase }) => phase === "maintenance") ? PHASES.maintenance : STATES.running;
}
