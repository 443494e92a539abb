import { expect, test } from "vitest";
import type { Outcome } from "@/lib/api/common";
import type { PreviewPod } from "@/lib/api/preview";
import { flowOf } from "./flow";

const pod = (node: string, outcome: Outcome, target: string | null = null) => ({ node, outcome, target }) as PreviewPod;

test("pods with no place are set apart after the nodes, and those that stay are left out", () => {
  const { links } = flowOf([
    pod("a", "pending"),
    pod("a", "moves", "x"),
    pod("a", "moves", "y"),
    pod("a", "moves", "y"),
    pod("a", "returns", "a"),
    pod("a", "stays"),
  ]);
  expect(links.map(({ target, pods }) => [target.key, pods])).toEqual([
    ["node/y", 2],
    ["node/x", 1],
    ["pending", 1],
    ["returns", 1],
  ]);
});

test("a drain of many nodes has few boxes, and every pod is on one link", () => {
  const flow = flowOf(Array.from({ length: 500 }, (_, n) => pod(`from-${n % 50}`, "moves", `to-${n % 40}`)));
  expect([flow.sources.length, flow.targets.length]).toEqual([7, 7]);
  expect(flow.links.reduce((sum, { pods }) => sum + pods, 0)).toBe(500);
});
