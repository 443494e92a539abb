import { expect, test } from "vitest";
import type { Part } from "@/lib/sample/manifest";
import { apart, cluster, HOSTNAME, node, pod, podOf, UNSCHEDULED, volume, type PodOptions } from "@/test/builders";
import { explain } from "./explain";

const DRAINED = node("a", { zone: "east", unschedulable: true });
const WEST = node("b", { zone: "west" });

function explained(parts: Part, options: PodOptions) {
  const state = cluster(DRAINED, WEST, parts, pod("new", UNSCHEDULED, options));
  return explain(state, podOf(state, "new"));
}

test("it counts the nodes for each reason, and names the smallest shortfall", () => {
  const parts = [node("c", { zone: "north" }), pod("x", "b", { cpu: 4 }), pod("y", "c", { cpu: "3712m" })];
  expect(explained(parts, { cpu: "500m" })).toMatchObject({
    nodes: 3,
    reasons: [
      { phrase: "too little cpu", nodes: 2 },
      { phrase: "cordoned", nodes: 1 },
    ],
    cure: { node: "c", zone: "north", rejections: [{ reason: "no-room", lacking: { cpu: 212 } }] },
  });
});

test("more room is no cure on a node that the pod's volume cannot reach", () => {
  const parts = [
    node("c", { zone: "east" }),
    volume("data", { zone: "east" }),
    pod("x", "b", { cpu: "3001m" }),
    pod("y", "c", { cpu: 4 }),
  ];
  expect(explained(parts, { cpu: 1, claims: ["data"] }).cure).toMatchObject({
    node: "c",
    rejections: [{ lacking: { cpu: 1000 } }],
  });
});

test.each<[string, Part, PodOptions, string | undefined]>([
  ["a new node has room", pod("x", "b", { cpu: 4 }), {}, "east"],
  ["but not for a pod larger than any node", [], { cpu: 5 }, undefined],
  ["it satisfies anti-affinity", pod("web", "b"), { spec: apart("web") }, "east"],
  [
    "it reaches a zonal volume",
    [volume("data", { zone: "west" }), pod("x", "b", { cpu: 4 })],
    { claims: ["data"] },
    "west",
  ],
  ["but not a local one", volume("data", { node: "a" }), { claims: ["data"] }, undefined],
  ["and it has another host name", [], { spec: { nodeSelector: { [HOSTNAME]: "a" } } }, undefined],
])("%s", (_fact, parts, options, zone) => {
  expect(explained(parts, options).newNode?.zone).toBe(zone);
});
