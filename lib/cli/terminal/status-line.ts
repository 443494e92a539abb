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

/** What is being done, and since when, while `during` shows it. */
let current: { step: string; since: number } | undefined;

function showStep(): void {
  const seconds = current ? Math.floor((performance.now() - current.since) / 1000) : 0;
  setStatus(current ? `${current.step}…${seconds > 0 ? ` ${seconds}s` : ""}` : "");
}

/** Says what the work of `during` has gone on to. */
export function setStep(step: string): void {
  if (current) current.step = step;
  showStep();
}

export const progressOf =
  (step: string) =>
  (done: number, total: number): void => {
    const text = `${step}: ${Math.floor((100 * done) / total)}%`;
    if (current) setStep(text);
    else setStatus(done < total ? text : "");
  };

export async function during<Result>(step: string, work: () => Promise<Result>): Promise<Result> {
  const outer = current;
  current = { step, since: performance.now() };
  showStep();
  const ticker = setInterval(showStep, 1000).unref();
  try {
    return await work();
  } finally {
    clearInterval(ticker);
    current = outer;
    showStep();
  }
}
