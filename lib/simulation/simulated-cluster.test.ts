import { describe, expect, test } from "vitest";
import { ANNOTATIONS } from "@/lib/cluster/annotations";
import {
  apart,
  budget,
  cluster,
  deployment,
  HOSTNAME,
  node,
  nodes,
  NOW,
  object,
  pod,
  podOf,
  priorityClass,
  service,
  statefulSet,
  UNSCHEDULED,
  volume,
  webhook,
  ZONE,
} from "@/test/builders";
import { SimulatedDrain } from "@/test/simulated-drain";
import { estimatedTiming } from "./timing";

const AB = nodes("a", "b");
const DEAD_A = [node("a", { dead: true }), node("b")];
const timestamp = (offset: number): string => new Date(NOW + offset).toISOString();
const finalizers = (...names: string[]) => ({ patch: { metadata: { finalizers: names } } });
const HIGH = { spec: { priorityClassName: "high" } };

test("a node patch needs the current version, and writes the cordon, its taint and the note", () => {
  const simulation = new SimulatedDrain(cluster(AB));
  const nodeA = () => simulation.state.get("Node", "a")!;
  const note = { by: "admin", at: timestamp(0) };
  const step = {
    action: "patch-node",
    node: "a",
    resourceVersion: nodeA().resourceVersion,
    unschedulable: true,
    note,
  } as const;
  expect(simulation.send(step)).toEqual({ outcome: "done" });
  expect(nodeA()).toMatchObject({
    unschedulable: true,
    taints: [{ effect: "NoSchedule" }],
    annotations: { [ANNOTATIONS.cordon]: JSON.stringify(note) },
  });
  expect(simulation.send(step)).toMatchObject({ outcome: "refused", cause: "conflict" });
  simulation.cordon("a", false);
  expect([nodeA().unschedulable, nodeA().taints, nodeA().annotations]).toEqual([false, [], {}]);
  expect(simulation.cordon("missing")).toEqual({ outcome: "gone" });
});

test("an eviction never touches a namesake", () => {
  const state = cluster(AB, statefulSet("db", ["a"]));
  const simulation = new SimulatedDrain(state);
  simulation.drain("a");
  expect(simulation.evict(podOf(state, "db"))).toEqual({ outcome: "gone" });
  expect(podOf(simulation.state, "db")).toMatchObject({ name: "db-0", node: "b", ready: true });
});

test("a node is confirmed empty only once its pods are gone", () => {
  const state = cluster(AB, pod("stays", "a"), pod("leaves", "a"));
  const simulation = new SimulatedDrain(state);
  const step = { action: "confirm-empty" as const, node: "a", staying: [podOf(state, "stays").uid] };
  simulation.evict(podOf(state, "leaves"));
  expect(simulation.send(step).outcome).toBe("refused");
  expect(simulation.settle().send(step).outcome).toBe("done");
});

describe("evictions", () => {
  test("a stale status is not trusted, and the stored one follows the pods", () => {
    const status = { disruptionsAllowed: 0, expectedPods: 2, observedGeneration: 1 };
    const state = cluster(
      AB,
      deployment("web", ["a", "b"]),
      budget("web", { maxUnavailable: 1 }, { patch: { status } }),
    );
    const simulation = new SimulatedDrain(state);
    const stored = () => simulation.state.all("PodDisruptionBudget")[0]!;
    expect(simulation.evict(podOf(state, "web"))).toEqual({ outcome: "done" });
    const spent = stored();
    simulation.settle();
    expect([spent.status?.allowed, stored().status?.allowed]).toEqual([0, 1]);
    expect(stored().resourceVersion).not.toBe(spent.resourceVersion);
  });

  test("what admission refused in the dry run stays refused", () => {
    const state = cluster(AB, deployment("web", ["a"]));
    const refusal = { cause: "admission", message: "change freeze" } as const;
    const simulation = new SimulatedDrain(state, { refusals: new Map([[podOf(state, "web").uid, refusal]]) });
    expect(simulation.evict(podOf(state, "web"))).toEqual({ outcome: "refused", ...refusal });
  });

  test("they are refused while a webhook that guards them has no Ready backend", () => {
    const state = cluster(
      AB,
      deployment("hook", ["a"]),
      service("hook"),
      webhook("hook", ["pods/eviction"]),
      pod("web", "a"),
    );
    const simulation = new SimulatedDrain(state);
    simulation.evict(podOf(state, "hook"));
    expect(simulation.evict(podOf(state, "web"))).toMatchObject({ cause: "admission" });
    expect(simulation.settle().evict(podOf(state, "web"))).toEqual({ outcome: "done" });
  });

  test("a terminating namespace deletes its pods itself, and replaces none", () => {
    const ending = object(["v1", "Namespace"], "default", { metadata: { deletionTimestamp: timestamp(0) } });
    const simulation = new SimulatedDrain(cluster(AB, ending, deployment("web", ["a"])));
    expect(simulation.drain("a")).toEqual(["namespace-terminating"]);
    expect(simulation.events("deleted")).toMatchObject([{ cause: "namespace-terminating" }]);
  });
});

