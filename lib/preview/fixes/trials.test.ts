import { expect, test } from "vitest";
import { optionsSchema } from "@/lib/api/options";
import { cluster, deployment, nodes, NOW } from "@/test/builders";
import { finish } from "@/test/finish";
import { assess } from "../assess";
import { scenarioOf } from "../scenario";
import { Trials } from "./trials";

test.each([
  [1, true],
  [1e6, false],
])("with steps of weight %d, that a preview is repeated is %s", (weight, isRepeated) => {
  const state = cluster(nodes("a", "b"), deployment("web", ["a"]));
  const request = { nodes: ["a"], options: optionsSchema.parse({}) };
  const answer = (asked: typeof request) => assess(state, scenarioOf(asked, { now: NOW }));
  const trials = new Trials(request, answer, weight);
  expect([finish(trials.first(answer(request))).verdict, trials.complete]).toEqual(["risky", isRepeated]);
});
