import { expect, test } from "vitest";
import { unacceptedOf } from "@/lib/api/acceptance";
import { budget, cluster, daemonSet, deployment, nodes } from "@/test/builders";
import { check, finding, preview } from "@/test/previews";

const web = (maxUnavailable: number) =>
  cluster(nodes("a", "b"), deployment("web", ["a", "a", "b", "b"]), budget("web", { maxUnavailable }));

test("bypassing budgets is a risk only where one would have held", () => {
  const verdicts = [0, 1, 2].map((spared) => preview(web(spared), { disableEviction: true, pace: "fast" }).verdict);
  expect(verdicts).toEqual(["risky", "risky", "safe"]);
  expect(finding(preview(web(0), { disableEviction: true }), "budget-bypassed").title).toContain("default/web");
});

test("a grace period is a risk only where it is shorter than a pod's own", () => {
  const verdicts = [0, 29, 30, -1].map((gracePeriodSeconds) => preview(web(2), { gracePeriodSeconds }).verdict);
  expect(verdicts).toEqual(["risky", "risky", "safe", "safe"]);
});

test("a pod selector that matches nothing is a risk, unless the node is as good as empty", () => {
  const podSelector = "app=wbe";
  expect(finding(preview(web(2), { podSelector }), "nothing-selected").message).toContain("not empty: 2 pods stay");
  expect(preview(cluster(nodes("a"), daemonSet("logs")), { podSelector }).verdict).toBe("safe");
});

test("giving the option accepts its finding, except where only listed findings count", () => {
  const { findings } = preview(web(0), { disableEviction: true, gracePeriodSeconds: 1 });
  const left = (acceptance: Parameters<typeof unacceptedOf>[1]) =>
    unacceptedOf(findings, acceptance).map(({ code }) => code);
  expect(left({})).toEqual([]);
  expect(left({ acceptListedOnly: true, accept: ["grace-shortened"] })).toEqual(["budget-bypassed"]);
});

test.each([
  ["true", "risky"],
  ["30m", "safe"],
  ["100h", "risky"],
])("do-not-disrupt: %s on a pod that is three days old is %s", (value, verdict) => {
  const annotations = { "karpenter.sh/do-not-disrupt": value };
  expect(preview(cluster(nodes("a", "b"), deployment("web", ["a", "b"], { annotations }))).verdict).toBe(verdict);
});

test("an eviction responder that the drain would pass by is a risk", () => {
  const spec = { evictionResponders: [{ name: "example.com/handover", priority: 5000 }] };
  const state = cluster(nodes("a", "b"), deployment("web", ["a", "b"], { spec }));
  expect(finding(preview(state), "do-not-disrupt").message).toContain("example.com/handover");
  expect(check(state, "a").verdict).toBe("risky");
});
