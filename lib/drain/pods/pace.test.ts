import { describe, expect, test } from "vitest";
import type { Pod } from "@/lib/cluster/objects";
import {
  budget,
  cluster,
  deployment,
  job,
  node,
  nodes,
  podOf,
  priorityClass,
  service,
  statefulSet,
  webhook,
} from "@/test/builders";
import { TestRun } from "@/test/test-run";

const order = (drain: TestRun): string[] => drain.removed.map(({ pod }) => pod.labels.app);

describe("the careful pace", () => {
  test("keeps half of a workload without a budget serving, where the fast pace takes all", () => {
    const state = cluster(nodes("a", "b"), deployment("web", ["a", "a", "a", "a"]));
    expect(new TestRun(state, ["a"]).go().lowest.get("web")).toBe(2);
    expect(new TestRun(state, ["a"], { pace: "fast" }).go().lowest.get("web")).toBe(0);
  });

  test("keeps one replica even where the budget would let all go", () => {
    const state = cluster(
      nodes("a", "b"),
      deployment("web", ["a", "a", "a"]),
      budget("web", { maxUnavailable: "100%" }),
    );
    expect(new TestRun(state, ["a"]).go().lowest.get("web")).toBe(1);
  });

  test("takes one member of a StatefulSet at a time", () => {
    const state = cluster(nodes("a", "b"), statefulSet("db", ["a", "a", "a", "a", "b"], { parallel: true }));
    const drain = new TestRun(state, ["a"]).go();
    expect([drain.run.state, drain.lowest.get("db")]).toEqual(["succeeded", 4]);
  });

  test("takes an ordered set's sick member first, since the others are not recreated before it", () => {
    const drain = new TestRun(cluster(nodes("a", "b"), statefulSet("db", ["a", "a", "b"], { unready: [0] })), [
      "a",
    ]).go();
    expect(drain.removed.map(({ pod }) => pod.name)).toEqual(["db-0", "db-1"]);
    expect(drain.run.state).toBe("succeeded");
  });

  test("moves different workloads side by side", () => {
    const apps = ["one", "two", "three"].map((app) => deployment(app, ["a", "a"]));
    const alone = new TestRun(cluster(nodes("a", "b"), apps[0]), ["a"]).go().seconds;
    expect(new TestRun(cluster(nodes("a", "b"), apps), ["a"]).go().seconds).toBeLessThan(alone + 1);
  });

  test("takes webhook backends, DNS and critical pods after the others, and Sluice itself last", () => {
    const state = cluster(
      nodes("a", "b"),
      priorityClass("system-cluster-critical", 2e9),
      deployment("a-sluice", ["a"]),
      deployment("critical", ["a", "b"], { spec: { priorityClassName: "system-cluster-critical" } }),
      deployment("dns", ["a", "b"], { labels: { "k8s-app": "kube-dns" } }),
      [deployment("gate", ["a", "b"]), service("gate"), webhook("gate")],
      deployment("web", ["a", "a"]),
    );
    const drain = new TestRun(state, ["a"], {}, { ownPod: podOf(state, "a-sluice").key }).go();
    expect(order(drain)).toEqual(["web", "web", "critical", "dns", "gate", "a-sluice"]);
  });

  test("takes no more of a workload whose replacement is Pending against the preview, and says why", () => {
    const state = cluster(nodes("a", "b"), deployment("web", ["a", "a", "a", "b"]), deployment("other", ["a", "a"]));
    const drain = new TestRun(state, ["a"], { recoveryTimeoutSeconds: 60 });
    const b = state.get("Node", "b")!;
    drain.truth.put({ ...b, allocatable: { ...b.allocatable, pods: 1 } });
    drain.go(30);
    expect(drain.waits("web")).toContainEqual(expect.stringMatching(/No more of default\/web is taken: .* is Pending/));
    expect(drain.lowest.get("web")).toBe(3);
    expect(drain.go().run).toMatchObject({
      state: "failed",
      message: expect.stringContaining("did not recover within 60s"),
    });
  });

  test("gives each node the whole recovery timeout, though it waits for a replica that left long before", () => {
    const state = cluster(nodes("a", "b", "c"), deployment("web", ["a", "b"]), deployment("first", ["a", "a"]));
    const after = (seconds: number) => {
      const startMs = ({ labels }: Pod) => (labels.app === "web" ? seconds : 50) * 1000;
      return new TestRun(state, ["a", "b"], { recoveryTimeoutSeconds: 60 }, { startMs }).go(120).run.nodes.get("b")
        ?.phase;
    };
    expect([after(100), after(200)]).toEqual(["done", "failed"]);
  });

  test("never takes the last Ready replica, though its replacements were foreseen to be Pending", () => {
    const drain = new TestRun(cluster(node("a"), node("b", { pods: 0 }), deployment("web", ["a", "a", "a"])), ["a"]).go(
      60,
    );
    expect(drain.preview.verdict).toBe("blocked");
    expect(drain.serving("web")).toBe(1);
    expect(drain.waits("web")).toContainEqual(expect.stringContaining("the last Ready replica"));
  });

  test("refuses an outage that the preview did not foresee", () => {
    const state = cluster(nodes("a", "b"), deployment("web", ["a", "b"]));
    const drain = new TestRun(state, ["a"]);
    drain.truth.put({ ...podOf(state, "web", 1), ready: false });
    expect(drain.go(60).removed).toEqual([]);
    expect(drain.waits("web")).toEqual([
      expect.stringContaining("no Ready replica, which the preview did not foresee"),
    ]);
    drain.record({ type: "way-out", pod: podOf(state, "web").uid, wayOut: "evict", by: "operator" });
    expect(drain.go(60).removed).toHaveLength(1);
  });
});

