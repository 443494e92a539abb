import { expect, test } from "vitest";
import { cancelRun, pauseRun, resumeRun, takeWayOut, actOnNode } from "@/lib/operations/steer";
import { until } from "@/sandbox/until";
import { budget, deployment, namespace, node, nodes, object, pod, statefulSet, volume } from "@/test/builders";
import { failure } from "../support/fault-proxy";
import { EVICTION, useFaultyCluster } from "../support/faulty-cluster";

const world = useFaultyCluster();

const FROZEN = [deployment("db", ["a", "b"]), budget("db", { maxUnavailable: 0 })];
const thaw = () => world.sandbox.kubectl("delete", "poddisruptionbudget", "db");
const isStuck = ({ pods }) => pods.some(({ wait }) => wait?.stuck);

async function startBlocked(names = ["a"], request = {}) {
  const operator = await world.operator();
  const id = await operator.start(names, {}, request);
  return { operator, id, run: await operator.until(id, isStuck) };
}

test("someone's uncordon pauses the run, and only a resume cordons again", async () => {
  await world.load(nodes("a", "b"), FROZEN);
  const { operator, id } = await startBlocked();
  await world.sandbox.kubectl("uncordon", "a");
  expect((await operator.until(id, ({ state }) => state === "paused")).message).toContain("Someone else uncordoned a");
  await thaw();
  expect([(await world.node("a")).cordoned, world.observer.removed]).toEqual([false, []]);
  await resumeRun(operator.scope, id, []);
  expect((await operator.end(id)).state).toBe("succeeded");
  await world.expectDrained("a", operator.events(id));
});

test("cancel uncordons the nodes that the run cordoned, and no others", async () => {
  await world.load(nodes("a", "b"), node("c", { unschedulable: true }), FROZEN);
  const { operator, id } = await startBlocked(["a", "c"]);
  await cancelRun(operator.scope, id);
  expect(await operator.end(id)).toMatchObject({
    state: "cancelled",
    message: expect.stringContaining("Still cordoned: c."),
  });
  expect([await world.node("a"), await world.node("c")]).toEqual([
    { cordoned: false, note: null },
    { cordoned: true, note: null },
  ]);
});

test("a node that is deleted is done", async () => {
  await world.load(nodes("a", "b"), FROZEN);
  const { operator, id } = await startBlocked();
  await world.sandbox.api.delete("/api/v1/nodes/a");
  await operator.until(id, ({ nodes: [first] }) => first.phase === "done");
  // As the pod garbage collector does, a minute later.
  await world.sandbox.kubectl("delete", "pods", "--field-selector=spec.nodeName=a", "--force");
  expect(await operator.end(id)).toMatchObject({ state: "succeeded", nodes: [{ message: "The node was deleted." }] });
});

test("a pod that lands on the node is not evicted, and the node is not called empty", async () => {
  await world.load(nodes("a", "b"), FROZEN);
  const { operator, id } = await startBlocked();
  await world.sandbox.api.create(pod("late", "a"));
  await thaw();
  const run = await operator.end(id);
  expect(run).toMatchObject({
    state: "degraded",
    emptyAt: undefined,
    message: expect.stringContaining("it kept default/late"),
  });
  expect(world.observer.removed.map(({ app }) => app)).toEqual(["db"]);
});

test("an empty node is confirmed with the API server, so a stalled watch cannot hide a pod", async () => {
  await world.load(nodes("a", "b"));
  const operator = await world.operator();
  await operator.scope.sluice.cluster();
  await until("the pod watch", () => world.proxy.matching(/^WATCH \/api\/v1\/pods/).some(({ status }) => status));
  world.proxy.stallWatches(/\/pods/);
  await world.sandbox.api.create(pod("hidden", "a"));
  expect(await operator.end(await operator.start(["a"]))).toMatchObject({ state: "degraded" });
});

