import { count } from "@/lib/api/common";
import { CODES } from "./findings/codes";
import { idOf, severityRank, type Draft } from "./findings/draft";
import { NOTES } from "./findings/rules";
import { compareScores, groups, type Group } from "./group";
import { atWorst, type Impact } from "./impacts";
import type { Question } from "./setting";
import type { Stage } from "./stage";
import type { Trial } from "./trial";

/** A whole drain or roll: its stages, one after the other. A pod that a roll moves twice has a move on each node. */
export type Story = Question & Omit<Chapter, "nodes">;

/** What is left of a stage once the cluster has moved on. */
export type Chapter = Omit<Stage, "worst"> & Pick<Trial, "moves">;

export const chapterOf = ({ worst, ...stage }: Stage): Chapter => ({ ...stage, moves: worst.moves });

export function* tell(question: Question, chapters: readonly Chapter[]): Generator<void, Story> {
  const story: Story = {
    ...question,
    moves: chapters.flatMap(({ moves }) => moves),
    drafts: groups(
      chapters.flatMap(({ drafts }) => drafts),
      idOf,
    ).map(merged),
    impacts: groups(
      chapters.flatMap(({ impacts }) => impacts),
      ({ workload }) => workload.uid,
    ).map(inSequence),
    silences: chapters.flatMap(({ silences }) => silences),
    tight: new Set(chapters.flatMap(({ tight }) => [...tight])),
    durationMs: chapters.reduce((sum, { durationMs }) => sum + durationMs, 0),
    longestNodeMs: Math.max(...chapters.map(({ longestNodeMs }) => longestNodeMs)),
  };
  for (const rule of NOTES) {
    yield;
    story.drafts.push(...rule(story));
  }
  story.drafts.sort((a, b) => compareScores(gravityOf(a), gravityOf(b)) || (a.title < b.title ? -1 : 1));
  return story;
}

const CODE_ORDER = Object.keys(CODES);

const gravityOf = ({ severity, code }: Draft): number[] => [-severityRank(severity), CODE_ORDER.indexOf(code)];

function merged([first, ...later]: Group<Draft>): Draft {
  if (later.length === 0) return first;
  const about = [first, ...later].flatMap((draft) => draft.about);
  return {
    ...first,
    about,
    detail: `${first.detail} It happens again at ${count(later.length, "later step")} of the roll.`,
  };
}

function inSequence(impacts: Group<Impact>): Impact {
  const [first] = impacts;
  return {
    ...atWorst(impacts),
    now: first.now,
    after: (impacts.at(-1) ?? first).after,
    outageMs: impacts.reduce((sum, { outageMs }) => sum + outageMs, 0),
  };
}