test.each([
  ["no kubelet confirms a deletion on a dead node", [DEAD_A, deployment("web", ["a"])], "dead-node"],
  [
    "a grace period of zero needs no kubelet",
    [DEAD_A, deployment("web", ["a"], { spec: { terminationGracePeriodSeconds: 0 } })],
    "b",
  ],
  ["nor does a finished pod", [DEAD_A, pod("done", "a", { phase: "Failed" })], "gone"],
  [
    "nor a node that is marked out of service",
    [
      node("a", { dead: true, taints: [{ key: "node.kubernetes.io/out-of-service", effect: "NoExecute" }] }),
      node("b"),
      statefulSet("db", ["a"]),
    ],
    "b",
  ],
  ["a finalizer holds a pod", [AB, pod("held", "a", finalizers("example.com/hold"))], "finalizers"],
  [
    "the Job controller's own does not",
    [AB, pod("etl", "a", finalizers("batch.kubernetes.io/job-tracking"))],
    "no-owner",
  ],
  [
    "a pod that was terminating already finishes",
    [AB, pod("old", "a", { patch: { metadata: { deletionTimestamp: timestamp(20_000) } } })],
    "gone",
  ],
  [
    "a zone that anti-affinity closes opens when the old pod is gone",
    [node("a", { zone: "east" }), node("b", { zone: "east" }), deployment("web", ["a"], { spec: apart("web", ZONE) })],
    "b",
  ],
  [
    "so does a single-pod claim",
    [AB, volume("data", { accessMode: "ReadWriteOncePod" }), deployment("web", ["a"], { claims: ["data"] })],
    "b",
  ],
  [
    "a pod that tolerates the cordon takes its own room back",
    [
      AB,
      pod("filler", "b", { cpu: 4 }),
      deployment("web", ["a"], { cpu: 3, spec: { tolerations: [{ operator: "Exists" }] } }),
    ],
    "a",
  ],
  [
    "a pod that the scheduler has yet to see competes for room",
    [AB, pod("rival", UNSCHEDULED, { cpu: 4, patch: { status: { conditions: [] } } }), deployment("web", ["a"])],
    "pending",
  ],
])("%s", (_fact, parts, fate) => {
  expect(new SimulatedDrain(cluster(parts)).drain("a")).toEqual([fate]);
});

test("a Pending pod says why, and wakes when its node is uncordoned", () => {
  const state = cluster(AB, pod("filler", "b", { cpu: 4 }), deployment("web", ["a"]), pod("old-timer", UNSCHEDULED));
  const simulation = new SimulatedDrain(state);
  simulation.drain("a");
  expect(podOf(simulation.state, "web").unschedulable).toBe(
    "0/2 nodes are available: cordoned (1), too little cpu (1).",
  );
  simulation.cordon("a", false);
  simulation.settle();
  expect(["web", "old-timer"].map((app) => podOf(simulation.state, app).node)).toEqual(["a", "a"]);
});

test("a group that keeps together moves only when the scheduler next retries of its own accord", () => {
  const together = [{ labelSelector: { matchLabels: { app: "web" } }, topologyKey: HOSTNAME }];
  const affinity = { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: together } };
  const simulation = new SimulatedDrain(cluster(AB, deployment("web", ["a", "a"], { spec: { affinity } })));
  expect(simulation.drain("a")).toEqual(["b", "b"]);
  expect(simulation.events("placed").map(({ at }) => Math.floor((at - NOW) / 60_000))).toEqual([5, 5]);
});

