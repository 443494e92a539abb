import fc from "fast-check";
import { expect, test } from "vitest";
import { table } from "./table";
import { inert } from "@/lib/api/inert";
import { render, styled } from "./text";

const hostile = fc.string({ unit: fc.constantFrom(...'a\\"\n\r\t\x07\x08\x1b\x7f\x9b\u202e\u2028界') });

test("a line holds no control character, whatever its text", () => {
  fc.assert(
    fc.property(hostile, (text) => void expect(render([text, styled("red", text)])).toMatch(/^[ -~界]*$/)),
    { seed: 1 },
  );
});

test("JSON that is made inert reads back the same", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const json = inert(JSON.stringify({ text }));
      expect(json).toMatch(/^[ -~界]*$/);
      expect(JSON.parse(json)).toEqual({ text });
    }),
    { seed: 1 },
  );
});

test("only a span's style becomes an escape sequence", () => {
  expect(render(styled("red", "\x1b[2Jx"), true)).toBe("\x1b[31m\\u001b[2Jx\x1b[39m");
});

test("columns line up by what is shown, not by its style", () => {
  const rows = [
    ["\x07", "one"],
    [styled("red", "a"), "two"],
  ];
  expect(table(["name", "note"], rows).map((line) => render(line))).toEqual([
    "NAME    NOTE",
    "\\u0007  one",
    "a       two",
  ]);
});
