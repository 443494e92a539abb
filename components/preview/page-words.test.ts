import { expect, test } from "vitest";
import { say } from "@/lib/api/message";
import { pageText } from "./page-words";

test.each([
  [say`${{ option: "surge", change: "add" }} first.`, "Turn on Surge first."],
  [say`Wait, or ${{ option: "disableEviction", change: "drop" }}.`, "Wait, or turn off “Bypass disruption budgets”."],
  [say`${{ option: "gracePeriodSeconds", change: "drop" }}, and wait.`, "Clear “Grace period”, and wait."],
  [say`Raise ${{ option: "timeoutSeconds" }}.`, "Raise “Timeout for a node”."],
  [say`${{ option: "pace", value: "careful", change: "add" }}.`, "Use the careful pace."],
  [say`${{ option: "waitForJobsSeconds", value: "30m", change: "add" }}.`, "Set “Wait for Jobs” to 30m."],
  [say`The webhook says: ${"use --force"}`, "The webhook says: use --force"],
])("%# reads as the page's controls do", (message, page) => expect(pageText(message)).toBe(page));
