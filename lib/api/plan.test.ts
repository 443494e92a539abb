import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { cluster, deployment, nodes } from "@/test/builders";
import { mutated } from "@/test/mutated";
import { preview } from "@/test/previews";
import { Dice } from "@/test/random-clusters/dice";
import { isSluiceError } from "./errors";
import { parsePlan } from "./plan";

const state = cluster(nodes("a", "b"), deployment("api", ["a"]));
const plan = { ...preview(state, { pace: "fast" }), cluster: { uid: "1", context: "prod" } };
const read = (value: unknown) => parsePlan(Buffer.from(JSON.stringify(value)), "The plan");

test("a plan holds its cluster, nodes, options, and the ids of its risks", () => {
  const accept = [expect.stringMatching(/^outage-/)];
  expect(read(plan)).toEqual({ cluster: plan.cluster, nodes: ["a"], options: plan.options, accept });
});

test("a roll runs in the order that was reviewed", () => {
  expect(read({ ...plan, options: { roll: true } }).options.order).toBe("given");
});

test.each([
  [{ whatIf: { summary: "What if?" } }, "what-if"],
  [{ cluster: undefined }, "cluster"],
  [{ nodes: [] }, "nodes"],
  [{ options: { pace: "slow" } }, "pace"],
  [{ options: { surgee: true } }, "surgee"],
])("a plan with %j is refused by name", (edit, name) => {
  expect(() => read({ ...plan, ...edit })).toThrow(name);
});

test("a plan that is cut short anywhere is refused", () => {
  const text = JSON.stringify(plan);
  for (let end = 0; end < text.length; end += 7)
    expect(() => parsePlan(Buffer.from(text.slice(0, end)), "The plan")).toThrow("cut short");
});

test("a plan that is damaged at random is refused, or accepts no finding that it did not", () => {
  const [real] = read(plan).accept;
  for (let seed = 0; seed < 500; seed++) {
    const damaged = mutated(plan, new Dice(seed));
    let accept: string[] = [];
    try {
      ({ accept } = read(damaged));
    } catch (error) {
      expect(isSluiceError(error) ? error.code : error, `seed ${seed}`).toBe("invalid");
    }
    expect(
      accept.filter((id) => id !== real),
      `seed ${seed}`,
    ).toEqual([]);
  }
});

test.each(["utf8", "utf16le"] as const)("a plan in %s with a byte-order mark reads as a plain one", (encoding) => {
  const text = readFileSync("test/released/plan-2.json", "utf8");
  expect(parsePlan(Buffer.from(`\uFEFF${text}`, encoding), "The plan")).toEqual(
    parsePlan(Buffer.from(text), "The plan"),
  );
});