test.each([
  ["a pod whose own rule kept it out is tried as soon as the other is gone", apart("web", ZONE), undefined, 0],
  ["one that the other pod repelled waits for the routine retry", undefined, apart("web", ZONE), 5],
])("%s", (_fact, own, theirs, minutes) => {
  const east = ["a", "b"].map((name) => node(name, { zone: "east" }));
  const state = cluster(east, deployment("web", ["a"], { spec: own }), pod("other", "a", { spec: theirs }));
  const simulation = new SimulatedDrain(state);
  simulation.drain("a");
  expect(simulation.events("placed").map(({ at }) => Math.floor((at - NOW) / 60_000))).toEqual([minutes]);
});

test("a preemptor keeps the room of its victim from the victim's replacement", () => {
  const state = cluster(
    AB,
    priorityClass("high", 9),
    deployment("vital", ["a"], { cpu: 3, ...HIGH }),
    deployment("batch", ["b"], { cpu: 2 }),
  );
  const simulation = new SimulatedDrain(state);
  expect(simulation.drain("a")).toEqual(["b"]);
  expect(simulation.events("preempts")).toMatchObject([{ node: "b", victims: [podOf(state, "batch")] }]);
  expect(simulation.fateOf(podOf(state, "batch"))).toBe("pending");
});

test("a victim that is pinned to its node and keeps coming back does not keep the simulation going", () => {
  const vital = deployment("vital", ["a"], { spec: { ...HIGH.spec, ...apart("pinned") } });
  const state = cluster(AB, priorityClass("high", 9), vital, deployment("pinned", ["b"], { spec: { nodeName: "b" } }));
  expect(new SimulatedDrain(state).drain("a")).toEqual(["pending"]);
});

test("a disk is detached when its pod has stopped, and only then does the replacement start", () => {
  const attached = { status: { volumesAttached: [{ name: "kubernetes.io/csi/disk.example.com^data" }] } };
  const attachment = object(["storage.k8s.io/v1", "VolumeAttachment"], "data", {
    spec: { nodeName: "a", attacher: "disk.example.com", source: { persistentVolumeName: "data" } },
  });
  const state = cluster(
    node("a", { patch: attached }),
    node("b"),
    volume("data"),
    attachment,
    deployment("web", ["a"], { claims: ["data"] }),
  );
  const simulation = new SimulatedDrain(state, { timing: { startMs: () => 1000, stopMs: () => 3000 } });
  simulation.drain("a");
  expect([simulation.state.all("VolumeAttachment"), simulation.state.get("Node", "a")?.attachedVolumes]).toEqual([
    [],
    [],
  ]);
  expect(simulation.events("ready")).toMatchObject([{ at: NOW + 4000 }]);
});

test.each([
  ["a pod that has just got its node starts", -1000, true],
  ["one that has been Pending there for an hour does not", -3600_000, false],
])("%s", (_fact, since, ready) => {
  const status = {
    containerStatuses: [],
    conditions: [{ type: "PodScheduled", status: "True", lastTransitionTime: timestamp(since) }],
  };
  const simulation = new SimulatedDrain(cluster(AB, pod("web", "a", { phase: "Pending", patch: { status } })));
  expect(podOf(simulation.settle().state, "web").ready).toBe(ready);
});

test("a crowd that is due at one moment is dealt with in slices, and nobody is left out", () => {
  const crowd = Array.from({ length: 105 }, (_, index) => deployment(`web-${index}`, ["a"], { cpu: "1m" }));
  const simulation = new SimulatedDrain(cluster(AB, crowd));
  simulation.cordon("a");
  for (const one of simulation.state.all("Pod")) simulation.evict(one);
  const gone = Array.from(simulation.advancing(NOW + 60_000), () => simulation.events("gone").length);
  expect(new Set(gone)).toEqual(new Set([0, 100, 105]));
  expect(simulation.events("ready")).toHaveLength(105);
});

test("timing comes from observed starts and from grace periods", () => {
  const state = cluster(
    AB,
    deployment("web", ["a"], { startMs: 42_000 }),
    pod("db", "a", { spec: { terminationGracePeriodSeconds: 600 } }),
  );
  const { startMs, stopMs } = estimatedTiming(state);
  expect([startMs(podOf(state, "web")), stopMs(podOf(state, "web")), stopMs(podOf(state, "db"))]).toEqual([
    42_000, 5000, 120_000,
  ]);
});
