import { describe, expect, test } from "vitest";
import { replacementFor } from "@/lib/cluster/replacement";
import type { Part } from "@/lib/sample/manifest";
import {
  apart,
  budget,
  cluster,
  deployment,
  HOSTNAME,
  node,
  nodes,
  pod,
  podOf,
  spread,
  UNSCHEDULED,
  ZONE,
  type PodOptions,
} from "@/test/builders";
import { fitsSomewhere, schedule } from "./schedule";

function decide(parts: Part, options: PodOptions = {}, seed = 0) {
  const state = cluster(parts, pod("new", UNSCHEDULED, options));
  return schedule(state, podOf(state, "new"), seed);
}

const AB = nodes("a", "b");
const preferring = (kind: string, entry: object) => ({
  spec: { affinity: { [kind]: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, ...entry }] } } },
});
const near = (app: string) => ({ podAffinityTerm: { labelSelector: { matchLabels: { app } }, topologyKey: HOSTNAME } });
const B_IS_BUSY = pod("busy", "b", { cpu: 2, memory: "8Gi" });

describe("scoring", () => {
  test.each<[string, Part, PodOptions]>([
    ["the emptier node wins", [AB, pod("busy", "a", { cpu: 1, memory: "4Gi" })], {}],
    [
      "at equal load, the better balanced",
      [AB, pod("x", "a", { cpu: 2, memory: "0" }), pod("y", "b", { cpu: 1, memory: "4Gi" })],
      { cpu: "250m", memory: "1Gi" },
    ],
    ["a pod without requests still weighs on its node", [AB, pod("idle", "a", { container: { resources: null } })], {}],
    [
      "a soft taint outweighs load",
      [node("a", { taints: [{ key: "spot", effect: "PreferNoSchedule" }] }), node("b"), B_IS_BUSY],
      {},
    ],
    [
      "so does a preferred node",
      [AB, B_IS_BUSY],
      preferring("nodeAffinity", {
        preference: { matchExpressions: [{ key: HOSTNAME, operator: "In", values: ["b"] }] },
      }),
    ],
    ["a preferred neighbour", [AB, B_IS_BUSY], preferring("podAffinity", near("busy"))],
    ["a neighbour to avoid", [AB, B_IS_BUSY, pod("web", "a")], preferring("podAntiAffinity", near("web"))],
    [
      "a resident that would rather be alone",
      [AB, B_IS_BUSY, pod("shy", "a", preferring("podAntiAffinity", near("new")))],
      {},
    ],
    [
      "and a soft spread",
      [node("a", { zone: "east" }), node("b", { zone: "west" }), B_IS_BUSY, pod("web", "a")],
      { spec: spread("web", { whenUnsatisfiable: "ScheduleAnyway" }) },
    ],
  ])("%s", (_fact, parts, options) => {
    expect(decide(parts, options)).toEqual({ outcome: "placed", node: "b", feasible: 2, tied: false });
  });

  test("replicas spread over nodes by default", () => {
    const state = cluster(AB, deployment("web", ["a", "a"]), pod("busy", "b", { cpu: 1 }));
    expect(schedule(state, replacementFor(state, podOf(state, "web"))!)).toMatchObject({ node: "b" });
  });

  test("seed 0 breaks a tie by name, and other seeds reach every tied node", () => {
    const ABC = nodes("c", "a", "b");
    expect(decide(ABC)).toEqual({ outcome: "placed", node: "a", feasible: 3, tied: true });
    const chosen = Array.from({ length: 20 }, (_, seed) => decide(ABC, {}, seed + 1)).map(
      (one) => one.outcome === "placed" && one.node,
    );
    expect(new Set(chosen)).toEqual(new Set(["a", "b", "c"]));
  });

  test("a large cluster is sampled, but never so that the only fitting node is missed", () => {
    const many = Array.from({ length: 300 }, (_, index) =>
      node(`n${index}`, { zone: index === 217 ? "rare" : "common" }),
    );
    expect(decide(many)).toMatchObject({ outcome: "placed", feasible: 10 });
    expect(decide(many, { spec: { nodeSelector: { [ZONE]: "rare" } } })).toMatchObject({ node: "n217", feasible: 1 });
  });
});

