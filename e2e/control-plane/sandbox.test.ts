import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { failure, FaultProxy } from "@/e2e/support/fault-proxy";
import { Observer } from "@/e2e/support/observer";
import { conditionOf, type Manifest } from "@/lib/sample/manifest";
import { SAMPLE, sampleObjects } from "@/lib/sample/sample";
import { Api } from "@/sandbox/api";
import { AUTOSCALER_STATUS } from "@/sandbox/autoscaler";
import { catchUp } from "@/sandbox/catch-up";
import { NODES, PODS } from "@/sandbox/paths";
import { appOf, awaitsVolume, containersOf, isServing } from "@/sandbox/pods";
import { application } from "@/sandbox/real/application";
import { startSandbox, type Sandbox } from "@/sandbox/sandbox";
import { until } from "@/sandbox/until";
import { deployment, evictionPolicy, node, nodes, NOW, pod, volume } from "@/test/builders";

let sandbox: Sandbox;
beforeAll(async () => void (sandbox = await startSandbox()));
beforeEach(() => sandbox.reset());
afterAll(() => sandbox?.stop());

const layout = (pods: Manifest[]) =>
  pods
    .map(
      (pod) => `${appOf(pod)} on ${pod.spec?.nodeName}: ${pod.status?.phase} ${isServing(pod)} ${pod.spec?.priority}`,
    )
    .sort();

test("the sample runs in the sandbox just as it is materialized", async () => {
  await sandbox.load(SAMPLE);
  expect(layout(await sandbox.api.list(PODS))).toEqual(layout(sampleObjects(NOW).filter(({ kind }) => kind === "Pod")));
});

test("a dead node does not affect a namesake after a reset", async () => {
  await sandbox.load(node("a", { dead: true }), node("b"), deployment("web", ["a"]));
  expect(layout(await sandbox.api.list(PODS))).toEqual(["web on a: Running false 0"]);
  await sandbox.reset();
  await sandbox.load(nodes("a", "b"), deployment("web", ["a"]));
  expect(layout(await sandbox.api.list(PODS))).toEqual(["web on a: Running true 0"]);
});

test("a policy is in force once it is loaded, and no longer after a reset", async () => {
  const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name: "absent" } };
  const evict = () => sandbox.api.create(eviction, "/api/v1/namespaces/default/pods/absent/eviction");
  await sandbox.load(evictionPolicy("freeze", "frozen"));
  await expect(evict()).rejects.toThrow("frozen");
  await sandbox.reset();
  await expect(evict()).rejects.toMatchObject({ status: 404 });
});

test("a rebooted node is Ready again with a new boot ID", async () => {
  await sandbox.load(node("a"));
  const seen = new Set<string>();
  const watch = await sandbox.api.watch(NODES, (each) =>
    seen.add(
      `${conditionOf(each, "Ready")?.status} ${each.status?.nodeInfo.bootID === "a-first-boot" ? "old" : "new"}`,
    ),
  );
  await sandbox.reboot("a");
  await until("the new boot", () => seen.has("True new"));
  watch.stop();
  expect([...seen]).toEqual(["True old", "False old", "True new"]);
});

test("a power cut shows only in the Lease, and a pod's status is old until the new kubelet reports it", async () => {
  await sandbox.load(nodes("a", "b"), deployment("web", ["a"]));
  const { api } = sandbox;
  const renewal = async (name: string) =>
    (await api.get(`/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/${name}`)).spec?.renewTime;
  const renews = async (name: string) => {
    const last = await renewal(name);
    await until(`${name}'s Lease`, async () => (await renewal(name)) !== last);
  };
  const [before] = await api.list(PODS);
  await sandbox.powerOff("a");
  await renews("b");
  const last = await renewal("a");
  await renews("b");
  await renews("b");
  expect([await renewal("a"), conditionOf(await api.get(`${NODES}/a`), "Ready")?.status]).toEqual([last, "True"]);

  const { restartPods } = await sandbox.powerOn("a", { podsStayDown: true });
  await renews("a");
  expect(await api.get(before)).toEqual(before);
  restartPods();
  await expect
    .poll(async () => containersOf(await api.get(before)), { timeout: 30_000 })
    .toMatchObject([{ ready: true, restartCount: 1, lastState: { terminated: { exitCode: 255 } } }]);
});

test("a pod with a probe turns unready once in a reboot", async () => {
  const names = Array.from({ length: 30 }, (_, index) => `web-${index}`);
  await sandbox.load(
    nodes("a"),
    names.map((name) => pod(name, "a", application())),
  );
  const seen = new Map<string, Manifest>();
  let drops = 0;
  const watch = await sandbox.api.watch(PODS, (now) => {
    const before = seen.get(now.metadata.name);
    if (before && isServing(before) && !isServing(now)) drops++;
    seen.set(now.metadata.name, now);
  });
  onTestFinished(() => watch.stop());
  await sandbox.powerOff("a");
  await sandbox.powerOn("a");
  await until("the pods to serve again", () => drops >= names.length && [...seen.values()].every(isServing));
  await catchUp(sandbox.api);
  expect(drops).toBe(names.length);
});

