import { expect, test } from "vitest";
import { checkRequestSchema } from "@/lib/api/preview";
import { checkFileName, checkMarkdown, tally } from "@/lib/api/readiness";
import { readAssumed } from "@/lib/kube/objects/manifests";
import { budget, cluster, deployment, node, nodes, NOW, statefulSet, volume } from "@/test/builders";
import { finish } from "@/test/finish";
import { pool } from "@/test/what-ifs";
import { readinessWork } from "./readiness";

const readiness = (state, request = {}) =>
  finish(readinessWork(state, checkRequestSchema.parse(request), { now: NOW, readManifests: readAssumed }));
const abc = nodes("a", "b", "c");
const web = deployment("web", ["a", "b"]);

test("budgets that may not be read are named once, with the true count of pods", () => {
  const state = cluster(abc, web, deployment("api", ["a", "c"]));
  state.gaps.set("PodDisruptionBudget", "forbidden");
  const check = readiness(state);
  expect(check.caveats).toEqual([
    expect.stringContaining("PodDisruptionBudget, so what becomes of 4 pods is not known"),
  ]);
  expect([check.workloads, tally(check, "x")]).toEqual([[], expect.stringMatching(/3 risky or not known\.$/)]);
});

test("a node that is down is no yes", () => {
  expect(readiness(cluster(abc, node("d", { dead: true }), web))).toMatchObject({
    verdict: "risky",
    caveats: ["d is not Ready."],
  });
});

test("a risk on a node names it", () => {
  const state = cluster(abc, node("d", { annotations: { "karpenter.sh/do-not-disrupt": "true" } }));
  expect(readiness(state).others).toMatchObject([{ verdict: "risky", nodes: ["d"] }]);
});

test("a pool that is cordoned is said to be", () => {
  const state = cluster(pool("blue", ["a", "b"], { unschedulable: true }), web);
  expect(readiness(state).caveats).toEqual(["All of pool blue is cordoned, so no pod can move there."]);
});

test.each([2, 9])("a pool of %d full small nodes and a large one whose pod fits nowhere else has no spare", (small) => {
  const names = Array.from({ length: small }, (_, index) => `small-${index}`);
  const machines = [pool("blue", names, { cpu: 2 }), pool("blue", ["large"], { cpu: 64 })];
  const state = cluster(machines, deployment("web", names, { cpu: "1800m" }), deployment("big", ["large"], { cpu: 8 }));
  expect(readiness(state).pools).toMatchObject([{ name: "blue", spare: 0 }]);
});

test("the export has a date, every node, and the cluster's name", () => {
  const names = Array.from({ length: 9 }, (_, index) => `n${index}`);
  const check = readiness(cluster(nodes(...names), deployment("web", names), budget("web", { maxUnavailable: 0 })));
  expect(checkMarkdown(check, "prod")).toMatch(new RegExp(`2025-06-02[^]*default/web.*${names.join(", ")}`));
  expect(checkFileName(check, "arn:aws/prod")).toBe("readiness-arn-aws-prod-2025-06-02.md");
});

test("members on local disks make each drain risky and no node spare, and a roll safe", () => {
  const disks = ["a", "b", "c"].map((on, member) => volume(`data-db-${member}`, { node: on }));
  const state = cluster(abc, disks, statefulSet("db", ["a", "b", "c"], { claimTemplate: "data" }));
  expect(readiness(state)).toMatchObject({ verdict: "risky", pools: [{ spare: 0 }] });
  expect(readiness(state, { options: { roll: true } })).toMatchObject({ verdict: "safe", roll: true });
});

test.each([false, true])("only the findings of the given namespaces count (roll: %s)", (roll) => {
  const state = cluster(abc, web, deployment("cart", ["a"], { namespace: "shop" }));
  const verdictFor = (...namespaces: string[]) => readiness(state, { namespaces, options: { roll } }).verdict;
  expect([verdictFor("default"), verdictFor("default", "shop")]).toEqual(["safe", "risky"]);
});

test("only what the manifests bring counts as new", () => {
  const state = cluster(abc, web, deployment("old", ["a"]));
  const verdictWith = (...apply) => readiness(state, { onlyNew: true, assume: { apply } }).verdict;
  expect([
    verdictWith(budget("web", { maxUnavailable: 1 })),
    verdictWith(budget("web", { maxUnavailable: 0 })),
  ]).toEqual(["safe", "blocked"]);
  expect(() => readiness(state, { onlyNew: true })).toThrow("needs manifests");
});
