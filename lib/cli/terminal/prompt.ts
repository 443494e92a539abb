import { createInterface } from "node:readline/promises";
import { setTimeout } from "node:timers/promises";
import { SluiceError } from "@/lib/api/errors";
import { tell } from "./output";
import { render } from "./text";

export const isInteractive = (): boolean => process.stdin.isTTY && process.stderr.isTTY;

/** The answer in lower case; undefined once the signal fires or the input ends. */
export async function ask(question: string, signal?: AbortSignal): Promise<string | undefined> {
  if (signal?.aborted || process.stdin.readableEnded) return undefined;
  // The terminal edits the line itself, so Ctrl-C stays a signal.
  const reader = createInterface({ input: process.stdin, terminal: false, signal });
  process.stderr.write(`${render(question)} `);
  const line = await reader[Symbol.asyncIterator]().next();
  reader.close();
  if (!line.done) return line.value.trim().toLowerCase();
  tell([""]);
  return undefined;
}

/** Throws unless the person agrees to `what`, which reads on from "Do you want to". */
export async function requireConsent(what: string, signal?: AbortSignal): Promise<void> {
  if (!isInteractive()) throw refused(`There is no terminal to ask on: give --yes to ${what}`);
  const answer = await ask(`Do you want to ${what}? [y/N]`, signal);
  if (answer !== "y" && answer !== "yes") throw refused("Not confirmed");
}

export const refused = (cause: string): SluiceError => new SluiceError("unaccepted", `${cause}. Nothing was changed.`);

export async function dropTypedAhead(): Promise<void> {
  process.stdin.resume();
  await setTimeout(50);
  process.stdin.pause();
}
