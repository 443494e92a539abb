import { expect, test } from "vitest";
import { describeWindow } from "./window";

const MONDAY_AT_ONE = Date.parse("2025-06-02T13:00:00+02:00");
const described = (cron: string, hours: number) =>
  describeWindow({ window: { cron, durationSeconds: hours * 3600, timeZone: "Europe/Paris" } }, MONDAY_AT_ONE);

test("a window is said in words, with its next opening", () => {
  expect(described("0 22 * * 1-5", 4)).toEqual({
    text: expect.stringMatching(
      /^The window opens at 22:00, Monday through Friday \(Europe\/Paris\), for 4h\. .*2 June 2025.*22:00\.$/,
    ),
  });
});

test.each([
  ["0 22 * * * *", 4, /never closes.*the first is the second/],
  ["0 22 * * * *", 1, /never closes/],
  ["0 22 * * * *", 0.5, /^With six fields/],
  ["0 22 * * *", 26, /never closes/],
  ["0 0 * * 1", 200, /never closes/],
  ["0 * * * 1-5", 4, /^$/],
  ["0 0 * 1-11 *", 48, /^$/],
])("%s for %d hours warns %s", (cron, hours, warning) => {
  expect(described(cron, hours)?.warning ?? "").toMatch(warning);
});
