import { say } from "@/lib/api/message";
import { withFate } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import { roughDuration, workloadsNamed } from "./phrases";
import type { Breaches, Wording } from "./rule";

/** The simulation runs without time limits, since its times are estimates. This says where one looks too short. */
export function timeLimit(_: Breaches, { options, moves, longestNodeMs }: Prediction): Wording[] {
  const { timeoutSeconds, recoveryTimeoutSeconds, pace, roll } = options;
  const findings: Wording[] = [];
  if (timeoutSeconds && longestNodeMs > timeoutSeconds * 1000) {
    findings.push({
      code: "time-limit",
      cause: "timeout",
      title: say`The timeout of ${{ seconds: timeoutSeconds }} may be too short.`,
      detail: say`Emptying a node is estimated to take ${roughDuration(longestNodeMs)}, and a node that runs out of time fails.`,
      remedy: say`Raise ${{ option: "timeoutSeconds" }}, or leave it out.`,
    });
  }
  const slow = withFate(moves, "moves").filter(({ startMs }) => startMs > recoveryTimeoutSeconds * 1000);
  if (slow[0] && (pace === "careful" || roll)) {
    findings.push({
      code: "time-limit",
      cause: "recovery-timeout",
      title: say`The recovery timeout of ${{ seconds: recoveryTimeoutSeconds }} may be too short for ${workloadsNamed(slow)}.`,
      detail: say`A pod takes ${roughDuration(slow[0].startMs)} to become Ready, and the run would stop waiting before that.`,
      remedy: say`Raise ${{ option: "recoveryTimeoutSeconds" }}.`,
      about: slow,
    });
  }
  return findings;
}
