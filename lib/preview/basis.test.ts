import { expect, test } from "vitest";
import { budget, cluster, deployment, node, nodes, pod, quota } from "@/test/builders";
import { finish } from "@/test/finish";
import { basisOf } from "./basis";

function basis(...parts: Parameters<typeof cluster>): string {
  const facts: unknown[] = [];
  finish(basisOf(cluster(nodes("a", "b"), ...parts), ["a"], (more) => facts.push(more)));
  return JSON.stringify(facts);
}

const web = deployment("web", ["a", "b"]);

test.each([
  ["a pod on the node", [web, pod("debug", "a")]],
  ["a budget", [web, budget("web", { maxUnavailable: 0 })]],
  ["a quota", [web, quota("full", { pods: 1 })]],
  ["a sick replica elsewhere", [deployment("web", ["a", "b"], { unready: [1] })]],
  ["a pod that takes the last room", [web, pod("ballast", "b", { cpu: "3850m" })]],
  ["a new node", [web, node("c")]],
])("%s calls for a new preview", (_, parts) => {
  expect(basis(parts)).not.toBe(basis(web));
});

test("pods and budgets that come and go elsewhere do not", () => {
  expect(basis(web, deployment("zebra", ["b", "b"]), budget("zebra", { maxUnavailable: 0 }))).toBe(basis(web));
});
