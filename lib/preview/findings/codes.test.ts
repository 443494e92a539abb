import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CODES } from "./codes";

test("the manual lists every finding, and no other", () => {
  const documented = [
    ...readFileSync("docs/findings.md", "utf8").matchAll(/^\| `([a-z-]+)` +\| (?:blocker|risk|info)/gm),
  ];
  expect(documented.map(([, code]) => code).sort()).toEqual(Object.keys(CODES).sort());
});
