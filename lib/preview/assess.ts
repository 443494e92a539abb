import { count, listed, type Verdict } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import { groups, type Group } from "@/lib/api/group";
import { say } from "@/lib/api/message";
import type { WhatIf } from "@/lib/api/what-if";
import type { ClusterState } from "@/lib/cluster/state";
import { atLargest, byGravity, idOf, verdictOf, withRemark, type RuleFinding } from "./findings/rule-finding";
import { judgeWhole } from "./judge";
import { predictionOf, type Prediction } from "./outcomes/prediction";
import { planRoll, type BatchListener } from "./roll/roll";
import type { Question, Scenario } from "./scenario";
import { blockedEarly } from "./shortcuts/blocked-early";
import { withoutRoutinePods } from "./shortcuts/routine";
import { simulateBatch } from "./simulate/batch";
import { play, type Course } from "./simulate/course";
import { suppose } from "./what-if/suppose";

/** What a scenario comes to. A pod that a roll moves twice has a move on each node. */
export interface Assessment extends Prediction {
  verdict: Verdict;
  /** Gravest first. */
  findings: RuleFinding[];
  whatIf?: WhatIf;
}

/**
 * The one way to a verdict: suppose, play, judge, explain. It yields often, so that its caller can stay responsive;
 * `state` must not change meanwhile.
 */
export function* assess(state: ClusterState, scenario: Scenario, onBatch?: BatchListener): Generator<void, Assessment> {
  const missing = scenario.nodes.filter((name) => !state.get("Node", name));
  if (missing.length > 0)
    throw new SluiceError("invalid", `The cluster has no node called ${listed(missing)}: check the name.`);
  const { question, whatIf } = yield* suppose({ ...scenario, state });
  const prediction = yield* predictionOf(question, yield* courseOf(question, onBatch));
  const ofBatches = groups(
    prediction.batches.flatMap(({ findings }) => findings),
    idOf,
  ).map(acrossBatches);
  const findings = [...ofBatches, ...(yield* judgeWhole(prediction))].sort(byGravity);
  return { ...prediction, verdict: verdictOf(findings), findings, whatIf };
}

function* courseOf(question: Question, onBatch?: BatchListener): Generator<void, Course> {
  if (question.how === "rolled") return yield* planRoll(question, onBatch);
  const short =
    question.config.verdictOnly && ((yield* withoutRoutinePods(question)) ?? (yield* blockedEarly(question)));
  return short || (yield* play(question, simulateBatch));
}

function acrossBatches(alike: Group<RuleFinding>): RuleFinding {
  if (alike.length === 1) return alike[0];
  const merged = { ...atLargest(alike), about: alike.flatMap(({ about }) => about) };
  return withRemark(merged, say`It happens again at ${count(alike.length - 1, "later step")}.`);
}
