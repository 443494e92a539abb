import fc from "fast-check";
import { expect, test } from "vitest";
import { cluster, budget, pod, podOf } from "@/test/builders";
import { byKey } from "./objects";
import { podsMatching, selecting } from "./pods";
import { matches, parseSelector, type Requirement } from "./selector";

const SEEDED = { seed: 1, numRuns: 200 };
const key = fc.constantFrom("app", "tier", "example.com/name", "constructor");
const value = fc.constantFrom("a", "b", "c");
const labels = fc.dictionary(key, value, { noNullPrototype: true });
const requirement: fc.Arbitrary<Requirement> = fc.oneof(
  fc.record({ key, operator: fc.constantFrom("In", "NotIn"), values: fc.array(value, { minLength: 1, maxLength: 3 }) }),
  fc.record({ key, operator: fc.constantFrom("Exists", "DoesNotExist"), values: fc.constant([]) }),
);
const selector = fc.array(requirement, { maxLength: 3 });

test.each([
  ["app=web", true],
  ["app==web, tier", false],
  ["app!=db,!tier", true],
  ["tier!=db", true],
  ["app in (db, web),size>2", true],
  ["app notin (web)", false],
  ["size<3", false],
  ["constructor", false],
  ["", true],
])("%j on app=web,size=3 is %s", (text, expected) => {
  expect(matches(parseSelector(text), { app: "web", size: "3" })).toBe(expected);
});

test.each(["app=web,", "app in web", "=web", "size>x", "app=a b"])("%j is refused", (text) => {
  expect(() => parseSelector(text)).toThrow("is not a label selector");
});

test("a selector survives being written as text", () => {
  const write = ({ key, operator, values }: Requirement): string =>
    values.length > 0
      ? `${key} ${operator.toLowerCase()} (${values.join(", ")})`
      : `${operator === "Exists" ? "" : "!"}${key}`;
  fc.assert(
    fc.property(selector, (one) => void expect(parseSelector(one.map(write).join(","))).toEqual(one)),
    SEEDED,
  );
});

test("a requirement and its opposite never agree", () => {
  const OPPOSITES = { In: "NotIn", NotIn: "In", Exists: "DoesNotExist", DoesNotExist: "Exists" } as const;
  fc.assert(
    fc.property(requirement, labels, (one, set) => {
      const opposite = { ...one, operator: OPPOSITES[one.operator as keyof typeof OPPOSITES] };
      return matches([one], set) !== matches([opposite], set);
    }),
    SEEDED,
  );
});

test("the indexes find exactly what a search of everything would, in both directions", () => {
  const base = cluster(pod("web", "a"), budget("web", {}));
  const [model, rule] = [podOf(base, "web"), base.all("PodDisruptionBudget")[0]!];
  fc.assert(
    fc.property(selector, fc.array(labels, { maxLength: 6 }), (one, sets) => {
      const state = base.fork();
      state.put({ ...rule, selector: one });
      sets.forEach((set, index) => state.put({ ...model, key: `default/${index}`, labels: set }));
      const pods = state.all("Pod").toSorted(byKey);
      const expected = pods.filter((each) => matches(one, each.labels));
      expect(podsMatching(state, "default", one).sort(byKey)).toEqual(expected);
      expect(pods.flatMap((each) => selecting(state, "PodDisruptionBudget", each).map(() => each))).toEqual(expected);
    }),
    SEEDED,
  );
});
