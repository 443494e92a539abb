import { expect, test } from "vitest";
import { pastStartWarning, scheduleProblem } from "./schedule";

const NOW = Date.parse("2025-06-02T09:00:00Z");
const nightly = (timeZone: string) => ({ window: { cron: "0 22 * * *", durationSeconds: 3600, timeZone } });

test.each(["BST", "ist", "CST", "EST", "PST"])("%s is refused, since it names several zones", (zone) =>
  expect(scheduleProblem(nightly(zone), NOW)).toMatch(/several zones/),
);

test.each(["UTC", "GMT", "CET", "Europe/London", "Asia/Kolkata", "US/Eastern"])("%s is a zone", (zone) =>
  expect(scheduleProblem(nightly(zone), NOW)).toBeUndefined(),
);

test("a city is answered with its zone", () => {
  expect(scheduleProblem(nightly("new york"), NOW)).toMatch(/did you mean America\/New_York\?$/);
});

test("a start time that has passed is warned of, unless a window still holds the run back", () => {
  const startAt = "2025-06-02T02:00:00Z";
  expect(pastStartWarning({ startAt }, NOW)).toMatch(/has passed, so the run starts at once/);
  expect(pastStartWarning({ startAt, ...nightly("UTC") }, NOW)).toBeUndefined();
  expect(pastStartWarning({ startAt: "2025-06-03T02:00:00Z" }, NOW)).toBeUndefined();
  expect(pastStartWarning(undefined, NOW)).toBeUndefined();
});
