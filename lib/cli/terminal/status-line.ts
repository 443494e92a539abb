import { isTerminal, linesFor } from "./output";
import { dim } from "./text";

/** How far a long step has come. It shows only on a terminal, and goes when the step is done. */
export const progressOf =
  (step: string) =>
  (done: number, total: number): void => {
    const { stderr } = process;
    if (!isTerminal(stderr)) return;
    if (done < total) stderr.write(linesFor(stderr, [dim(`${step}: ${Math.floor((100 * done) / total)}%`)]).trimEnd());
    stderr.clearLine(1);
    stderr.cursorTo(0);
  };
