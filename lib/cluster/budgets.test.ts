import { expect, test } from "vitest";
import type { Part } from "@/lib/sample/manifest";
import {
  budget,
  cluster,
  daemonSet,
  deployment,
  job,
  namespace,
  node,
  NOW,
  pod,
  podOf,
  replicaSet,
  statefulSet,
  type BudgetSpec,
} from "@/test/builders";
import { budgetStatus, judgeEviction } from "./budgets";

const on = (replicas: number): string[] => Array<string>(replicas).fill("a");
const WEB = { labels: { app: "web" } };
const DELETED = { metadata: { deletionTimestamp: new Date(NOW).toISOString() } };
const OPERATED = {
  ...WEB,
  patch: {
    metadata: {
      ownerReferences: [{ apiVersion: "example.com/v1", kind: "Db", name: "db", uid: "db", controller: true }],
    },
  },
};

function statusOf(...parts: Part[]) {
  const state = cluster(node("a"), parts);
  return budgetStatus(state, state.all("PodDisruptionBudget")[0]!);
}

test.each<[string, Part, BudgetSpec, number]>([
  ["minAvailable 2 of three allows one", deployment("web", on(3)), { minAvailable: 2 }, 1],
  ["80% of four replicas allows none", deployment("web", on(4)), { minAvailable: "80%" }, 0],
  ["maxUnavailable 1% of one replica allows it", deployment("web", on(1)), { maxUnavailable: "1%" }, 1],
  ["minAvailable 1% of one replica does not", deployment("web", on(1)), { minAvailable: "1%" }, 0],
  ["a budget with neither field allows none", deployment("web", on(3)), {}, 0],
  ["an unready replica has used the budget up", statefulSet("web", on(3), { unready: [0] }), { maxUnavailable: 1 }, 0],
  ["so has a terminating one", [pod("web", "a"), pod("old", "a", { ...WEB, patch: DELETED })], { minAvailable: 1 }, 0],
  [
    "the scale is what the owner wants",
    deployment("web", on(2), { later: { spec: { replicas: 3 } } }),
    { maxUnavailable: 1 },
    0,
  ],
  [
    "scales of several owners add up",
    [deployment("web", on(2)), replicaSet("more", on(2), WEB)],
    { minAvailable: "50%" },
    2,
  ],
  ["bare pods have no scale", pod("web", "a"), { maxUnavailable: 1 }, 0],
  [
    "but count as healthy beside managed ones",
    [deployment("web", on(1)), pod("solo", "a", WEB)],
    { maxUnavailable: 0 },
    1,
  ],
  [
    "one finished Job pod breaks a budget that needs a scale",
    [deployment("web", on(3)), job("etl", on(1), { ...WEB, phase: "Succeeded" })],
    { maxUnavailable: 1 },
    0,
  ],
  ["so does a DaemonSet", daemonSet("web"), { maxUnavailable: 1 }, 0],
  ["a whole minAvailable needs no scale", job("web", on(2)), { minAvailable: 1 }, 1],
  [
    "an empty selector selects the whole namespace",
    [pod("x", "a"), pod("y", "a")],
    { selector: {}, minAvailable: 1 },
    1,
  ],
])("%s", (_fact, parts, spec, allowed) => {
  expect(statusOf(parts, budget("web", spec)).allowed).toBe(allowed);
});

test("the scale of an operator's kind is taken from the stored status", () => {
  const status = { disruptionsAllowed: 5, expectedPods: 3, observedGeneration: 1 };
  const pods = [pod("db-0", "a", OPERATED), pod("db-1", "a", OPERATED)];
  expect(statusOf(pods, budget("web", { maxUnavailable: 1 }, { patch: { status } }))).toMatchObject({
    expectedPods: 3,
    allowed: 0,
  });
  expect(statusOf(pods, budget("web", { maxUnavailable: 1 }))).toMatchObject({ expectedPods: 2, allowed: 1 });
});

const sick = deployment("web", on(2), { unready: [0] });
const FROZEN = budget("web", { maxUnavailable: 0 });

test.each<[string, Part, string]>([
  ["without a budget a pod may go", deployment("web", on(1)), "free"],
  ["a Ready pod spends the budget", [deployment("web", on(2)), budget("web", { minAvailable: 1 })], "spends"],
  [
    "an absent selector selects nothing",
    [deployment("web", on(1)), budget("web", { selector: null, maxUnavailable: 0 })],
    "free",
  ],
  ["a Pending pod goes whatever the budget", [deployment("web", on(1), { phase: "Pending" }), FROZEN], "free"],
  [
    "two budgets refuse, however generous",
    [sick, budget("web", { minAvailable: 0 }), budget("web", { minAvailable: 0 }, { name: "too" })],
    "budgets-overlap",
  ],
  ["an unready pod goes free while the budget is met", [sick, budget("web", { minAvailable: 1 })], "free"],
  ["and is kept while it is not", [sick, FROZEN], "budget"],
  [
    "unless the policy is AlwaysAllow",
    [sick, budget("web", { maxUnavailable: 0, unhealthyPodEvictionPolicy: "AlwaysAllow" })],
    "free",
  ],
  ["a budget that wants none healthy makes it pay", [sick, budget("web", { minAvailable: 0 })], "spends"],
  [
    "and keeps it when none is healthy",
    [deployment("web", on(1), { neverReady: true }), budget("web", { maxUnavailable: 1 })],
    "budget",
  ],
  [
    "a status that is behind its budget refuses",
    [
      deployment("web", on(2)),
      budget(
        "web",
        { minAvailable: 1 },
        { patch: { metadata: { generation: 2 }, status: { observedGeneration: 1, disruptionsAllowed: 1 } } },
      ),
    ],
    "budget",
  ],
  [
    "a terminating namespace takes no eviction",
    [deployment("web", on(1)), { ...namespace("default"), metadata: { name: "default", ...DELETED.metadata } }],
    "namespace-terminating",
  ],
])("%s", (_fact, parts, expected) => {
  const state = cluster(node("a"), parts);
  const verdict = judgeEviction(state, podOf(state, "web"));
  expect(verdict.allowed ? (verdict.spends ? "spends" : "free") : verdict.refusal.cause).toBe(expected);
});
