import { expect, test } from "vitest";
import type { Preview } from "@/lib/api/preview";
import { amended } from "@/lib/api/what-if";
import { budget, cluster, daemonSet, deployment, nodes, pod, quota, statefulSet } from "@/test/builders";
import { finding } from "@/test/previews";
import { randomCluster } from "@/test/random-clusters/random-cluster";
import { advised, whatIf } from "@/test/what-ifs";

const advice = (...parts: Parameters<typeof cluster>) => advised(cluster(nodes("a", "b"), ...parts));
const fixesOf = (preview: Preview, code: string) =>
  finding(preview, code).fixes?.map(({ title, verdict }) => [title, verdict]);

test("for one replica under a budget, the fix that trades the blocker for an outage comes last and says so", () => {
  const result = advice(deployment("api", ["a"]), budget("api", { minAvailable: 1 }));
  expect(fixesOf(result, "budget-blocks")).toEqual([
    ["Turn on surge", "safe"],
    ["Run 2 replicas of default/api", "safe"],
    ["Let budget default/api spare 1 pod", "risky"],
  ]);
  expect(finding(result, "budget-blocks").fixes?.at(-1)?.leaves).toEqual([expect.stringContaining("will be down")]);
  expect(result.wayToSafe?.summary).toBe("Turn on surge. Then it is safe.");
});

test("another replica is not offered where the budget would refuse even so", () => {
  const result = advice(deployment("api", ["a", "b"]), budget("api", { maxUnavailable: 0 }));
  expect(fixesOf(result, "budget-blocks")).toEqual([["Let budget default/api spare 1 pod", "safe"]]);
});

test("a budget that holds a sick pod is fixed by its policy first", () => {
  const result = advice(deployment("api", ["a", "b"], { unready: [0] }), budget("api", { minAvailable: 2 }));
  expect(finding(result, "budget-blocks").fixes?.[0]?.command).toContain('"unhealthyPodEvictionPolicy":"AlwaysAllow"');
});

test("a budget that cannot count its pods is given a whole number", () => {
  const result = advice(
    deployment("api", ["a", "b"]),
    daemonSet("agent", { labels: { app: "api" } }),
    budget("api", { maxUnavailable: 1 }),
  );
  expect(fixesOf(result, "budget-blocks")).toEqual([["Have budget default/api keep 3 pods", "safe"]]);
});

test("a full quota is raised by what the replacements need", () => {
  const result = advice(deployment("api", ["a", "b"]), quota("full", { pods: 1 }));
  expect(fixesOf(result, "not-recreated")).toEqual([["Raise pods in quota default/full to 2", "safe"]]);
});

test("an object that a controller owns gets no patch", () => {
  const ownerReferences = [{ apiVersion: "example.com/v1", kind: "Database", name: "db", uid: "1", controller: true }];
  const owned = budget("db", { maxUnavailable: 0 }, { patch: { metadata: { ownerReferences } } });
  expect(finding(advice(statefulSet("db", ["a", "b"]), owned), "budget-blocks")).toMatchObject({
    fixes: [],
    command: undefined,
  });
});

test.each([
  ["Helm (shop)", { annotations: { "meta.helm.sh/release-name": "shop" } }],
  [
    "Argo CD (shop)",
    { annotations: { "argocd.argoproj.io/tracking-id": "shop:policy/PodDisruptionBudget:default/db" } },
  ],
  ["Flux (shop)", { labels: { "kustomize.toolkit.fluxcd.io/name": "shop" } }],
])("an object that %s manages gets the change as YAML too", (managedBy, metadata) => {
  const result = advice(statefulSet("db", ["a", "b"]), budget("db", { minAvailable: 2 }, { patch: { metadata } }));
  const yaml = expect.stringContaining("  # remove minAvailable\n  maxUnavailable: 1");
  expect(finding(result, "budget-blocks").fixes).toMatchObject([{ managedBy, yaml }]);
});

test("the shortest way joins fixes, and says what remains", () => {
  const { wayToSafe } = advice(
    deployment("api", ["a"], { cpu: 3 }),
    pod("ballast", "b", { cpu: 3 }),
    statefulSet("db", ["a"]),
  );
  expect(wayToSafe?.summary).toMatch(
    /^Turn on surge, add 1 node like b. Then only this is left: default.db will be down/,
  );
});

test("in random clusters, each fix and the shortest way give the verdict that they carry", () => {
  let tried = 0;
  for (let seed = 1; seed <= 24; seed++) {
    const { manifests, drain } = randomCluster(seed);
    const [state, request] = [cluster(manifests), { nodes: drain, options: {} }];
    const { findings, wayToSafe } = advised(state, request);
    if (wayToSafe)
      expect(whatIf(state, amended(request, ...wayToSafe.steps)).verdict, `seed ${seed}`).toBe(wayToSafe.verdict);
    for (const { id, fixes = [] } of findings) {
      for (const fix of fixes) {
        const after = whatIf(state, amended(request, fix));
        expect([after.verdict, after.findings.some((other) => other.id === id)], `seed ${seed}`).toEqual([
          fix.verdict,
          false,
        ]);
        tried += 1;
      }
    }
  }
  expect(tried).toBeGreaterThan(6);
});