const eventsOf = async (reason: string) =>
  (await sandbox.api.list(`/api/v1/events?fieldSelector=reason=${reason}`)).map(({ message }) => message);

test("a single-node disk is on one node at a time", async () => {
  await sandbox.load(nodes("a", "b"), volume("disk"), deployment("web", ["a", "a"], { claims: ["disk"] }));
  const [first, second] = (await sandbox.api.list(PODS)) as [Manifest, Manifest];
  await sandbox.api.patch(`${NODES}/a`, { spec: { unschedulable: true } });
  await sandbox.api.delete(first);
  await until("the wait for the disk", async () => (await sandbox.api.list(PODS)).some(awaitsVolume));
  const event = await until("the event", async () => (await eventsOf("FailedAttachVolume"))[0]);
  expect(event).toMatch(new RegExp(`^Multi-Attach error for volume "disk" .*${second.metadata.name}`));
  await sandbox.api.delete(second);
  await expect
    .poll(async () => layout(await sandbox.api.list(PODS)), { timeout: 30_000 })
    .toEqual(["web on b: Running true 0", "web on b: Running true 0"]);
});

test("the autoscaler grows a pool to its maximum, and deletes empty nodes that are not shielded", async () => {
  const labels = { pool: "web" };
  const annotations = { "cluster-autoscaler.kubernetes.io/scale-down-disabled": "true" };
  await sandbox.load(node("a", { labels, annotations }), deployment("web", ["a", "", ""], { cpu: 3 }));
  await sandbox.autoscale({ pool: "web", max: 2, joinMs: 0, unneededMs: 1000 });
  await until("the refusal", async () => (await eventsOf("NotTriggerScaleUp")).length > 0);
  expect(await eventsOf("TriggeredScaleUp")).toContain("pod triggered scale-up: [{web 1->2 (max: 2)}]");
  expect((await sandbox.api.get(AUTOSCALER_STATUS)).data).toEqual({ status: expect.stringContaining("maxSize: 2") });
  await sandbox.api.patch("/apis/apps/v1/namespaces/default/deployments/web", { spec: { replicas: 0 } });
  await until("the scale-down", async () => (await sandbox.api.list(NODES)).length < 2);
  expect((await sandbox.api.list(NODES)).map(({ metadata }) => metadata.name)).toEqual(["a"]);
});

test("the observer sees an outage, who removed a pod, and where its replacement went", async () => {
  await sandbox.load(nodes("a", "b"), deployment("api", ["a"]), deployment("web", ["a", "b"]));
  const observer = await Observer.start(sandbox);
  await sandbox.kubectl("drain", "a");
  await until("the replacements", () => observer.replacements.filter(({ object }) => isServing(object)).length === 2);
  observer.stop();
  expect(observer.appsAtZero).toEqual(["api"]);
  expect([observer.lowestReady("web"), observer.outageSeconds("web")]).toEqual([1, 0]);
  expect(observer.outageSeconds("api")).toBeGreaterThan(0);
  expect(observer.removed.map(({ removal }) => removal?.by)).toEqual(["eviction", "eviction"]);
  expect(observer.replacements.map(({ node }) => node)).toEqual(["b", "b"]);
});

describe("the fault proxy", () => {
  let proxy: FaultProxy;
  let api: Api;
  beforeEach(async () => {
    proxy = await FaultProxy.start(sandbox);
    api = new Api({ ...sandbox, url: proxy.url });
    return () => (api.close(), proxy.stop());
  });

  test("answers in the server's place as often as it is told to", async () => {
    proxy.on(/^POST/, { answer: failure(503, "restarting"), times: 1 });
    await expect(api.create(node("a"))).rejects.toThrow("restarting");
    await api.create(node("a"));
    expect(proxy.requests.map(({ status }) => status)).toEqual([503, 201]);
  });

  test.each([
    ["request", 0],
    ["reply", 1],
  ] as const)("loses a %s", async (lose, created) => {
    proxy.on(/^POST/, { lose });
    await expect(api.create(node("a"))).rejects.toThrow("socket hang up");
    expect(await sandbox.api.list(NODES)).toHaveLength(created);
  });

  test.each(["dropWatches", "expireWatches"] as const)("stalls a watch until %s", async (end) => {
    const watch = await api.watch(NODES);
    await until("the watch", () => proxy.matching(/^WATCH/)[0]?.status);
    proxy.stallWatches();
    await sandbox.load(node("a"));
    expect(watch.items).toHaveLength(0);
    proxy[end]();
    await until("the relist", () => watch.items.length === 1);
    expect(proxy.matching(/^GET/)).toHaveLength(2);
  });
});
