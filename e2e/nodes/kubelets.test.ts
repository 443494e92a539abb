/** The same scenarios on real nodes and on the stand-in, which have to show the same states in the same order. */
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { stateOf } from "@/lib/kube/objects/convert";
import { conditionOf, merged, type Manifest } from "@/lib/sample/manifest";
import type { Api } from "@/sandbox/api";
import { NODES, PODS } from "@/sandbox/paths";
import { containersOf, isTerminating } from "@/sandbox/pods";
import { application, type Behaviour } from "@/sandbox/real/application";
import { startRealCluster } from "@/sandbox/real/cluster";
import { startSandbox } from "@/sandbox/sandbox";
import { until } from "@/sandbox/until";
import { nodes, pod, type PodOptions } from "@/test/builders";
import { SimulatedDrain } from "@/test/simulated-drain";

const SETTINGS = { leaseMs: 2000, nodeGraceSeconds: 25 };

interface Cluster {
  api: Api;
  powerOff(node: string): Promise<unknown>;
  powerOn(node: string): Promise<unknown>;
  stopKubelet(node: string): Promise<unknown>;
  startKubelet(node: string): Promise<unknown>;
  /** Its mirror is called NAME-NODE. */
  addStaticPod(node: string, manifest: Manifest): Promise<unknown>;
  stop(): Promise<unknown>;
}

async function realNodes(): Promise<Cluster> {
  const { api, node, stop } = await startRealCluster(SETTINGS);
  return {
    api,
    stop,
    powerOff: (name) => node(name).powerOff(),
    powerOn: (name) => node(name).powerOn(),
    stopKubelet: (name) => node(name).stopKubelet(),
    startKubelet: (name) => node(name).startKubelet(),
    addStaticPod: (name, manifest) => node(name).addStaticPod(manifest),
  };
}

async function standIns(): Promise<Cluster> {
  const sandbox = await startSandbox(SETTINGS);
  await sandbox.load(nodes("a", "b", "c"));
  const addStaticPod = (nodeName: string, manifest: Manifest) => {
    const metadata = {
      name: `${manifest.metadata.name}-${nodeName}`,
      annotations: { "kubernetes.io/config.mirror": "1" },
    };
    return sandbox.api.create(merged(manifest, { metadata, spec: { nodeName } }));
  };
  return { ...sandbox, addStaticPod };
}

function stateOfPod(seen: Manifest): string {
  const [container] = containersOf(seen);
  const [state, { reason = "", exitCode = "" } = {}] = Object.entries(container?.state ?? {})[0] ?? [];
  const words = [
    isTerminating(seen) && "deleted",
    seen.status?.phase,
    seen.status?.reason,
    conditionOf(seen, "Ready")?.status === "True" && "Ready",
    state && state !== "running" && `${reason} ${exitCode}`.trim(),
    container?.restartCount && `restart ${container.restartCount}`,
  ];
  return words.filter(Boolean).join(" ");
}

/** Real kubelets and probes race, so the states in brackets come or not. No other may be missing, and none added. */
const asPattern = (states: string[]) =>
  new RegExp(`^${states.map((state) => (state.startsWith("(") ? `(${state}; )?` : `${state}; `)).join("")}$`);

const CREATED = ["Pending", "(Pending ContainerCreating)"];
const STARTED = [...CREATED, "(Running)", "Running Ready"];
const STOPPING = [...STARTED, "deleted Running Ready", "(deleted Running)"];
const LOST = "Running Unknown 255";
const RESTARTED = [`(${LOST})`, "(Running restart 1)", "Running Ready restart 1"];

