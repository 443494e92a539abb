import { expect, test } from "vitest";
import { inPageWords, optionsNamedIn } from "./option-words";

test.each([
  ["Add --surge to start the replacement first.", "Turn on Surge to start the replacement first."],
  ["Wait, or leave --disable-eviction out.", "Wait, or turn off “Bypass disruption budgets”."],
  ["Leave --grace-period out, and wait.", "Clear “Grace period”, and wait."],
  ["Raise --timeout, or leave it out.", "Raise “Timeout for a node”, or leave it out."],
  ["Use --pace careful, or wait.", "Use the careful pace, or wait."],
  ["Start Sluice with --autoscaled POOL=MAX.", "Start Sluice with --autoscaled POOL=MAX."],
  ["shop/air--force will be down.", "shop/air--force will be down."],
])("%s", (terminal, page) => expect(inPageWords(terminal)).toBe(page));

test("a remedy's controls are those of the options that it names", () =>
  expect(optionsNamedIn("Use --pace fast, --wait-for-jobs or --scratch.")).toEqual(["pace", "waitForJobsSeconds"]));
