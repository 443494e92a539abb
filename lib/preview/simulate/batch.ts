import { idOf, severityRank, type RuleFinding } from "../findings/rule-finding";
import { HARMS } from "../findings/rules";
import { groups, least, type Group } from "@/lib/api/group";
import { atWorst, type Impact } from "../outcomes/impacts";
import { withFate, type Move } from "../outcomes/moves";
import type { BatchSummary } from "../prediction";
import type { Question } from "../question";
import { simulate, type Simulation } from "./simulation";
import { unblocked } from "./unblocked";
import { variantsAfter } from "./variants";

/** One blocker can hide another: a refusal by admission comes before a budget, and a relaxed budget may be used up. */
const MOST_LAYERS = 3;

export interface BatchResult extends Omit<BatchSummary, "moves"> {
  /** The variant that goes worst. */
  worst: Simulation;
}

/** `first` saves running the first variant again, and `variantsOf` says which others to run. */
export function* simulateBatch(
  question: Question,
  first?: Simulation,
  variantsOf = variantsAfter,
): Generator<void, BatchResult> {
  first ??= yield* simulate(question);
  const results: Group<Result> = [yield* judge(first)];
  for (const variant of variantsOf(first)) results.push(yield* judge(yield* simulate(question, variant)));
  const worst = least(results, (result) => harmOf(result).map((amount) => -amount));
  const simulations = results.map(({ simulation }) => simulation);
  const findings = allFindings([worst, ...results.filter((result) => result !== worst)]);
  const impacts = groups(
    simulations.flatMap(({ impacts }) => [...impacts.values()]),
    ({ workload }) => workload.uid,
  ).map(atWorst);
  const behind = yield* behindBlockers(worst.simulation);
  return {
    nodes: question.nodes,
    worst: worst.simulation,
    findings: behind ? [...findings, ...risksBeyond(findings, behind)] : findings,
    impacts: impacts.map((impact) => deepened(impact, behind?.simulation.impacts.get(impact.workload.uid))),
    serviceOutages: simulations.flatMap(({ serviceOutages }) => serviceOutages),
    tight: unsettled(simulations.flatMap(({ moves }) => moves)),
    durationMs: first.durationMs,
    longestNodeMs: first.longestNodeMs,
  };
}

interface Result {
  simulation: Simulation;
  findings: RuleFinding[];
}

function* judge(simulation: Simulation): Generator<void, Result> {
  const findings: RuleFinding[][] = [];
  for (const rule of HARMS) {
    findings.push(rule(simulation));
    yield;
  }
  return { simulation, findings: findings.flat() };
}

/** Whoever accepts a blocker means to lift it, so the harm that follows is part of what they accept. */
function* behindBlockers(blocked: Simulation): Generator<void, Result | undefined> {
  let simulation = blocked;
  for (let layer = 0; layer < MOST_LAYERS; layer++) {
    const question = unblocked(simulation);
    if (!question) break;
    simulation = yield* simulate(question);
  }
  return simulation === blocked ? undefined : yield* judge(simulation);
}

function risksBeyond(known: readonly RuleFinding[], behind: Result): RuleFinding[] {
  const ids = new Set(known.map(idOf));
  return allFindings([behind])
    .filter((finding) => finding.severity === "risk" && !ids.has(idOf(finding)))
    .map((finding) => ({ ...finding, detail: `${finding.detail} This follows once the blocker is lifted.` }));
}

/** The run holds a workload to its forecast, which therefore has to cover the lifted blocker too. */
const deepened = (impact: Impact, behind: Impact | undefined): Impact =>
  behind ? { ...atWorst([impact, behind]), surge: impact.surge, whyNoSurge: impact.whyNoSurge } : impact;

const harmOf = ({ simulation: { moves }, findings }: Result): number[] => [
  withFate(moves, "blocked").length,
  Number(findings.some(({ severity }) => severity === "risk")),
  withFate(moves, "pending").length,
  withFate(moves, "returns").length,
  findings.reduce((sum, { severity }) => sum + severityRank(severity), 0),
];

/** Each finding in the words of the first variant that has it, marked where others do not. */
function allFindings(results: readonly Result[]): RuleFinding[] {
  const each = results.flatMap(({ findings }) => groups(findings, idOf).map(([finding]) => finding));
  return groups(each, idOf).map(([finding, ...others]) => {
    if (others.length + 1 === results.length) return finding;
    const tight = `It is a tight fit: this happened in ${others.length + 1} of ${results.length} simulations, which differ in order, tie-breaks and stop times.`;
    return { ...finding, detail: `${finding.detail} ${tight}` };
  });
}

const unsettled = (moves: readonly Move[]): Set<string> =>
  new Set(
    groups(moves, ({ pod }) => pod.uid).flatMap(([first, ...others]) =>
      others.some(({ fate }) => fate.outcome !== first.fate.outcome) ? [first.pod.uid] : [],
    ),
  );
