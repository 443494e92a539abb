import {
  ArrowRight,
  CircleCheck,
  CircleHelp,
  CircleOff,
  Hourglass,
  type LucideIcon,
  Minus,
  OctagonX,
  Plus,
  TriangleAlert,
  Undo2,
} from "lucide-react";
import type { Outcome, Verdict } from "@/lib/api/common";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad";

/** How a state is shown. It always has a word and a shape, so colour never carries it alone. */
export interface Look {
  label: string;
  tone: Tone;
  icon: LucideIcon;
  spins?: boolean;
}

export const VERDICTS: Record<Verdict, Look> = {
  safe: { label: "Safe", tone: "good", icon: CircleCheck },
  risky: { label: "Risky", tone: "warn", icon: TriangleAlert },
  blocked: { label: "Blocked", tone: "bad", icon: OctagonX },
};

/** Worst first. */
export const OUTCOMES: Record<Outcome, Look> = {
  blocked: { label: "Cannot leave", tone: "bad", icon: OctagonX },
  pending: { label: "No place", tone: "bad", icon: Hourglass },
  returns: { label: "Returns", tone: "warn", icon: Undo2 },
  unknown: { label: "Unknown", tone: "warn", icon: CircleHelp },
  gone: { label: "Not replaced", tone: "neutral", icon: CircleOff },
  moves: { label: "Moves", tone: "accent", icon: ArrowRight },
  stays: { label: "Stays", tone: "neutral", icon: Minus },
};

/** Nodes that do not exist yet. */
export const NEW_NODES = {
  supposed: { label: "Supposed", tone: "accent", icon: Plus },
  autoscaled: { label: "New node", tone: "accent", icon: Plus },
} satisfies Record<string, Look>;
