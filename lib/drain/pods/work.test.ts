import { describe, expect, test } from "vitest";
import { podWith } from "@/lib/cluster/pods";
import { convert } from "@/lib/kube/objects/convert";
import { scales } from "@/lib/kube/objects/custom";
import { cluster, deployment, job, nodes, pod, podOf, podsOf, replicaSet } from "@/test/builders";
import { custom, elasticNodes, elasticsearch, ownedBy, podUnder, step, taskRun } from "@/test/operators";
import { codes, finding, outcomes, preview } from "@/test/previews";
import { TestRun } from "@/test/test-run";

const abc = nodes("a", "b", "c");
const taken = (drain: TestRun): string[] => drain.removed.map(({ pod }) => pod.labels.app);

test("a pipeline's pod loses its work, and no replacement is awaited", () => {
  const drain = new TestRun(cluster(abc, step(taskRun, "a")), ["a"]).go();
  expect([codes(drain.preview), outcomes(drain.preview)]).toEqual([["risk job-interrupted"], ["gone"]]);
  expect([drain.run.state, drain.seconds < 10]).toEqual(["succeeded", true]);
  expect(drain.run.message).toContain("Nothing replaces default/build");
});

describe("--wait-for-jobs", () => {
  const waiting = { waitForJobsSeconds: 600 };
  const finish = (drain: TestRun, app: string): TestRun => {
    drain.truth.put(podWith(podOf(drain.truth, app), { phase: "Succeeded", ready: false }));
    return drain;
  };

  test("previews such pods as waited for, with their age and deadline, and needs no option for them", () => {
    const bare = pod("once", "a", { emptyDir: "/work", spec: { restartPolicy: "Never" } });
    const state = cluster(abc, job("etl", ["a"]), step(taskRun, "a", { activeDeadlineSeconds: 73 * 3600 }), bare);
    const result = preview(state, waiting);
    expect([codes(result), outcomes(result)]).toEqual([["info waited-for"], ["gone", "gone", "gone"]]);
    expect(result.findings[0]?.message).toContain("default/build-pod (running for 3d, deadline in 1h)");
  });

  test("moves everything else, on later nodes too, and ends when the work has", () => {
    const state = cluster(abc, step(taskRun, "a"), deployment("web", ["a", "b", "c"]));
    const drain = new TestRun(state, ["a", "b"], waiting).go(300);
    expect([drain.run.state, taken(drain)]).toEqual(["running", ["web", "web"]]);
    expect(drain.waits("build")).toEqual([expect.stringMatching(/until 2025-06-02T09:10:00Z.*run for 3d/)]);
    finish(drain.crash(), "build").go();
    expect([drain.run.state, taken(drain)]).toEqual(["succeeded", ["web", "web"]]);
  });

  test("pauses when the time is up, waits again if resumed, and evicts only when asked", () => {
    const state = cluster(abc, job("etl", ["a"]));
    const drain = new TestRun(state, ["a"], waiting).go(700);
    expect([drain.run.state, drain.run.message]).toEqual([
      "paused",
      expect.stringContaining("did not finish within 10m"),
    ]);
    drain.record({ type: "resumed", by: "operator" }).go(500);
    expect([drain.run.state, taken(drain)]).toEqual(["running", []]);
    drain.record({ type: "way-out", pod: podOf(state, "etl").uid, wayOut: "evict", by: "operator" }).go();
    expect([drain.run.state, taken(drain)]).toEqual(["succeeded", ["etl"]]);
  });

  test("--wait-for adds pods by their labels, and refuses what is no selector", () => {
    const state = cluster(abc, pod("runner", "a"));
    expect(finding(preview(state, { waitForSelector: "app=runner" }), "waited-for").title).toContain("up to 1h");
    expect(() => preview(state, { waitForSelector: "a b" })).toThrow("not a label selector");
  });

  test("a roll takes the nodes with such work last", () => {
    const state = cluster(abc, job("etl", ["a"]));
    expect(preview(state, { ...waiting, roll: true, nodes: ["a", "b", "c"] }).nodes.at(-1)).toBe("a");
  });
});

