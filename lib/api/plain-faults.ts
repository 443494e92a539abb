import type { z } from "zod";

const figure = (limit: number | bigint): string => limit.toLocaleString("en");

/** What is wrong with a number, in words that read on from its name. Other faults keep the schema's own words. */
export const plainFault: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === "invalid_type" && issue.expected === "int") return "must be a whole number";
  if (issue.code === "invalid_type" && issue.expected === "number") return "must be a number";
  if (issue.code === "too_small" && (issue.origin === "number" || issue.origin === "int"))
    return `must be ${issue.inclusive ? "at least" : "more than"} ${figure(issue.minimum)}`;
  if (issue.code !== "too_big") return undefined;
  if (issue.origin === "string") return `must have at most ${figure(issue.maximum)} characters`;
  return issue.origin === "number" || issue.origin === "int" ? `must be at most ${figure(issue.maximum)}` : undefined;
};
