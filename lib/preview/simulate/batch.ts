import { groups, least, type Group } from "@/lib/api/group";
import { say } from "@/lib/api/message";
import { atLargest, idOf, severityRank, withRemark, type RuleFinding } from "../findings/rule-finding";
import { judgeSimulation, type Judgement } from "../judge";
import { atWorst, type Impact } from "../outcomes/impacts";
import { byWorkload, withFate, type Move } from "../outcomes/moves";
import type { ServiceOutage } from "../outcomes/service-outages";
import type { Question } from "../scenario";
import { simulate, type Simulation } from "./simulation";
import { unblocked } from "./unblocked";
import { placementMayVary, variantsAfter } from "./variants";

/** One blocker can hide another: a refusal by admission comes before a budget, and a relaxed budget may be used up. */
const MOST_LAYERS = 3;

/** What happens when some nodes are away together, over all variants. */
export interface BatchSummary extends Judgement {
  nodes: readonly string[];
  /** Of the variant that goes worst. */
  moves: Move[];
  /** Each number at its worst. */
  impacts: Impact[];
  serviceOutages: ServiceOutage[];
  /** The UIDs of pods whose outcome differs between variants. */
  tight: Set<string>;
  /** Where its pods land is so tight that it may decide what a later batch finds. */
  placementVaries: boolean;
  durationMs: number;
  longestNodeMs: number;
}

export type BatchResult = Omit<BatchSummary, "moves"> & { worst: Simulation };

/** `first` saves running the first variant again, and `variantsOf` says which others to run. */
export function* simulateBatch(
  question: Question,
  first?: Simulation,
  variantsOf = variantsAfter,
): Generator<void, BatchResult> {
  first ??= yield* simulate(question);
  const results: Group<Result> = [yield* judged(first)];
  for (const variant of variantsOf(first)) results.push(yield* judged(yield* simulate(question, variant)));

  const worst = least(results, (result) => harmOf(result).map((amount) => -amount));
  const simulations = results.map(({ simulation }) => simulation);
  const findings = allFindings([worst, ...results.filter((result) => result !== worst)]);
  const impacts = byWorkload(simulations.flatMap(({ impacts }) => [...impacts.values()])).map(atWorst);
  const behind = yield* behindBlockers(worst.simulation);
  return {
    nodes: question.nodes,
    worst: worst.simulation,
    findings: behind ? withRisksBehind(findings, behind) : findings,
    excused: worst.excused,
    impacts: impacts.map((impact) => deepened(impact, behind?.simulation.impacts.get(impact.workload.uid))),
    serviceOutages: simulations.flatMap(({ serviceOutages }) => serviceOutages),
    tight: unsettled(simulations.flatMap(({ moves }) => moves)),
    placementVaries: placementMayVary(first),
    durationMs: first.durationMs,
    longestNodeMs: first.longestNodeMs,
  };
}

type Result = Judgement & { simulation: Simulation };

function* judged(simulation: Simulation): Generator<void, Result> {
  return { simulation, ...(yield* judgeSimulation(simulation)) };
}

/** Whoever accepts a blocker means to lift it, so the harm that follows is part of what they accept. */
function* behindBlockers(blocked: Simulation): Generator<void, Result | undefined> {
  let simulation = blocked;
  for (let layer = 0; layer < MOST_LAYERS; layer++) {
    const question = unblocked(simulation);
    if (!question) break;
    simulation = yield* simulate(question);
  }
  return simulation === blocked ? undefined : yield* judged(simulation);
}

function withRisksBehind(known: readonly RuleFinding[], behind: Result): RuleFinding[] {
  const risks = behind.findings.filter(({ severity }) => severity === "risk");
  const marked = risks.map((finding) => withRemark(finding, ["This follows once the blocker is lifted."]));
  return groups([...known, ...marked], idOf).map(atLargest);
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

/** Each finding at its largest, marked where some variants do not have it. */
function allFindings(results: readonly Result[]): RuleFinding[] {
  const each = results.flatMap(({ findings }) => groups(findings, idOf).map(atLargest));
  return groups(each, idOf).map((alike) => {
    if (alike.length === results.length) return atLargest(alike);
    const tight = say`It is a tight fit: this happened in ${alike.length} of ${results.length} simulations, which differ in order, tie-breaks and stop times.`;
    return withRemark(atLargest(alike), tight);
  });
}

const unsettled = (moves: readonly Move[]): Set<string> =>
  new Set(
    groups(moves, ({ pod }) => pod.uid).flatMap(([first, ...others]) =>
      others.some(({ fate }) => fate.outcome !== first.fate.outcome) ? [first.pod.uid] : [],
    ),
  );
