import type { AddedNodes, FixStep } from "@/lib/api/what-if";
import type { RuleFinding } from "../findings/rule-finding";
import type { Prediction } from "../outcomes/prediction";

export interface Situation {
  prediction: Prediction;
  /** The nodes that would help this finding: the preview's `needs`, else room for one more of its pods. */
  nodes: AddedNodes[];
}

/** Proposes what may remove a finding. A proposal is offered only once a simulation has borne it out. */
export type Fixer = (finding: RuleFinding, situation: Situation) => FixStep[];
