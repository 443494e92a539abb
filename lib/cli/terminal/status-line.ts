import { isTerminal, linesFor } from "./output";
import { dim } from "./text";

/** Shows only on a terminal, and is overwritten by whatever comes next. */
function setStatus(text: string): void {
  const { stderr } = process;
  if (!isTerminal(stderr)) return;
  stderr.write(linesFor(stderr, [dim(text)]).trimEnd());
  stderr.clearLine(1);
  stderr.cursorTo(0);
}

export const progressOf =
  (step: string) =>
  (done: number, total: number): void =>
    setStatus(done < total ? `${step}: ${Math.floor((100 * done) / total)}%` : "");

export async function during<Result>(step: string, work: () => Promise<Result>): Promise<Result> {
  setStatus(`${step}…`);
  try {
    return await work();
  } finally {
    setStatus("");
  }
}