test("a second instance sees who claims a node and why, and may take it over", async () => {
  await world.load(nodes("a", "b"), FROZEN);
  const first = await startBlocked(["a"], { reason: "kernel update" });
  const second = await world.operator();
  await expect(second.start(["a"])).rejects.toMatchObject({
    code: "claimed",
    message: expect.stringContaining("kernel update"),
  });
  const id = await second.start(["a"], {}, { takeOver: true });
  expect(await first.operator.end(first.id)).toMatchObject({
    state: "failed",
    message: expect.stringContaining(`Run ${id}`),
  });
  expect((await world.node("a")).note.run).toBe(id);
  await thaw();
  expect((await second.end(id)).state).toBe("succeeded");
  const reasons = async () => String((await world.sandbox.kubectl("get", "events", "-o=jsonpath={..reason}")).stdout);
  await until("the node's events", async () => /DrainEnded/.test(await reasons()));
  expect(await reasons()).toContain("DrainStarted");
});

test("many blocked pods do not keep a free one waiting", async () => {
  const many = Array.from({ length: 40 }, () => "a");
  await world.load(
    nodes("a", "b"),
    deployment("db", many, { cpu: "10m" }),
    budget("db", { maxUnavailable: 0 }),
    deployment("web", ["a", "b"]),
  );
  world.proxy.on(({ line }) => EVICTION.test(line) && line.includes("/db-"), { before: () => new Promise(() => {}) });
  const operator = await world.operator();
  const id = await operator.start(["a"], { pace: "fast" });
  await operator.until(id, ({ progress }) => progress.replaced === 1);
  expect(operator.events(id).find(({ text }) => text.startsWith("Asking to evict"))?.text).toContain("/web-");
});

test("a terminating namespace's pods are left to its controller", async () => {
  await world.load(nodes("a", "b"), namespace("old"), deployment("web", ["a", "b"], { namespace: "old" }));
  const operator = await world.operator();
  world.proxy.on(EVICTION, { before: () => world.sandbox.api.delete("/api/v1/namespaces/old"), times: 1 });
  expect(await operator.end(await operator.start(["a"]))).toMatchObject({ state: "succeeded", progress: { gone: 1 } });
});

test("the ways out: deleting past a budget, and force-deleting from a dead node", async () => {
  await world.load(node("a", { dead: true }), node("b"), FROZEN);
  const { operator, id, run } = await startBlocked();
  const { uid } = run.pods[0];
  await expect(takeWayOut(operator.scope, id, uid, "force-delete")).rejects.toThrow("choose skip or delete");
  await takeWayOut(operator.scope, id, uid, "delete");
  await operator.until(id, ({ pods }) => pods[0].wait?.waysOut.includes("force-delete"));
  await takeWayOut(operator.scope, id, uid, "force-delete");
  expect((await operator.end(id)).state).toBe("succeeded");
  expect(operator.events(id).flatMap((event) => (event.type === "way-out" ? event.wayOut : []))).toEqual([
    "delete",
    "force-delete",
  ]);
});

test("a crash-looping replacement stops the careful pace from taking more", async () => {
  await world.load(
    nodes("a", "b"),
    statefulSet("db", ["a", "a", "b"], {
      parallel: true,
      patch: { spec: { updateStrategy: { type: "OnDelete", rollingUpdate: null } } },
    }),
  );
  const broken = { spec: { template: { metadata: { annotations: { "scenario/crash-loop": "true" } } } } };
  await world.sandbox.api.patch("/apis/apps/v1/namespaces/default/statefulsets/db", broken);
  const operator = await world.operator();
  const run = await operator.end(await operator.start(["a"], { recoveryTimeoutSeconds: 3 }));
  expect(run).toMatchObject({ state: "failed", message: expect.stringContaining("CrashLoopBackOff") });
  expect(world.observer.removed.map(({ name }) => name)).toEqual(["db-0"]);
});

test("a run is not over until the pod's volume has detached", async () => {
  await world.load(nodes("a", "b"), volume("disk"), statefulSet("db", ["a"], { claims: ["disk"] }));
  const spec = { attacher: "disk.example.com", nodeName: "a", source: { persistentVolumeName: "disk" } };
  const attachment = object(["storage.k8s.io/v1", "VolumeAttachment"], "disk-on-a", { spec });
  await world.sandbox.api.create(attachment);
  const operator = await world.operator();
  const id = await operator.start(["a"]);
  const waiting = await operator.until(id, ({ progress }) => progress.replaced === 1);
  expect(waiting).toMatchObject({ state: "running", pods: [{ wait: { message: "Waiting for disk to detach." } }] });
  await world.sandbox.api.delete(attachment);
  expect((await operator.end(id)).state).toBe("succeeded");
});

