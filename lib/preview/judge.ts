import { Breaches, type Rule, type Wording } from "./findings/rule";
import { ruleFindingOf, type RuleFinding } from "./findings/rule-finding";
import { RULES } from "./findings/rules";
import { unexplained } from "./findings/unexplained";
import type { Breach } from "./invariants/breach";
import { noBystanderIsHarmed, versionsFit } from "./invariants/bystanders";
import { excuseFor, type Excused } from "./invariants/excuses";
import { nothingIsLost } from "./invariants/keeping";
import { clusterIsKnown, fatesAreKnown } from "./invariants/knowing";
import { drainCanBegin, everyPodLeaves } from "./invariants/leaving";
import { everythingKeepsServing } from "./invariants/serving";
import type { Prediction } from "./outcomes/prediction";
import type { Simulation } from "./simulate/simulation";

/** With fewer, and no breach, all rules together take no time worth a pause. */
const MANY_MOVES = 200;

export interface Judgement {
  findings: RuleFinding[];
  excused: Excused[];
}

/** Of every variant of every batch, so a harm has one id whether a roll is previewed whole or batch by batch. */
export function* judgeSimulation(simulation: Simulation): Generator<void, Judgement> {
  const [standing, excused]: [Breach[], Excused[]] = [[], []];
  for (const invariant of [everyPodLeaves, everythingKeepsServing, nothingIsLost, noBystanderIsHarmed, fatesAreKnown]) {
    for (const breach of invariant(simulation)) {
      const reason = excuseFor(breach, simulation);
      if (reason) excused.push({ breach, reason });
      else standing.push(breach);
    }
    yield;
  }
  return { findings: yield* explain(standing, RULES.ofSimulation, simulation), excused };
}

/** What holds of a drain or roll as a whole. */
export function* judgeWhole(prediction: Prediction): Generator<void, RuleFinding[]> {
  const standing = [drainCanBegin, versionsFit, clusterIsKnown].flatMap((invariant) => invariant(prediction));
  return yield* explain(standing, RULES.ofWhole, prediction);
}

/** A finding is as grave as the breaches that it explains, so no rule can change the verdict by what it says or omits. */
function* explain<Facts extends { moves: readonly unknown[] }>(
  all: Breach[],
  rules: readonly Rule<Facts>[],
  facts: Facts,
): Generator<void, RuleFinding[]> {
  const breaches = new Breaches(all);
  const wordings: Wording[] = [];
  for (const rule of rules) {
    for (const wording of rule(breaches, facts)) wordings.push(breaches.explainedBy(wording));
    if (all.length > 0 || facts.moves.length > MANY_MOVES) yield;
  }
  return [...wordings, ...unexplained(breaches.unexplained())].map(ruleFindingOf);
}
