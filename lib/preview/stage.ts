import { idOf, severityRank, type Draft } from "./findings/draft";
import { HARMS } from "./findings/rules";
import { groups, least, type Group } from "./group";
import { atWorst, type Impact } from "./impacts";
import { withFate, type Move } from "./moves";
import type { Question } from "./setting";
import type { Silence } from "./silences";
import { runTrial, type Trial } from "./trial";
import { variantsAfter } from "./variants";

/** What happens when some nodes are away together, over all variants. */
export interface Stage {
  nodes: readonly string[];
  /** The variant that goes worst. */
  worst: Trial;
  /** Of every variant. */
  drafts: Draft[];
  /** Each number at its worst. */
  impacts: Impact[];
  silences: Silence[];
  /** The UIDs of pods whose outcome differs between variants. */
  tight: Set<string>;
  durationMs: number;
  longestNodeMs: number;
}

/** `first` saves running the first variant again, and `variantsOf` says which others to run. */
export function* runStage(question: Question, first?: Trial, variantsOf = variantsAfter): Generator<void, Stage> {
  first ??= yield* runTrial(question);
  const results: Group<Result> = [yield* judge(first)];
  for (const variant of variantsOf(first)) results.push(yield* judge(yield* runTrial(question, variant)));
  const worst = least(results, (result) => harmOf(result).map((amount) => -amount));
  const trials = results.map(({ trial }) => trial);
  return {
    nodes: question.nodes,
    worst: worst.trial,
    drafts: allDrafts([worst, ...results.filter((result) => result !== worst)]),
    impacts: groups(
      trials.flatMap(({ impacts }) => [...impacts.values()]),
      ({ workload }) => workload.uid,
    ).map(atWorst),
    silences: trials.flatMap(({ silences }) => silences),
    tight: unsettled(trials.flatMap(({ moves }) => moves)),
    durationMs: first.durationMs,
    longestNodeMs: first.longestNodeMs,
  };
}

interface Result {
  trial: Trial;
  drafts: Draft[];
}

function* judge(trial: Trial): Generator<void, Result> {
  const drafts: Draft[][] = [];
  for (const rule of HARMS) {
    drafts.push(rule(trial));
    yield;
  }
  return { trial, drafts: drafts.flat() };
}

const harmOf = ({ trial: { moves }, drafts }: Result): number[] => [
  withFate(moves, "blocked").length,
  Number(drafts.some(({ severity }) => severity === "risk")),
  withFate(moves, "pending").length,
  withFate(moves, "returns").length,
  drafts.reduce((sum, { severity }) => sum + severityRank(severity), 0),
];

/** Each finding in the words of the first variant that has it, marked where others do not. */
function allDrafts(results: readonly Result[]): Draft[] {
  const each = results.flatMap(({ drafts }) => groups(drafts, idOf).map(([draft]) => draft));
  return groups(each, idOf).map(([draft, ...others]) => {
    if (others.length + 1 === results.length) return draft;
    const tight = `It is a tight fit: this happened in ${others.length + 1} of ${results.length} simulations, which differ in order, tie-breaks and stop times.`;
    return { ...draft, detail: `${draft.detail} ${tight}` };
  });
}

const unsettled = (moves: readonly Move[]): Set<string> =>
  new Set(
    groups(moves, ({ pod }) => pod.uid).flatMap(([first, ...others]) =>
      others.some(({ fate }) => fate.outcome !== first.fate.outcome) ? [first.pod.uid] : [],
    ),
  );