test("a surge keeps an only replica serving, and cancelling one restores the Deployment", async () => {
  await world.load(nodes("a", "b", "c"), deployment("api", ["a"]), deployment("slow", ["c"]));
  const operator = await world.operator();
  expect((await operator.end(await operator.start(["a"], { surge: true }))).state).toBe("succeeded");

  world.sandbox.setTiming({ startMs: 600_000 });
  const id = await operator.start(["c"], { surge: true });
  await operator.until(id, ({ pods }) => pods.find(({ name }) => name.startsWith("slow"))?.replacement?.node);
  await cancelRun(operator.scope, id);
  await operator.end(id);
  const annotations = await world.sandbox.kubectl(
    "get",
    "deployment/slow",
    "-o=jsonpath={.spec.template.metadata.annotations}",
  );
  expect(annotations.stdout).not.toContain("restartedAt");
  expect(world.observer.appsAtZero).toEqual([]);
});

test("a surge is not made where admission refuses the eviction", async () => {
  await world.load(nodes("a", "b"), deployment("api", ["a"]));
  world.proxy.on(/eviction/, { answer: failure(403, 'admission webhook "freeze.example.com" denied the request') });
  const operator = await world.operator();
  expect((await operator.end(await operator.start(["a"], { surge: true, timeoutSeconds: 1 }))).state).toBe("failed");
  expect(world.proxy.matching(/^PATCH .*deployments/)).toEqual([]);
});

test("a roll reboots each node in turn, pauses on a new risk, and lets a queued run go after it", async () => {
  await world.load(nodes("a", "b", "c", "d"), deployment("web", ["a", "b"]));
  const operator = await world.operator();
  const id = await operator.start(["a", "b"], { roll: true, order: "given", maintenanceEnds: "reboot" });
  await operator.until(id, ({ nodes: [a] }) => a.phase === "maintenance");
  await world.sandbox.load(deployment("newcomer", ["b"]));
  await world.sandbox.reboot("a");
  const paused = await operator.until(id, ({ state }) => state === "paused");
  expect(paused).toMatchObject({
    nodes: [{ phase: "done" }, { phase: "waiting" }],
    unaccepted: [{ workloads: [{ name: "newcomer" }] }],
  });
  expect([(await world.node("a")).cordoned, (await world.node("b")).cordoned]).toEqual([false, false]);

  await expect(resumeRun(operator.scope, id, [])).rejects.toMatchObject({ code: "unaccepted" });
  await resumeRun(operator.scope, id, [paused.unaccepted[0].id]);
  await operator.until(id, ({ nodes: [, b] }) => b.phase === "maintenance");
  const queued = await operator.start(["a"]);
  await operator.until(queued, ({ message }) => message === `Queued behind run ${id}.`);
  await actOnNode(operator.scope, id, "b", "done");
  expect((await operator.end(id)).state).toBe("succeeded");
  await operator.until(queued, ({ state }) => state !== "queued");
});

test("a pause takes no more pods", async () => {
  await world.load(nodes("a", "b"), deployment("pair", ["a", "a"], { startMs: 3000 }));
  const operator = await world.operator();
  const id = await operator.start(["a"]);
  await operator.until(id, ({ pods }) => pods.some(({ evictedAt }) => evictedAt));
  await pauseRun(operator.scope, id);
  const { progress } = await operator.until(id, (run) => run.progress.replaced === 1);
  expect([progress.gone, world.proxy.matching(EVICTION).length]).toEqual([1, 1]);
  await resumeRun(operator.scope, id, []);
  await operator.end(id);
  await world.expectDrained("a", operator.events(id));
});

test("a toleration that was added to a running pod does not help its replacement", async () => {
  const reserved = { key: "reserved", effect: "NoSchedule" } as const;
  await world.load(node("a"), node("b", { taints: [reserved] }), statefulSet("db", ["a"]));
  const path = "/api/v1/namespaces/default/pods/db-0";
  const { metadata, spec } = await world.sandbox.api.get(path);
  expect(metadata.generation).toBe(1);
  await world.sandbox.api.patch(path, {
    spec: { tolerations: [...spec.tolerations, { ...reserved, operator: "Exists" }] },
  });
  const operator = await world.operator();
  const { pods } = await operator.end(await operator.start(["a"]));
  expect(pods).toMatchObject([{ predicted: { outcome: "pending" }, actual: { outcome: "pending" } }]);
});
