import { expect, test } from "vitest";
import { budget, cluster, deployment, nodes, pod, quota } from "@/test/builders";
import { finish } from "@/test/finish";
import { FollowedAnswer } from "./followed-answer";
import { optionsSchema } from "@/lib/api/options";
import { NOW, podOf } from "@/test/builders";

const request = { nodes: ["a"], options: optionsSchema.parse({}) };
const basis = (...parts: Parameters<typeof cluster>): string =>
  finish(new FollowedAnswer(request).current(cluster(nodes("a", "b"), ...parts), { now: NOW }));

const web = deployment("web", ["a", "b"]);

test.each([
  ["a pod on the node", [web, pod("debug", "a")]],
  ["a budget", [web, budget("web", { maxUnavailable: 0 })]],
  ["a quota", [web, quota("full", { pods: 1 })]],
  ["a sick replica elsewhere", [deployment("web", ["a", "b"], { unready: [1] })]],
  ["a pod that takes the last room", [web, pod("ballast", "b", { cpu: "3850m" })]],
])("%s calls for a new preview", (_, parts) => {
  expect(basis(parts)).not.toBe(basis(web));
});

test("pods and budgets that come and go elsewhere do not", () => {
  expect(basis(web, deployment("zebra", ["b", "b"]), budget("zebra", { maxUnavailable: 0 }))).toBe(basis(web));
});

test("a new node does where it gives a stranded pod a place", () => {
  const full = [web, pod("ballast", "b", { cpu: "3850m" })];
  expect(basis(full, nodes("c"))).not.toBe(basis(full));
});

test("the answer is worked out again only after a write to something that it has read", () => {
  const state = cluster(nodes("a", "b"), web, budget("zebra", { maxUnavailable: 0 }));
  const answer = new FollowedAnswer(request);
  state.subscribe((change) => answer.notice(change));
  const first = finish(answer.current(state, { now: NOW }));
  state.remove("PodDisruptionBudget", "default/zebra");
  expect(answer.current(state, { now: NOW }).next()).toEqual({ done: true, value: first });
  state.remove("Pod", podOf(state, "web", 1).key);
  expect(finish(answer.current(state, { now: NOW }))).not.toBe(first);
});
