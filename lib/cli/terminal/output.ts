import { inert } from "@/lib/api/inert";
import { render, styled, type Line } from "./text";

type Stream = NodeJS.WriteStream;

export const isTerminal = (stream: Stream): boolean => stream.isTTY && process.env.TERM !== "dumb";

export const linesFor = (stream: Stream, lines: Line[]): string =>
  lines.map((line) => `${render(line, stream.isTTY && stream.hasColors()).trimEnd()}\n`).join("");

/** A command's result. */
export function print(lines: Line[], stream: Stream = process.stdout): void {
  stream.write(linesFor(stream, lines));
}

/** What is meant for the person, not for the next program in a pipe. */
export const tell = (lines: Line[]): void => print(lines, process.stderr);

export const warn = (message: string): void => tell([[styled("yellow", "warning: "), message]]);

export function printDocument(text: string): void {
  process.stdout.write(`${inert(text).trimEnd()}\n`);
}

export const printJson = (value: unknown): void => printDocument(JSON.stringify(value, null, 2));

/** Pipes are written asynchronously, and exiting would cut them short. */
export async function flush(): Promise<void> {
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
}
