import { describe, expect, test } from "vitest";
import { ANNOTATIONS } from "@/lib/cluster/annotations";
import type { Kind } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import {
  budget,
  cluster,
  daemonSet,
  deployment,
  job,
  node,
  nodes,
  NOW,
  pod,
  podOf,
  podsOf,
  priorityClass,
  quota,
  replicaSet,
  replicationController,
  service,
  statefulSet,
  volume,
  webhook,
} from "@/test/builders";
import { SimulatedDrain } from "@/test/simulated-drain";

const AB = nodes("a", "b");
const drain = (state: ClusterState): string[] => new SimulatedDrain(state).drain("a");
const owned = (apiVersion: string, kind: string) => ({
  patch: { metadata: { ownerReferences: [{ apiVersion, kind, name: "owner", uid: "owner", controller: true }] } },
});
const withPolicy = (...rules: object[]) => ({
  patch: { spec: { podFailurePolicy: { rules }, podReplacementPolicy: "Failed" } },
});
const IGNORE_DISRUPTIONS = { action: "Ignore", onPodConditions: [{ type: "DisruptionTarget", status: "True" }] };
const failOn = (...values: number[]) => ({ action: "FailJob", onExitCodes: { operator: "In", values } });

test.each([
  ["a Deployment replaces its pod", [deployment("web", ["a", "b"])], ["b"]],
  ["so does a bare ReplicaSet", [replicaSet("web", ["a", "a"])], ["b", "b"]],
  ["so does a ReplicationController", [replicationController("web", ["a"])], ["b"]],
  ["nothing replaces a bare pod", [pod("solo", "a")], ["no-owner"]],
  ["nothing replaces a finished pod", [pod("done", "a", { phase: "Succeeded" })], ["gone"]],
  ["an owner that is missing replaces nothing", [pod("orphan", "a", owned("apps/v1", "ReplicaSet"))], ["no-owner"]],
  ["an operator is taken to replace like for like", [pod("db", "a", owned("example.com/v1", "Database"))], ["b"]],
  ["an ordered set waits for a sick lower member", [statefulSet("db", ["b", "a"], { unready: [0] })], ["ordered-set"]],
  ["it does not wait for a higher one", [statefulSet("db", ["a", "b"], { unready: [1] })], ["b"]],
  ["a parallel set waits for none", [statefulSet("db", ["b", "a"], { unready: [0], parallel: true })], ["b"]],
  [
    "a member that stays Pending holds back the higher ones",
    [statefulSet("db", ["a", "a"], { claimTemplate: "data" }), volume("data-db-0", { node: "a" }), volume("data-db-1")],
    ["pending", "ordered-set"],
  ],
  ["a Job without retries fails", [job("etl", ["a"], { backoffLimit: 0 })], ["job-failed"]],
  ["a Job with one retry survives one eviction", [job("etl", ["a", "b"], { backoffLimit: 1 })], ["b"]],
  ["but not two", [job("etl", ["a", "a"], { backoffLimit: 1 })], ["job-failed", "job-failed"]],
  [
    "a failure policy can excuse disruptions",
    [job("etl", ["a"], { backoffLimit: 0, ...withPolicy(IGNORE_DISRUPTIONS) })],
    ["b"],
  ],
  [
    "an earlier rule on SIGTERM's exit code wins",
    [job("etl", ["a"], withPolicy(failOn(143), IGNORE_DISRUPTIONS))],
    ["job-failed"],
  ],
  ["a rule on another exit code does not", [job("etl", ["a"], withPolicy(failOn(42), IGNORE_DISRUPTIONS))], ["b"]],
  [
    "an index without retries fails alone",
    [job("etl", ["a", "b"], { patch: { spec: { backoffLimitPerIndex: 0 } } })],
    ["index-failed"],
  ],
  ["a full quota only delays the replacement", [deployment("web", ["a", "b"]), quota("q", { pods: 2 })], ["b"]],
  ["an exceeded quota prevents it", [deployment("web", ["a", "b", "b"]), quota("q", { pods: 2 })], ["quota"]],
  ["a quota may admit one of two", [deployment("web", ["a", "a", "b"]), quota("q", { pods: 2 })], ["b", "quota"]],
  [
    "a deleted priority class prevents it",
    [deployment("web", ["a"], { spec: { priorityClassName: "old" } })],
    ["priority-class-missing"],
  ],
  ["a template that names the node returns to it", [deployment("web", ["a"], { spec: { nodeName: "a" } })], ["a"]],
  ["even where it must wait for its own room", [deployment("web", ["a"], { cpu: 3, spec: { nodeName: "a" } })], ["a"]],
  [
    "a webhook's only backend cannot admit its own replacement",
    [deployment("hook", ["a"]), service("hook"), webhook("hook")],
    ["webhook-down"],
  ],
  ["a second backend can", [deployment("hook", ["a", "b"]), service("hook"), webhook("hook")], ["b"]],
  [
    "a webhook that fails open is no obstacle",
    [deployment("hook", ["a"]), service("hook"), webhook("hook", ["pods"], { failurePolicy: "Ignore" })],
    ["b"],
  ],
  [
    "a copy of a pod that never gets Ready does not either",
    [deployment("web", ["a"], { neverReady: true })],
    ["unready on b"],
  ],
  ["one sick replica says nothing about its copy", [deployment("web", ["a", "b"], { unready: [0] })], ["b"]],
  [
    "a budget lets replicas go one by one",
    [deployment("web", ["a", "a"]), budget("web", { maxUnavailable: 1 })],
    ["b", "b"],
  ],
  [
    "a replacement without room keeps the budget spent",
    [deployment("web", ["a", "a", "b"], { cpu: 2 }), pod("filler", "b"), budget("web", { maxUnavailable: 1 })],
    ["pending", "refused"],
  ],
])("%s", (_fact, parts, fates) => {
  expect(drain(cluster(AB, parts))).toEqual(fates);
});