describe("preemption", () => {
  const ranked = (priority: number, cpu: number, fields?: object) => ({ cpu, spec: { priority, ...fields } });
  const victims = (parts: Part, options: PodOptions): string[] | undefined => {
    const decision = decide(parts, options);
    return decision.outcome === "unschedulable" ? decision.preemption?.victims.map(({ name }) => name) : [];
  };

  test.each<[string, Part, PodOptions, string[] | undefined]>([
    ["a lower pod makes way", [node("a"), pod("low", "a", ranked(0, 4))], ranked(1, 1), ["low"]],
    ["an equal one does not", [node("a"), pod("peer", "a", ranked(1, 4))], ranked(1, 1), undefined],
    [
      "nor for a pod that never preempts",
      [node("a"), pod("low", "a", ranked(0, 4))],
      ranked(1, 1, { preemptionPolicy: "Never" }),
      undefined,
    ],
    [
      "nor on a cordoned node",
      [node("a", { unschedulable: true }), pod("low", "a", ranked(0, 4))],
      ranked(1, 1),
      undefined,
    ],
    [
      "nor where it would not be enough",
      [node("a"), pod("low", "a", ranked(0, 2)), pod("high", "a", ranked(9, 2))],
      ranked(5, 3),
      undefined,
    ],
    [
      "the more important pod is spared",
      [node("a"), pod("low", "a", ranked(0, 2)), pod("mid", "a", ranked(1, 2))],
      ranked(5, 2),
      ["low"],
    ],
    [
      "a budget's pod is spared first",
      [node("a"), pod("low", "a", ranked(0, 2)), pod("mid", "a", ranked(1, 2)), budget("low", { minAvailable: 1 })],
      ranked(5, 2),
      ["mid"],
    ],
    [
      "but a budget is only a preference",
      [node("a"), pod("low", "a", ranked(0, 4)), budget("low", { minAvailable: 1 })],
      ranked(5, 2),
      ["low"],
    ],
    [
      "the node with the lowest victim is chosen",
      [AB, pod("mid", "a", ranked(1, 4)), pod("x", "b", ranked(0, 2)), pod("y", "b", ranked(0, 2))],
      ranked(5, 4),
      ["x", "y"],
    ],
    [
      "then the one with the fewest",
      [AB, pod("x", "a", ranked(0, 2)), pod("y", "a", ranked(0, 2)), pod("one", "b", ranked(0, 4))],
      ranked(5, 4),
      ["one"],
    ],
    [
      "anti-affinity is a reason to preempt",
      [node("a"), pod("web", "a"), pod("other", "a")],
      ranked(5, 1, apart("web")),
      ["web"],
    ],
    [
      "but not across nodes",
      [
        node("a", { zone: "east", unschedulable: true }),
        node("b", { zone: "east" }),
        pod("web", "a"),
        pod("other", "b"),
      ],
      ranked(5, 1, apart("web", ZONE)),
      undefined,
    ],
  ])("%s", (_fact, parts, options, expected) => {
    expect(victims(parts, options)).toEqual(expected);
  });
});

const TAINTED = { taints: [{ key: "gpu", effect: "NoSchedule" }] };

test.each<[string, Part, PodOptions, boolean]>([
  ["every node is cordoned or tainted", [node("a", { unschedulable: true }), node("b", TAINTED)], {}, true],
  ["the full node is tainted too", [node("b", TAINTED), B_IS_BUSY], { cpu: 3 }, true],
  ["one node only lacks room", [node("a", TAINTED), node("b"), B_IS_BUSY], { cpu: 3 }, false],
  ["a neighbour is in the way", [node("b"), B_IS_BUSY], { spec: apart("busy") }, false],
])("a pod is hopeless only if no move of others would help: %s", (_fact, parts, options, hopeless) => {
  expect(decide(parts, options)).toMatchObject({ outcome: "unschedulable", hopeless });
});

test("fitsSomewhere leaves out the nodes to avoid, and never preempts", () => {
  const state = cluster(AB, pod("low", "b", { cpu: 4 }), pod("new", UNSCHEDULED, { spec: { priority: 9 } }));
  expect(fitsSomewhere(state, podOf(state, "new"))).toBe(true);
  expect(fitsSomewhere(state, podOf(state, "new"), new Set(["a"]))).toBe(false);
});
