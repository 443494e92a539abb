import { expect, test } from "vitest";
import { optionsSchema } from "@/lib/api/options";
import type { Heartbeat } from "@/lib/cluster/heartbeats";
import { podWith } from "@/lib/cluster/pods";
import { isOutOfService } from "@/lib/cluster/taints";
import { readAssumed } from "@/lib/kube/objects/manifests";
import { previewWithAdvice } from "@/lib/preview/advice";
import { budget, cluster, deployment, node, nodes, NOW, podOf, statefulSet } from "@/test/builders";
import { finish } from "@/test/finish";
import { codes, finding, preview } from "@/test/previews";
import { TestRun } from "@/test/test-run";
import { takenWayOut } from "../pods/ways-out";

const NODES = [node("a", { dead: true }), nodes("b", "c")];
const db = cluster(NODES, statefulSet("db", ["a", "b", "c"]), budget("db", { maxUnavailable: 0 }));
const isTainted = ({ truth }: TestRun): boolean => isOutOfService(truth.get("Node", "a")!);

test("the preview of a dead node leads with that, before any budget, and its way out is the power", () => {
  const request = { nodes: ["a"], options: optionsSchema.parse({}) };
  const { findings, summary, wayToSafe } = finish(
    previewWithAdvice(db, request, { now: NOW, readManifests: readAssumed }),
  );
  expect(findings.slice(0, 2).map(({ code }) => code)).toEqual(["dead-node", "budget-blocks"]);
  expect(findings[0]?.title).toMatch(/^a has been unreachable since \d{4}-/);
  expect(findings[0]?.fixes?.[0]).toMatchObject({
    options: { poweredOff: true },
    cost: expect.stringContaining("run on"),
  });
  expect(summary).toContain("blocked: node is unreachable");
  expect(wayToSafe?.options).toEqual({ poweredOff: true });
});

test("the member of a node that is off runs elsewhere before the run succeeds", () => {
  const drain = new TestRun(db, ["a"], { poweredOff: true }, { startMs: () => 60_000 }).go();
  expect(finding(drain.preview, "powered-off")).toMatchObject({ severity: "risk", acceptedBy: "poweredOff" });
  expect([drain.run.state, drain.serving("db"), isTainted(drain)]).toEqual(["succeeded", 3, true]);
});

test("a member that is only no longer waited for is said to stay down", () => {
  const state = cluster(NODES, statefulSet("db", ["a", "b"]));
  for (const pace of ["careful", "fast"] as const) {
    const drain = new TestRun(state, ["a"], { skipWaitForDeleteTimeoutSeconds: 60, pace }).go();
    expect(codes(drain.preview)).toContain("risk stays-down");
    expect(drain.run.state).toBe("degraded");
    expect(drain.run.message).toMatch(
      /^It went as accepted\. default\/db-0 does not run elsewhere: it is still Terminating/,
    );
  }
});

test("a member that has nowhere to go is a risk, though it was down already", () => {
  const state = cluster(node("a", { dead: true }), statefulSet("db", ["a"]));
  expect(codes(preview(state, { poweredOff: true }))).toContain("risk stays-down");
  expect(new TestRun(state, ["a"], { poweredOff: true }).go().run.state).toBe("degraded");
});

test.each<[string, (now: number) => Partial<Heartbeat>]>([
  ["is renewing its Lease", (now) => ({ beats: [now] })],
  ["may not list leases", () => ({ unreadable: "Sluice may not list leases" })],
  ["could not be read", () => ({})],
])("a node is neither tainted nor drained where it %s", (cause, seen) => {
  const heartbeats = ({ cluster }: TestRun) => {
    const of = () => ({ beats: [], watchedSince: NOW, patienceMs: 20_000, ...seen(cluster.now) });
    return { lease: of, status: of };
  };
  const drain = new TestRun(cluster(NODES, statefulSet("db", ["a"])), ["a"], { poweredOff: true }, { heartbeats }).go();
  expect([drain.run.state, isTainted(drain), drain.removed]).toEqual(["failed", false, []]);
  expect(drain.run.message).toContain(cause);
});

test("a force-delete that finalizers outlast says so, and is not offered again", () => {
  const state = cluster(NODES, deployment("web", ["a", "b"]));
  state.put(podWith(podOf(state, "web"), { finalizers: ["example.com/backup"] }));
  const { uid } = podOf(state, "web");
  const drain = new TestRun(state, ["a"]).go(60);
  expect(drain.waits("web")).toEqual([expect.stringContaining("example.com/backup")]);
  drain.record({ type: "way-out", pod: uid, wayOut: "force-delete", by: "operator" }).go(60);
  const pod = drain.run.pods.get(uid)!;
  expect(pod.wait).toMatchObject({
    message: expect.stringMatching(/still exists.*backup.*kubectl/),
    waysOut: ["skip"],
  });
  expect(takenWayOut(drain.run, pod)).toBeUndefined();
});