describe("how a run ends", () => {
  test("succeeded comes only once the replacements are Ready", () => {
    const drain = new TestRun(
      cluster(nodes("a", "b"), deployment("web", ["a", "b"])),
      ["a"],
      {},
      { startMs: () => 40_000 },
    ).go();
    expect(drain.run.state).toBe("succeeded");
    expect(drain.run.recoveredAt! - drain.run.nodes.get("a")!.emptyAt!).toBeGreaterThan(38_000);
  });

  test("a replacement that is too slow ends it degraded", () => {
    const state = cluster(nodes("a", "b"), deployment("web", ["a", "b"]));
    const { run } = new TestRun(state, ["a"], { recoveryTimeoutSeconds: 20 }, { startMs: () => 40_000 }).go();
    expect(run).toMatchObject({ state: "degraded", message: "default/web has 1 of 2 Ready. Still cordoned: a." });
    expect(run.recoveredAt).toBeUndefined();
  });

  test("a replacement that was foreseen to be Pending does not hold it for the recovery timeout", () => {
    const drain = new TestRun(cluster(nodes("a", "b"), deployment("big", ["a", "b"], { cpu: 3 })), ["a"]).go();
    expect(drain.run).toMatchObject({ state: "degraded", message: expect.stringContaining("is Pending") });
    expect(drain.seconds).toBeLessThan(10);
  });

  test("a workload that was down already is not waited for", () => {
    const drain = new TestRun(cluster(nodes("a", "b"), deployment("broken", ["a", "b"], { neverReady: true })), [
      "a",
    ]).go();
    expect(drain.run.state).toBe("succeeded");
    expect(drain.run.message).not.toContain("Every workload is back");
    expect(drain.seconds).toBeLessThan(10);
  });

  test("a Job that the eviction fails ends it degraded at once", () => {
    const drain = new TestRun(cluster(nodes("a", "b"), job("migrate", ["a"], { backoffLimit: 0 })), ["a"]).go();
    expect(drain.run).toMatchObject({
      state: "degraded",
      message: expect.stringContaining("Job default/migrate has failed"),
    });
    expect(drain.seconds).toBeLessThan(10);
  });

  test.each(["careful", "fast"] as const)("a replacement that returns is not evicted again, at the %s pace", (pace) => {
    const spec = { tolerations: [{ operator: "Exists" }] };
    const drain = new TestRun(cluster(nodes("a", "b"), deployment("operator", ["a", "b"], { cpu: 3, spec })), ["a"], {
      pace,
    }).go();
    expect(drain.run).toMatchObject({ state: "degraded", message: expect.stringContaining("a is not empty") });
    expect(drain.removed).toHaveLength(1);
  });

  test("a node that times out does not stop the next one", () => {
    const state = cluster(
      nodes("a", "b", "c"),
      deployment("db", ["a"]),
      budget("db", { maxUnavailable: 0 }),
      deployment("web", ["b", "c"]),
    );
    const drain = new TestRun(state, ["a", "b"], { timeoutSeconds: 20 }).go();
    expect(drain.run).toMatchObject({
      state: "failed",
      message: expect.stringMatching(/^a failed\. It was not empty after 20s/),
    });
    expect(order(drain)).toEqual(["web"]);
  });

  test("a node that cannot be cordoned is not drained", () => {
    const state = cluster(nodes("a", "b", "c"), deployment("db", ["a", "c"]), deployment("web", ["b", "c"]));
    const forbidden = { outcome: "refused", cause: "forbidden", message: "no" } as const;
    const drain = new TestRun(
      state,
      ["a", "b"],
      {},
      { fault: (step) => (step.action === "patch-node" && step.node === "a" ? forbidden : undefined) },
    );
    expect(drain.go().run).toMatchObject({
      state: "failed",
      message: expect.stringContaining("could not be cordoned"),
    });
    expect(order(drain)).toEqual(["web"]);
  });

  test("a pod on a dead node is given up only with --skip-wait-for-delete-timeout", () => {
    const state = cluster(node("a", { dead: true }), node("b"), deployment("web", ["a", "b"]));
    const waiting = new TestRun(state, ["a"]).go(300);
    expect([...waiting.run.open][0].wait).toMatchObject({ stuck: true, waysOut: ["skip", "force-delete"] });
    expect(new TestRun(state, ["a"], { skipWaitForDeleteTimeoutSeconds: 5 }).go(300).run.state).toBe("succeeded");
  });
});