test.each<Kind>(["ReplicaSet", "StatefulSet", "Job"])(
  "a %s that could not be listed is taken to replace its pod",
  (kind) => {
    const state = cluster(AB, pod("web-0", "a", owned(kind === "Job" ? "batch/v1" : "apps/v1", kind)));
    state.gaps.set(kind, "forbidden");
    expect(drain(state)).toEqual(["b"]);
  },
);

test("a ReplicaSet replaces a pod at once, a StatefulSet when it is gone, a Job after its backoff", () => {
  const state = cluster(AB, deployment("web", ["a"]), statefulSet("db", ["a"]), job("etl", ["a"]));
  const simulation = new SimulatedDrain(state, { timing: { startMs: () => 1000, stopMs: () => 3000 } });
  simulation.drain("a");
  const seconds = simulation.events("created").map(({ pod, at }) => [pod.labels.app, Math.round((at - NOW) / 1000)]);
  expect(seconds).toEqual([
    ["web", 0],
    ["db", 3],
    ["etl", 10],
  ]);
});

test("a Job that fails takes its other pods with it", () => {
  const simulation = new SimulatedDrain(cluster(AB, job("etl", ["a", "b"], { backoffLimit: 0 })));
  simulation.drain("a");
  expect(simulation.state.get("Job", "default/etl")?.result).toBe("Failed");
  expect(simulation.events("deleted").map(({ cause }) => cause)).toEqual(["evicted", "job-failed"]);
  expect(podsOf(simulation.state, "etl")).toEqual([]);
});

test("a plain deletion is no disruption, so a failure policy does not excuse it", () => {
  const state = cluster(AB, job("etl", ["a"], { backoffLimit: 0, ...withPolicy(IGNORE_DISRUPTIONS) }));
  const simulation = new SimulatedDrain(state);
  simulation.send({ action: "delete", pod: podOf(state, "etl"), repeat: false });
  expect(simulation.settle().fateOf(podOf(state, "etl"))).toBe("job-failed");
});

test("a preempted daemon pod waits for its own node", () => {
  const state = cluster(
    AB,
    node("c", { cpu: 2 }),
    priorityClass("high", 10),
    deployment("vital", ["a"], { cpu: 3, spec: { priorityClassName: "high" } }),
    daemonSet("agent", { cpu: 2, spec: { nodeSelector: { "kubernetes.io/hostname": "b" } } }),
  );
  const simulation = new SimulatedDrain(state);
  expect(simulation.drain("a")).toEqual(["b"]);
  expect(simulation.fateOf(podOf(state, "agent"))).toBe("pending");
});

describe("a surge", () => {
  const restartedAt = "2025-06-02T09:00:00Z";
  const begin = (state: ClusterState) => {
    const simulation = new SimulatedDrain(state);
    const step = { pod: podOf(state, "web"), deployment: state.all("Deployment")[0]! };
    simulation.cordon("a");
    expect(simulation.send({ action: "surge", ...step, restartedAt })).toEqual({ outcome: "done" });
    return { simulation: simulation.settle(), step };
  };
  const annotationIn = (state: ClusterState) =>
    state.all("Deployment")[0]?.template.annotations[ANNOTATIONS.restartedAt];

  test("has the new pod Ready before the old one leaves", () => {
    const { simulation, step } = begin(cluster(AB, deployment("web", ["a"]), budget("web", { minAvailable: 1 })));
    expect(simulation.trace.map(({ type }) => type)).toEqual(["created", "placed", "ready", "deleted", "gone"]);
    expect(simulation.fateOf(step.pod)).toBe("b");
    expect(annotationIn(simulation.state)).toBe(restartedAt);
  });

  test("that finds no room is undone by a restore, and the old pod is replaced as usual", () => {
    const { simulation, step } = begin(cluster(AB, deployment("web", ["a"]), pod("filler", "b", { cpu: 4 })));
    simulation.send({ action: "restore", ...step, restartedAt: null });
    expect(podsOf(simulation.settle().state, "web")).toEqual([step.pod]);
    expect(annotationIn(simulation.state)).toBeUndefined();
    expect(simulation.drain("a")).toEqual(["pending"]);
  });
});

test("a rolling update keeps within its surge and its unavailability", () => {
  const state = cluster(AB, deployment("web", ["a", "a", "b", "b"]));
  const simulation = new SimulatedDrain(state);
  simulation.send({
    action: "surge",
    pod: podOf(state, "web"),
    deployment: state.all("Deployment")[0]!,
    restartedAt: "now",
  });
  const [active, ready]: [number[], number[]] = [[], []];
  simulation.settle(() => {
    const pods = podsOf(simulation.state, "web").filter(({ deletedAt }) => !deletedAt);
    active.push(pods.length);
    ready.push(pods.filter((one) => one.ready).length);
  });
  expect([Math.max(...active), Math.min(...ready), ready.at(-1)]).toEqual([5, 3, 4]);
  expect(podsOf(state, "web").map((one) => simulation.fateOf(one))).toEqual(
    Array(4).fill(expect.stringMatching(/^[ab]$/)),
  );
});