describe("an owner of another API group", () => {
  test("that owns ReplicaSets is not waited for once it is scaled down", () => {
    const rollout = custom("argoproj.io/v1alpha1", "Rollout", "web");
    const state = cluster(abc, replicaSet("web", ["a", "b"], { patch: ownedBy(rollout) }));
    const drain = new TestRun(state, ["a"], {}, { startMs: () => 60_000 }).go(10);
    drain.truth.put({ ...state.all("ReplicaSet")[0]!, replicas: 1 });
    drain.go();
    expect([drain.preview.verdict, drain.run.state, drain.seconds < 20]).toEqual(["safe", "succeeded", true]);
  });

  test("is known by its scale, for the pods that this selects", () => {
    const set = custom("apps.kruise.io/v1alpha1", "CloneSet", "web");
    const state = cluster(abc, podUnder(set, "web-k7x2p", "a"), podUnder(set, "web-q9z4d", "b"));
    const scaled = (replicas: number, selector: string) => {
      const metadata = { namespace: "default", name: podOf(state, "web").owner?.uid };
      state.put(convert(scales, { metadata, spec: { replicas }, status: { selector } }));
      return preview(state);
    };
    expect(finding(preview(state), "unknown-controller").message).toContain("CloneSet of apps.kruise.io");
    expect(scaled(2, "app=web")).toMatchObject({ verdict: "safe", pods: [{ outcome: "moves" }] });
    expect(outcomes(scaled(1, "app=web"))).toEqual(["gone"]);
    expect(outcomes(scaled(2, "app=other"))).toEqual(["unknown"]);
  });

  test("that is a DaemonSet keeps its pods, and a roll does not pause for them", () => {
    const set = custom("apps.kruise.io/v1alpha1", "DaemonSet", "edge");
    const drain = new TestRun(cluster(abc, podUnder(set, "edge-a", "a")), ["a"], { roll: true }).go(60);
    expect([codes(drain.preview), outcomes(drain.preview), taken(drain)]).toEqual([[], ["stays"], []]);
    expect([drain.run.state, drain.run.nodes.get("a")?.phase]).toEqual(["running", "maintenance"]);
  });
});

describe("an operator's word of health", () => {
  const report = (drain: TestRun, health: string): TestRun => {
    drain.truth.put({ ...drain.truth.all("Elasticsearch")[0]!, health });
    return drain;
  };
  const firstTaken = (on: string[], ...rest: [string[], object?]): TestRun =>
    new TestRun(cluster(abc, elasticsearch("green"), elasticNodes(on)), ...rest).go(
      60,
      ({ removed }) => removed.length,
    );

  test("is waited for between members, and before a drain says that all is back", () => {
    const drain = report(firstTaken(["a", "a", "b"], ["a"]), "yellow").go(120);
    expect([taken(drain).length, drain.waits("logs-es")]).toEqual([
      1,
      ["ECK reports logs as yellow, so it stays for now."],
    ]);
    report(
      report(drain, "green").go(60, ({ removed }) => removed.length > 1),
      "yellow",
    ).go();
    expect([podsOf(drain.truth, "logs-es").every(({ ready }) => ready), drain.run.state]).toEqual([true, "degraded"]);
    expect(drain.run.message).toContain("ECK reports logs as yellow");
  });

  test("keeps a roll's next node from being cordoned", () => {
    const drain = report(firstTaken(["a", "b", "c"], ["a", "b"], { roll: true, order: "given" }), "yellow").go(60);
    drain.record({ type: "node-phase", node: "a", phase: "returning" }).go(120);
    expect([drain.run.nodes.get("a")?.phase, drain.truth.get("Node", "b")?.unschedulable]).toEqual(["done", false]);
    expect(report(drain, "green").go(120).run.nodes.get("b")?.phase).toBe("maintenance");
  });
});
