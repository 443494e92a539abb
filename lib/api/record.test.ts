import { expect, test } from "vitest";
import { timeLeft } from "./record";

const roll = (...nodes) => ({
  state: "running",
  attended: true,
  progress: { stuck: 0, fraction: 0.5 },
  estimatedSeconds: 60,
  options: { roll: true },
  nodes: nodes.map((times, index) => ({ batch: index + 1, ...times })),
});

test("a roll's time left is the preview's until a step has shown its pace", () => {
  expect(timeLeft(roll({ startedAt: 0 }, {}), 1000)).toBe("Estimate: about 30s left, plus maintenance");
  const minutes = (amount: number) => amount * 60_000;
  const underway = roll(
    { startedAt: 0, endedAt: minutes(10) },
    { endedAt: minutes(10) },
    { startedAt: minutes(10) },
    {},
  );
  expect(timeLeft(underway, minutes(14))).toBe("Estimate: about 16m left");
});