describe("a budget of zero", () => {
  const state = cluster(nodes("a", "b"), deployment("db", ["a", "b"]), budget("db", { maxUnavailable: 0 }));
  const takeWayOut = (wayOut: "skip" | "delete"): TestRun =>
    new TestRun(state, ["a"])
      .go(10)
      .record({ type: "way-out", pod: podOf(state, "db").uid, wayOut, by: "operator" })
      .go();

  test("is asked again, slowly, for operators that listen", () => {
    const asked = new TestRun(state, ["a"])
      .go(300)
      .events.filter((event) => event.type === "requested" && event.step.action === "evict");
    expect(asked).toHaveLength(13);
  });

  test("is passed only by a person's explicit deletion", () => {
    expect(takeWayOut("delete").run.state).toBe("succeeded");
  });

  test("leaves the run degraded if its pod is skipped", () => {
    expect(takeWayOut("skip").run).toMatchObject({
      state: "degraded",
      message: expect.stringContaining("a is not empty"),
    });
  });
});

describe("under a budget of one", () => {
  const eight = Array(8).fill("a");
  const refusals = (drain: TestRun): number =>
    drain.events.filter((event) => event.type === "answered" && event.result.outcome === "refused").length;

  test.each(["fast", "careful"] as const)(
    "the %s pace asks for no replica while the last one's replacement starts",
    (pace) => {
      const state = cluster(nodes("a", "b"), deployment("web", eight), budget("web", { maxUnavailable: 1 }));
      const drain = new TestRun(state, ["a"], { pace }, { startMs: () => 20_000 }).go(30);
      expect(drain.waits("web")).toEqual(Array(6).fill("It waits its turn under budget web."));
      expect([drain.go().run.state, drain.lowest.get("web")]).toEqual(["succeeded", 7]);
      // After each eviction the cached budget lags for a moment, and seems to allow the next.
      expect(refusals(drain)).toBeLessThan(eight.length);
    },
  );

  test("a budget that no replacement will free is asked, and the pods are stuck in its words", () => {
    const state = cluster(nodes("a"), deployment("web", eight), budget("web", { maxUnavailable: 1 }));
    const drain = new TestRun(state, ["a"], { pace: "fast" }).go(60);
    expect(drain.waits("web").filter((wait) => wait.startsWith("Refused: Cannot evict"))).toHaveLength(7);
  });

  test("a StatefulSet's members are asked for all the same, since an operator may be listening", () => {
    const state = cluster(nodes("a", "b"), statefulSet("db", ["a", "a"]), budget("db", { maxUnavailable: 1 }));
    expect(refusals(new TestRun(state, ["a"], { pace: "fast" }, { startMs: () => 20_000 }).go())).toBeGreaterThan(0);
  });

  test("replicas that still take their turns keep a node from failing for another workload", () => {
    const state = cluster(
      nodes("a", "b"),
      deployment("web", eight),
      budget("web", { maxUnavailable: 1 }),
      deployment("slow", ["a", "a"]),
    );
    const startMs = ({ labels }: Pod): number => (labels.app === "slow" ? 100_000 : 20_000);
    const drain = new TestRun(state, ["a"], { recoveryTimeoutSeconds: 45 }, { startMs }).go();
    expect(drain.run.nodes.get("a")?.phase).toBe("done");
  });
});
