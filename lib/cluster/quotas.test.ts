import { expect, test } from "vitest";
import { cluster, node, pod, podOf, priorityClass, quota, UNSCHEDULED, type PodOptions } from "@/test/builders";
import { quotaRefusal } from "./quotas";

const HIGH = { spec: { priorityClassName: "high" } };
const ONLY_HIGH = {
  scopeSelector: { matchExpressions: [{ scopeName: "PriorityClass", operator: "In", values: ["high"] }] },
};
const GPU = { container: { resources: { limits: { "example.com/gpu": "1" } } } };

function refusalOf(hard: Record<string, string | number>, options: PodOptions, spec = {}) {
  const state = cluster(
    node("a"),
    priorityClass("high", 1),
    quota("q", hard, { patch: { spec } }),
    pod("old", "a", options),
    pod("new", UNSCHEDULED, options),
  );
  const fresh = podOf(state, "new");
  state.remove("Pod", fresh.key);
  return quotaRefusal(state, fresh);
}

test.each<[string, Record<string, string | number>, PodOptions, object, boolean]>([
  ["a quota may be filled exactly", { "requests.cpu": "200m", memory: "128Mi", pods: 2 }, {}, {}, false],
  ["but not exceeded", { cpu: "199m" }, {}, {}, true],
  ["a finished pod is not charged", { pods: 1 }, { phase: "Succeeded" }, {}, false],
  ["except as an object", { "count/pods": 1 }, { phase: "Succeeded" }, {}, true],
  ["extended resources are charged as requests", { "requests.example.com/gpu": 1 }, GPU, {}, true],
  ["a pod is not refused for what it does not use", { "requests.example.com/gpu": 0, services: 0 }, {}, {}, false],
  ["a quota on limits refuses a container without one", { "limits.memory": "1Ti" }, {}, {}, true],
  ["a scope leaves other pods alone", { pods: 0 }, {}, { scopes: ["BestEffort"] }, false],
  ["and holds for its own", { pods: 0 }, {}, { scopes: ["NotBestEffort", "NotTerminating"] }, true],
  ["a priority scope holds for its class", { pods: 1 }, HIGH, ONLY_HIGH, true],
  ["and for no other", { pods: 1 }, {}, ONLY_HIGH, false],
])("%s", (_fact, hard, options, spec, refused) => {
  expect(refusalOf(hard, options, spec) !== undefined).toBe(refused);
});

test("a refusal has the numbers", () => {
  expect(refusalOf({ cpu: "150m" }, {})).toMatchObject({
    resource: "cpu",
    needed: 100,
    used: 100,
    hard: 150,
    unstated: false,
  });
});
