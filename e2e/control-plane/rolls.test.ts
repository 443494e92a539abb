import { expect, onTestFinished, test } from "vitest";
import type { RunView } from "@/lib/api/runs";
import { actOnNode, cancelRun, resumeRun } from "@/lib/operations/steer";
import type { Reboot } from "@/sandbox/reboot";
import { daemonSet, deployment, node, pod } from "@/test/builders";
import { useFaultyCluster } from "../support/faulty-cluster";
import type { Operator } from "../support/operator";
import { startPrometheus } from "../support/prometheus";
import { temporaryFolder } from "../support/sluice";

const world = useFaultyCluster();

const POOL = { labels: { pool: "web" }, resources: { "example.com/gpu": "2" } };
const SHOP = [["a", "b", "c"].map((name) => node(name, POOL)), deployment("web", ["a", "b"]), daemonSet("ingress")];
const ROLL = { roll: true, order: "given", maintenanceEnds: "reboot" } as const;
const SHUTDOWN = { key: "node.cloudprovider.kubernetes.io/shutdown", effect: "NoSchedule" };

const phase =
  (name: string, wanted: string) =>
  ({ nodes }: RunView) =>
    nodes.some((each) => each.name === name && each.phase === wanted);
const waitsAt =
  (gate: string) =>
  ({ nodes }: RunView) =>
    nodes.some(({ gates }) => gates.some(({ name, passed }) => name === gate && !passed));
const isPaused = ({ state }: RunView) => state === "paused";

async function rollUntilMaintenance(options = {}, settings = {}, names = ["a", "b"]): Promise<[Operator, string]> {
  await world.load(SHOP);
  const operator = await world.operator(settings);
  const id = await operator.start(names, { ...ROLL, ...options });
  await operator.until(id, phase("a", "maintenance"));
  return [operator, id];
}

test.each<[string, Reboot, object, RegExp]>([
  ["never comes back", { staysDown: true }, {}, /went away, and did not come back/],
  [
    "has a bad kernel",
    { conditions: ["KernelDeadlock"], podsStayDown: true },
    {},
    /KernelDeadlock=True.*ingress is not Ready/,
  ],
  ["has lost its GPUs", { allocatable: { "example.com/gpu": "0" } }, {}, /0 of its 2 example.com\/gpu/],
  ["has its old kernel", {}, { expectKernelVersion: "6.9", nodeTimeoutSeconds: 900 }, /kernel 6.8.0-60, not 6.9/],
])("a node that %s stays cordoned, and the roll pauses", async (_, how, options, cause) => {
  const [operator, id] = await rollUntilMaintenance({ nodeTimeoutSeconds: 3, ...options });
  await world.sandbox.reboot("a", how);
  expect((await operator.until(id, isPaused)).message).toMatch(cause);
  expect([(await world.node("a")).cordoned, (await world.node("b")).cordoned]).toEqual([true, false]);
  await cancelRun(operator.scope, id, { keepCordoned: true });
  await operator.end(id);
  expect(await world.node("a")).toMatchObject({ cordoned: true });
});

