import { roughly } from "@/lib/api/markdown";
import { withFate } from "../outcomes/moves";
import type { Prediction } from "../prediction";
import { roughDuration, workloadsNamed } from "./phrases";
import type { RuleFinding } from "./rule-finding";

/** The simulation runs without time limits, since its times are estimates. This says where one looks too short. */
export function timeLimit({ options, moves, longestNodeMs }: Prediction): RuleFinding[] {
  const { timeoutSeconds, recoveryTimeoutSeconds, pace, roll } = options;
  const findings: RuleFinding[] = [];
  if (timeoutSeconds && longestNodeMs > timeoutSeconds * 1000) {
    findings.push({
      code: "time-limit",
      severity: "info",
      cause: "timeout",
      title: `The timeout of ${roughly(timeoutSeconds)} may be too short.`,
      detail: `Emptying a node is estimated to take ${roughDuration(longestNodeMs)}, and a node that runs out of time fails.`,
      remedy: "Raise --timeout, or leave it out.",
      about: [],
    });
  }

  const slow = withFate(moves, "moves").filter(({ startMs }) => startMs > recoveryTimeoutSeconds * 1000);
  if (slow[0] && (pace === "careful" || roll)) {
    findings.push({
      code: "time-limit",
      severity: "info",
      cause: "recovery-timeout",
      title: `The recovery timeout of ${roughly(recoveryTimeoutSeconds)} may be too short for ${workloadsNamed(slow)}.`,
      detail: `A pod takes ${roughDuration(slow[0].startMs)} to become Ready, and the run would stop waiting before that.`,
      remedy: "Raise --recovery-timeout.",
      about: slow,
    });
  }
  return findings;
}