describe.concurrent.each([
  ["a real kubelet", realNodes],
  ["the stand-in", standIns],
])("%s", (_, start) => {
  let cluster: Cluster;
  const history = new Map<string, { state: string; at: number }[]>();
  const statesOf = (name: string) => history.get(name)?.map(({ state }) => state) ?? [];
  const note = (name: string, state: string) => {
    if (statesOf(name).at(-1) !== state) history.set(name, [...(history.get(name) ?? []), { state, at: Date.now() }]);
  };
  beforeAll(async () => {
    cluster = await start();
    await cluster.api.watch(PODS, (seen, change) =>
      note(seen.metadata.name, change === "DELETED" ? "gone" : stateOfPod(seen)),
    );
    await cluster.api.watch(NODES, (seen) => note(seen.metadata.name, `${conditionOf(seen, "Ready")?.status}`));
  });
  afterAll(() => cluster?.stop());

  const reaches = (name: string, state: string) =>
    until(
      () => `${name} to be ${state}, after ${statesOf(name).join("; ")}`,
      () => statesOf(name).at(-1) === state,
    );
  async function shows(name: string, states: string[]) {
    await reaches(name, states.at(-1)!);
    expect(`${statesOf(name).join("; ")}; `).toMatch(asPattern(states));
  }
  const create = (name: string, node: string, behaviour?: Behaviour, options?: PodOptions) =>
    cluster.api.create(pod(name, node, application(behaviour, options)));
  async function running(...args: Parameters<typeof create>) {
    const created = await create(...args);
    await reaches(args[0], "Running Ready");
    return created;
  }

  /** What the simulation makes of the pod as it is now: how it ends, and when. */
  async function simulated({ metadata: { name } }: Manifest, act: "delete" | "wait") {
    const objects = (await Promise.all([cluster.api.list(NODES), cluster.api.list(PODS)])).flat();
    const now = Date.now();
    const simulation = new SimulatedDrain(stateOf(objects), { now });
    const find = () => simulation.state.get("Pod", `default/${name}`);
    if (act === "delete") simulation.evict(find()!);
    simulation.settle();
    const gone = simulation.events("gone").find((event) => event.pod.name === name);
    return { end: find()?.phase ?? "gone", seconds: gone && (gone.at - now) / 1000 };
  }

  test("passes a probe only once the application listens", async () => {
    await create("slow-start", "a", { startSeconds: 8 });
    await shows("slow-start", [...CREATED, "Running", "Running Ready"]);
  });

  test("keeps a pod whose probe fails Running and unready", async () => {
    const sick = await create("sick", "a", { probe: "fails" });
    await reaches("sick", "Running");
    expect(await simulated(sick, "wait")).toMatchObject({ end: "Running" });
    await cluster.api.delete(sick);
    await shows("sick", [...CREATED, "Running", "deleted Running", "deleted Failed Error 143", "gone"]);
  });

  test.for<[string, Behaviour, string, number]>([
    ["ends-by-sigterm", {}, "Failed Error 143", 0],
    ["exits-cleanly", { exitCode: 0, stopSeconds: 2 }, "Succeeded Completed 0", 2],
    ["outlasts-its-grace", { stopSeconds: 600, graceSeconds: 4 }, "Failed Error 137", 4],
    ["has-a-pre-stop", { preStopSeconds: 8 }, "Failed Error 143", 8],
    ["spends-its-grace-on-pre-stop", { preStopSeconds: 3, graceSeconds: 3, stopSeconds: 600 }, "Failed Error 137", 5],
  ])("gives a pod that %s its last phase, and then removes it", async ([name, behaviour, end, leastSeconds]) => {
    const created = await running(name, "a", behaviour);
    const forecast = await simulated(created, "delete");
    const deletedAt = Date.now();
    await cluster.api.delete(created);
    await shows(name, [...STOPPING, `deleted ${end}`, "gone"]);
    expect(history.get(name)!.at(-1)!.at - deletedAt).toBeGreaterThanOrEqual(leastSeconds * 1000 - 50);
    // A kill comes up to 2 s after the grace period, which the simulation leaves out.
    expect(forecast.seconds).toBeGreaterThanOrEqual(Math.min(leastSeconds, behaviour.graceSeconds ?? Infinity));
  });

  test("ends a pod that a finalizer holds", async () => {
    const held = await running("held", "a", {}, { patch: { metadata: { finalizers: ["example.com/hold"] } } });
    expect(await simulated(held, "delete")).toMatchObject({ end: "Failed" });
    await cluster.api.delete(held);
    await shows("held", [...STOPPING, "deleted Failed Error 143"]);
  });

  test.for<[string, PodOptions, string]>([
    ["too-large", { cpu: 1000 }, "OutOfcpu"],
    ["meant-for-elsewhere", { spec: { nodeSelector: { pool: "other" } } }, "NodeAffinity"],
  ])("rejects a pod that is %s", async ([name, options, reason]) => {
    await create(name, "a", {}, options);
    await shows(name, ["Pending", `Failed ${reason}`]);
  });

  test("mirrors a static pod again, whose container runs on", async () => {
    await cluster.addStaticPod("a", pod("static", "", application()));
    await reaches("static-a", "Running Ready");
    const path = "/api/v1/namespaces/default/pods/static-a";
    const before = await cluster.api.get(path);
    history.delete("static-a");
    await cluster.api.delete(before);
    await shows("static-a", ["deleted Running Ready", "gone", "Pending", "Running Ready"]);
    expect(containersOf(await cluster.api.get(path))[0].containerID).toBe(containersOf(before)[0].containerID);
  });

  test("reports a quick reboot by its boot ID and by restarts, and is Ready throughout", async () => {
    const node = async () => {
      const seen = await cluster.api.get(`${NODES}/b`);
      return { boot: seen.status?.nodeInfo.bootID, readySince: conditionOf(seen, "Ready")?.lastTransitionTime };
    };
    await cluster.addStaticPod("b", pod("static", "", application()));
    await Promise.all([
      running("restarts", "b"),
      running("never-restarts", "b", {}, { spec: { restartPolicy: "Never" } }),
    ]);
    await reaches("static-b", "Running Ready");
    const before = await node();
    history.delete("static-b");
    await cluster.powerOff("b");
    await cluster.powerOn("b");
    await shows("restarts", [...STARTED, ...RESTARTED]);
    await shows("static-b", RESTARTED);
    await shows("never-restarts", [...STARTED, `(${LOST})`, "Failed Unknown 255"]);
    expect(await node()).toEqual({ boot: expect.not.stringMatching(before.boot), readySince: before.readySince });
  });

  test("does nothing while it is dead, and catches up when it is back", async () => {
    const [stays, leaves] = await Promise.all([running("stays", "c"), running("leaves", "c")]);
    history.delete("c");
    await cluster.stopKubelet("c");
    await cluster.api.delete(leaves);
    const arrives = await create("arrives", "c");
    await reaches("c", "Unknown");
    await shows("stays", [...STARTED, "Running"]);
    await shows("leaves", [...STARTED, "deleted Running Ready", "deleted Running"]);
    await shows("arrives", ["Pending"]);
    expect(containersOf(await cluster.api.get(stays))).toMatchObject([{ ready: true }]);
    const forecasts = await Promise.all([simulated(leaves, "wait"), simulated(arrives, "wait")]);
    expect(forecasts).toMatchObject([{ end: "Running" }, { end: "Pending" }]);

    for (const name of ["stays", "leaves"]) history.delete(name);
    await cluster.startKubelet("c");
    await shows("arrives", ["Pending", "Pending ContainerCreating", "(Running)", "Running Ready"]);
    await reaches("leaves", "gone");
    await reaches("stays", "Running Ready");
    expect(statesOf("leaves").at(-2)).toBe("deleted Failed Error 143");
    expect(statesOf("stays").filter((state) => !/^Running( Ready)?$/.test(state))).toEqual([]);
  });
});
