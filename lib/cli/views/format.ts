import type { Outcome, Verdict } from "@/lib/api/common";
import { roughly } from "@/lib/api/message";
import type { Finding } from "@/lib/api/preview";
import type { NodePhase, RunState } from "@/lib/api/runs";
import type { TextTable } from "@/lib/api/preview-tables";
import { table } from "../terminal/table";
import { dim, styled, type Line, type Span, type Style } from "../terminal/text";

type Word = Verdict | Outcome | Finding["severity"] | RunState | NodePhase;

const WORDS: [Style, Word[]][] = [
  ["green", ["safe", "moves", "succeeded", "done"]],
  ["yellow", ["risky", "risk", "pending", "returns", "gone", "unknown", "paused", "degraded", "maintenance"]],
  ["red", ["blocked", "blocker", "failed"]],
  ["cyan", ["info", "running", "draining", "returning", "verifying", "soaking"]],
];

/** A word of Sluice's vocabulary in its colour. */
export const coloured = (word: Word, text: string = word): Span =>
  styled(WORDS.find(([, words]) => words.includes(word))?.[0] ?? "dim", text);

export function tableLines({ head, rows, note }: TextTable): Line[] {
  const judged = head.findIndex((title) => title === "Verdict" || title === "Outcome");
  const cells = rows.map((row) => row.map((text, column) => (column === judged ? coloured(text as Word) : text)));
  return [...table(head, cells), ...(note ? [dim(note)] : [])];
}

export const duration = (milliseconds: number): string => roughly(Math.max(0, Math.round(milliseconds / 1000)));

/** Local time, in a form that sorts. */
export const dateTime = (time: number): string => new Date(time).toLocaleString("sv");

export const clockTime = (time: number): string => new Date(time).toLocaleTimeString("sv");

export { fullName } from "@/lib/api/preview-tables";

export const clusterName = ({ context, rehearsal }: { context: string; rehearsal: boolean }): string =>
  rehearsal ? `${context} (rehearsal)` : context;
