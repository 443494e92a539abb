import { describe, expect, test } from "vitest";
import { budget, cluster, deployment, job, node, nodes, pod, statefulSet } from "@/test/builders";
import { codes, finding, outcomes, preview, refusing } from "@/test/previews";

const ab = nodes("a", "b");
const web = deployment("web", ["a", "b"]);

describe("a missing option", () => {
  const state = cluster(
    ab,
    pod("debug", "a", { emptyDir: "/data" }),
    deployment("web", ["a", "b"], { emptyDir: "/tmp" }),
  );

  test("blocks, cannot be accepted, and hides neither the other option nor the harm", () => {
    const result = preview(state);
    expect(outcomes(result)).toEqual(["blocked", "blocked"]);
    expect(result.findings.filter(({ acceptable }) => !acceptable)).toMatchObject([
      { severity: "blocker", option: "force", pods: ["default/debug"] },
      { severity: "blocker", option: "deleteEmptyDirData", pods: { length: 2 } },
    ]);
    expect(codes(result)).toEqual(expect.arrayContaining(["risk unmanaged-pod", "risk data-lost"]));
  });

  test("once given, leaves the risks with the ids that they had", () => {
    const given = preview(state, { force: true, deleteEmptyDirData: true });
    expect(outcomes(given)).toEqual(["gone", "moves"]);
    expect(given.findings).toEqual(preview(state).findings.filter(({ acceptable }) => acceptable));
  });
});

describe("a budget", () => {
  test("that never allows an eviction comes with its numbers and a patch", () => {
    const state = cluster(ab, deployment("web", ["a", "b", "b", "b"]), budget("web", { minAvailable: "80%" }));
    expect(finding(preview(state), "budget-blocks")).toMatchObject({
      message: expect.stringContaining("With minAvailable 80% it needs 4 healthy pods out of 4"),
      command: `kubectl -n default patch pdb web --type merge -p '{"spec":{"minAvailable":null,"maxUnavailable":1}}'`,
    });
  });

  test.each([
    ["has only 2 of 3", deployment("web", ["a", "b", "b"], { unready: [2] })],
    ["protects even pods that are not Ready", deployment("web", ["a", "b", "b"], { neverReady: true })],
    [
      "not every replacement becomes Ready",
      deployment("web", ["a", "a", "b"], { cpu: 2, spec: { nodeSelector: { "kubernetes.io/hostname": "a" } } }),
    ],
    ["cannot count the pods", job("web", ["a"])],
  ])("says why it blocks: %s", (cause, workload) => {
    const result = preview(cluster(ab, workload, budget("web", { maxUnavailable: 1 })));
    expect(finding(result, "budget-blocks").message).toContain(cause);
  });

  test("of an only replica is lifted by surge, unless it forbids any disruption", () => {
    const state = (spec: Parameters<typeof budget>[1]) => cluster(ab, deployment("api", ["a"]), budget("api", spec));
    expect(finding(preview(state({ minAvailable: 1 })), "budget-blocks")).toMatchObject({
      option: "surge",
      acceptable: true,
    });
    expect(preview(state({ minAvailable: 1 }), { surge: true }).verdict).toBe("safe");
    expect(finding(preview(state({ maxUnavailable: 0 }), { surge: true }), "budget-blocks").option).toBeUndefined();
  });

  test("does not bind --disable-eviction", () => {
    const result = preview(cluster(ab, web, budget("web", { maxUnavailable: 0 })), { disableEviction: true });
    expect([result.verdict, result.findings[0]?.code]).toEqual(["risky", "budget-bypassed"]);
  });

  test("that an operator owns may be lifted by it", () => {
    const owner = { apiVersion: "kafka.strimzi.io/v1beta2", kind: "Kafka", name: "events", controller: true };
    const owned = budget("web", { maxUnavailable: 0 }, { patch: { metadata: { ownerReferences: [owner] } } });
    expect(codes(preview(cluster(ab, web, owned)))).toEqual(["blocker budget-blocks", "info operator-may-lift"]);
  });

  test("that overlaps another is named with it", () => {
    const both = [budget("web", { maxUnavailable: 1 }), budget("web", { minAvailable: 1 }, { name: "also" })];
    expect(finding(preview(cluster(ab, web, both)), "budgets-overlap").message).toContain("also and web");
  });
});

