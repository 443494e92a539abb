import { expect, test } from "vitest";
import { optionsSchema } from "@/lib/api/options";
import type { ClusterState } from "@/lib/cluster/state";
import { cluster, deployment, node, nodes, NOW } from "@/test/builders";
import { finish } from "@/test/finish";
import { assess } from "../assess";
import { idOf } from "../findings/rule-finding";
import type { BatchListener } from "../roll/roll";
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

test("a roll is planned only up to the batch that rules its fix out, and on from there if it is asked for whole", () => {
  const state = cluster(nodes("a", "b", "c", "d"), deployment("web", ["a"]));
  const request = { nodes: ["a", "b", "c"], options: optionsSchema.parse({ roll: true, order: "given" }) };
  const answer = (asked: typeof request, onBatch?: BatchListener) =>
    assess(state, scenarioOf(asked, { now: NOW }), onBatch);
  let batches = 0;
  const trials = new Trials(
    request,
    finish(answer(request)),
    (asked, onBatch) =>
      answer(asked, (findings) => {
        batches += 1;
        onBatch(findings);
      }),
    1,
  );
  const fast = { options: { pace: "fast" as const } };
  expect([finish(trials.run([fast], { rulesOut: ({ code }) => code === "outage" })), batches]).toEqual([undefined, 1]);
  const whole = finish(answer({ ...request, options: { ...request.options, ...fast.options } }));
  expect([finish(trials.run([fast]))?.findings.map(idOf), batches]).toEqual([whole.findings.map(idOf), 3]);
});
