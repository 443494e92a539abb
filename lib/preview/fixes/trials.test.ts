import { expect, test } from "vitest";
import { optionsSchema } from "@/lib/api/options";
import type { ClusterState } from "@/lib/cluster/state";
import { cluster, deployment, node, nodes, NOW } from "@/test/builders";
import { finish } from "@/test/finish";
import { assess } from "../assess";
import { scenarioOf } from "../scenario";
import { Trials } from "./trials";

/** Each step of a simulation counts as `weight` steps. */
function trialsOn(state: ClusterState, weight: number) {
  const request = { nodes: ["a"], options: optionsSchema.parse({}) };
  const answer = (asked: typeof request) => assess(state, scenarioOf(asked, { now: NOW }));
  const first = finish(answer(request));
  return { first, trials: new Trials(request, first, answer, weight) };
}

test.each([
  [1, 6, true],
  [1e6, 4, false],
])("with steps of weight %d, %d of six fixes are tried", (weight, tried, complete) => {
  const { trials } = trialsOn(cluster(nodes("a", "b"), deployment("web", ["a"])), weight);
  const answers = [1, 2, 3, 4, 5, 6].map((gracePeriodSeconds) =>
    finish(trials.run([{ options: { gracePeriodSeconds } }])),
  );
  expect([answers.filter(Boolean).length, trials.complete]).toEqual([tried, complete]);
});

test("the largest preview has its nodes counted, and trials left for fixes", () => {
  const state = cluster(node("a", { cpu: 4 }), node("b", { cpu: 1 }), deployment("web", ["a", "a", "b"], { cpu: "1" }));
  const { first, trials } = trialsOn(state, 1e6);
  expect(finish(trials.needs([], first))).toEqual([{ like: "b", count: 2 }]);
  expect(finish(trials.run([{ options: { surge: true } }]))?.verdict).toBe("risky");
});
