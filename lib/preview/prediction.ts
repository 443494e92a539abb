import type { RuleFinding } from "./findings/rule-finding";
import type { Impact } from "./outcomes/impacts";
import type { Move } from "./outcomes/moves";
import type { ServiceOutage } from "./outcomes/service-outages";
import type { Question } from "./question";

/** What happens when some nodes are away together, over all variants. */
export interface BatchSummary {
  nodes: readonly string[];
  /** Of the variant that goes worst. */
  moves: Move[];
  /** Of every variant. */
  findings: RuleFinding[];
  /** Each number at its worst. */
  impacts: Impact[];
  serviceOutages: ServiceOutage[];
  /** The UIDs of pods whose outcome differs between variants. */
  tight: Set<string>;
  durationMs: number;
  longestNodeMs: number;
}

/** A whole drain or roll: its batches, one after the other. A pod that a roll moves twice has a move on each node. */
export type Prediction = Question & Omit<BatchSummary, "nodes">;