test("a roll waits for taints and daemons, restores its marks, and survives a restart in each phase", async () => {
  const dataDir = temporaryFolder();
  const options = { soakSeconds: 2, leaveLoadBalancersSeconds: 0, expectKernelVersion: "6.9" };
  const [first, id] = await rollUntilMaintenance(options, { dataDir }, ["a"]);
  let operator = first;
  const restartAt = async (holds: (run: RunView) => unknown) => {
    await operator.until(id, holds);
    await operator.close();
    operator = await world.operator({ dataDir });
    await resumeRun(operator.scope, id);
  };
  const marks = async () => {
    const { metadata } = await world.sandbox.api.get("/api/v1/nodes/a");
    return Object.keys({ ...metadata.labels, ...metadata.annotations }).filter((key) =>
      /disrupt|scale-down|balancers/.test(key),
    );
  };
  expect(await marks()).toHaveLength(3);

  await world.sandbox.reboot("a", { staysDown: true });
  await operator.until(id, () => operator.events(id).some(({ type }) => type === "node-away"));
  await actOnNode(operator.scope, id, "a", "done");
  await restartAt(phase("a", "returning"));
  await world.sandbox.reboot("a", { taints: [SHUTDOWN], nodeInfo: { kernelVersion: "6.9.1" } });
  await restartAt(waitsAt("taints"));
  await world.sandbox.kubectl("taint", "node", "a", `${SHUTDOWN.key}-`);
  await operator.until(id, (run) => !waitsAt("taints")(run));
  expect([(await world.node("a")).cordoned, waitsAt("daemons")(await operator.until(id, Boolean))]).toEqual([
    true,
    true,
  ]);
  await world.sandbox.kubectl("delete", "pod", "-l", "app=ingress", "--field-selector", "spec.nodeName=a");
  await restartAt(phase("a", "soaking"));

  expect(await operator.end(id)).toMatchObject({
    state: "succeeded",
    nodes: [{ before: { kernelVersion: "6.8.0-60" }, after: { kernelVersion: "6.9.1" } }],
  });
  expect([await marks(), await world.node("a")]).toEqual([[], { cordoned: false, note: null }]);
});

test("each deleted node needs a successor of its own, and one that registers again is rolled", async () => {
  const [operator, id] = await rollUntilMaintenance({ nodeTimeoutSeconds: 900 });
  const { api } = world.sandbox;
  await api.delete("/api/v1/nodes/b");
  await api.create(node("b", POOL));
  await api.delete("/api/v1/nodes/a");
  expect((await operator.until(id, waitsAt("ready"))).message).toContain("no new node has joined pool web");
  await api.create(node("a2", POOL));
  await operator.until(id, phase("b", "maintenance"));
  await api.delete("/api/v1/nodes/b");
  await operator.until(id, ({ nodes }) => nodes[1].gates.some(({ name, passed }) => name === "ready" && !passed));
  await api.create(node("b2", POOL));
  expect((await operator.end(id)).nodes).toMatchObject([{ successor: "a2" }, { successor: "b2" }]);
});

test("a resume cannot accept a finding that needs an option", async () => {
  const [operator, id] = await rollUntilMaintenance({ maintenanceEnds: "manual" });
  await world.sandbox.api.create(pod("debug", "b"));
  await actOnNode(operator.scope, id, "a", "done");
  const accept = (await operator.until(id, isPaused)).unaccepted.map((finding) => finding.id);
  await expect(resumeRun(operator.scope, id, accept)).rejects.toThrow("--force");
  expect((await world.node("b")).cordoned).toBe(false);
});

test("a roll of the only control-plane node outlasts the API server's absence", async () => {
  await world.load(node("a", { labels: { "node-role.kubernetes.io/control-plane": "" } }), node("b"));
  const operator = await world.operator();
  const id = await operator.start(["a"], ROLL);
  await operator.until(id, phase("a", "maintenance"));
  await world.sandbox.restartApiServer();
  await world.sandbox.reboot("a");
  expect(await operator.end(id)).toMatchObject({ state: "succeeded", accepted: [{ code: "control-plane-down" }] });
});

test("no node begins while an alert fires, or while Prometheus cannot be asked", async () => {
  const prometheus = await startPrometheus();
  onTestFinished(prometheus.stop);
  await world.load(SHOP);
  const operator = await world.operator({ prometheus: { url: prometheus.url } });
  const id = await operator.start(["a", "b"], { ...ROLL, maintenanceEnds: "manual" });
  await operator.until(id, ({ message }) => message.includes("Prometheus reports CheckoutDown"));
  expect((await world.node("a")).cordoned).toBe(false);
  await prometheus.resolveAlert();
  await operator.until(id, phase("a", "maintenance"));

  await prometheus.stop();
  await actOnNode(operator.scope, id, "a", "done");
  await operator.until(id, ({ message }) => message.includes("Prometheus cannot be asked"));
  expect((await world.node("b")).cordoned).toBe(false);
  await actOnNode(operator.scope, id, "b", "waive", { gates: ["alarms"] });
  await operator.until(id, phase("b", "maintenance"));
});