describe("the dry run", () => {
  const state = cluster(ab, web);

  test.each(["admission", "forbidden"] as const)("blocks in the server's words: %s", (cause) => {
    const result = preview(state, {}, refusing(state, "web", { cause, message: "change freeze until Monday" }));
    expect(result).toMatchObject({ verdict: "blocked", serverCheck: "done", pods: [{ outcome: "blocked" }] });
    expect(finding(result, "eviction-refused").message).toContain("change freeze until Monday");
  });

  test.each(["uncertain", "throttled", "no-dry-run"] as const)("says what it did not check: %s", (cause) => {
    const result = preview(state, {}, refusing(state, "web", { cause, message: "no luck" }));
    expect([result.verdict, outcomes(result)]).toEqual(["risky", ["moves"]]);
    expect(result.summary).toContain("admission was not checked");
    expect(finding(result, "dry-run-inconclusive").message).toMatch(/eviction of 1 pod.*no luck/);
  });

  test("lends its words to a budget's finding, and is a risk where the model sees no cause", () => {
    const refusal = { cause: "budget", message: "still being processed" } as const;
    const frozen = cluster(ab, web, budget("web", { maxUnavailable: 0 }));
    expect(finding(preview(frozen, {}, refusing(frozen, "web", refusal)), "budget-blocks").message).toContain(
      refusal.message,
    );
    expect(codes(preview(state, {}, refusing(state, "web", refusal)))).toEqual(["risk server-disagrees"]);
  });

  test("refusing a cordon blocks that node's pods and no others", () => {
    const three = cluster(nodes("a", "b", "c"), deployment("web", ["a", "b", "c"]));
    const refusals = {
      nodes: new Map([["a", { cause: "forbidden", message: "cannot patch" } as const]]),
      pods: new Map(),
    };
    const result = preview(three, { nodes: ["a", "b"] }, { refusals });
    expect(result.pods).toMatchObject([
      { node: "a", outcome: "blocked" },
      { node: "b", outcome: "moves" },
    ]);
    expect(codes(result)).toEqual(["blocker cordon-refused"]);
    expect(preview(three, { roll: true }, { refusals }).verdict).toBe("blocked");
  });
});

test("a dead node is one finding for all of its pods", () => {
  const state = cluster(node("a", { dead: true }), node("b"), web, deployment("api", ["a", "b"]));
  expect(preview(state).findings).toMatchObject([{ code: "dead-node", pods: { length: 2 } }]);
});

test("pods that the run stops waiting for do not block it, and the wait is their grace period and more", () => {
  const router = deployment("router", ["a", "b"], { spec: { terminationGracePeriodSeconds: 3600 } });
  const state = cluster(node("a", { dead: true }), node("b"), router, statefulSet("db", ["b", "a"]));
  const patient = preview(state, { skipWaitForDeleteTimeoutSeconds: 1 });
  expect(codes(patient)).toEqual(["risk stays-down", "info not-recreated", "info not-awaited"]);
  expect(patient.pods.map(({ outcome }) => outcome)).toEqual(["pending", "moves"]);
  expect(finding(patient, "not-awaited").message).toContain("grace period of 3600s and 1s more");
  expect(patient.estimatedSeconds).toBeGreaterThan(3600);
  expect(preview(state, { skipWaitForDeleteTimeoutSeconds: 1, gracePeriodSeconds: 5 }).estimatedSeconds).toBeLessThan(
    60,
  );
});

test("a finalizer keeps a pod from going", () => {
  const held = pod("done", "a", { phase: "Succeeded", patch: { metadata: { finalizers: ["example.com/backup"] } } });
  expect(finding(preview(cluster(ab, held)), "finalizers").message).toContain("example.com/backup");
});

test("the careful pace keeps the last replica that the fast pace would strand", () => {
  const state = cluster(node("a"), node("b", { cpu: 1 }), statefulSet("db", ["a", "a"], { cpu: 2, parallel: true }));
  expect(outcomes(preview(state))).toEqual(["blocked", "pending"]);
  expect(finding(preview(state), "held-by-pace").remedy).toContain("--pace fast");
  expect(outcomes(preview(state, { pace: "fast" }))).toEqual(["pending", "pending"]);
});
