import { describe, expect, test } from "vitest";
import type { OptionsInput } from "@/lib/api/options";
import type { NodeAction } from "@/lib/api/runs";
import { podsOn, podWith } from "@/lib/cluster/pods";
import { cluster, daemonSet, deployment, job, node, nodes, NOW, service } from "@/test/builders";
import { codes, preview } from "@/test/previews";
import { TestRun } from "@/test/test-run";
import { actOn } from "../nodes/actions";
import { waitOf } from "../phases/table";

const POOL = { labels: { pool: "web" }, resources: { "example.com/gpu": "2" } };
const PARTS = [["a", "b", "c"].map((name) => node(name, POOL)), deployment("web", ["a", "b"]), daemonSet("agent")];
const CONTROL_PLANE = ["a", "b", "c"].map((name) =>
  node(name, { labels: { "node-role.kubernetes.io/control-plane": "" } }),
);
const SHIELD = "karpenter.sh/do-not-disrupt";
const LABEL = "node.kubernetes.io/exclude-from-external-load-balancers";

/** With node a in maintenance. */
const rolling = (options: OptionsInput = {}, parts = PARTS, names = ["a", "b"]) =>
  new TestRun(cluster(parts), names, { roll: true, order: "given", ...options }).go(60);

const phases = ({ run }: TestRun) => [...run.nodes.values()].map(({ phase }) => phase);
const live = (roll: TestRun, name = "a") => roll.truth.get("Node", name)!;
const act = (roll: TestRun, action: NodeAction, name = "a") =>
  roll.record(...actOn(roll.run.nodes.get(name)!, action, "operator"));
const resume = (roll: TestRun) => roll.record({ type: "resumed", by: "operator" });
const change = (roll: TestRun, fields: object, name = "a") => {
  roll.truth.put({ ...live(roll, name), resourceVersion: `${live(roll, name).resourceVersion}+`, ...fields });
  return roll.go(1);
};
const setDaemon = (roll: TestRun, ready: boolean, name = "a") => {
  const pod = podsOn(roll.truth, name).find(({ labels }) => labels.app === "agent")!;
  roll.truth.put(podWith(pod, { ready, readyAt: ready ? roll.cluster.now : undefined }));
  return roll.go(1);
};
const condition = (type: string, status: string) => ({ conditions: [{ type, status }] });

function remove(roll: TestRun, name = "a") {
  const [old, pods] = [live(roll, name), podsOn(roll.truth, name)];
  roll.truth.remove("Node", name);
  const join = (as: string, fields = {}) => {
    roll.truth.put({
      ...old,
      key: as,
      name: as,
      uid: `new-${as}`,
      unschedulable: false,
      taints: [],
      annotations: {},
      createdAt: roll.cluster.now,
      ...fields,
    });
    for (const pod of pods)
      roll.truth.put(podWith(pod, { key: `${pod.key}-${as}`, uid: `${pod.uid}-${as}`, node: as }));
    return roll.go(1);
  };
  roll.go(1);
  return join;
}

describe("a node that comes back", () => {
  test.each<[string, (roll: TestRun) => unknown, string]>([
    ["not Ready", (roll) => change(roll, { ready: "Unknown" }), "a is not Ready"],
    ["with a bad kernel", (roll) => change(roll, condition("KernelDeadlock", "True")), "KernelDeadlock=True"],
    ["with a new condition of unknown meaning", (roll) => change(roll, condition("Wobbly", "True")), "Wobbly=True"],
    ["without its vote", (roll) => change(roll, condition("EtcdIsVoter", "False")), "EtcdIsVoter=False"],
    [
      "tainted",
      (roll) => change(roll, { taints: [{ key: "shutdown", value: "", effect: "NoExecute" }] }),
      "shutdown:NoExecute",
    ],
    ["without its daemon", (roll) => setDaemon(roll, false), "default/agent is not Ready"],
    [
      "short of a GPU",
      (roll) => change(roll, { allocatable: { ...live(roll).allocatable, "example.com/gpu": 1 } }),
      "1 of its 2 example.com/gpu",
    ],
  ])("%s stays cordoned, and the roll pauses at the deadline", (_, harm, cause) => {
    const roll = rolling();
    harm(roll);
    act(roll, "done").go(890);
    expect([roll.run.state, waitOf(roll.run, roll.run.nodes.get("a")!)]).toEqual([
      "running",
      expect.stringContaining(cause),
    ]);
    expect(roll.go(20).run).toMatchObject({ state: "paused", message: expect.stringContaining(cause) });
    expect([live(roll).unschedulable, live(roll, "b").unschedulable]).toEqual([true, false]);
  });

  test.each([
    ["KernelDeadlock", "True", "False"],
    ["RebootRequired", "True", "False"],
    ["DiskPressure", "True", "True"],
    ["EtcdIsVoter", undefined, "True"],
    ["Wobbly", undefined, "False"],
    ["XfsShutdown", "True", "False"],
    ["GracefulNodeShutdownInProgress", "True", "False"],
    ["MaintenancePlanned", "True", "False"],
    ["MaintenanceInProgress", undefined, "True"],
    ["DrainInProgress", "True", "False"],
    ["Drained", "False", "True"],
  ])("with %s gone from %s to %s is healthy", (type, before, after) => {
    const state = cluster(PARTS);
    if (before) state.put({ ...state.get("Node", "a")!, ...condition(type, before) });
    const roll = change(new TestRun(state, ["a"], { roll: true }).go(60), condition(type, after));
    expect(act(roll, "done").go(5).run.state).toBe("succeeded");
  });

  test.each([
    ["False", "succeeded"],
    ["True", "running"],
  ])("with a condition of unknown meaning gone False, where the others have it %s: %s", (usual, outcome) => {
    const state = cluster(PARTS);
    for (const node of state.all("Node"))
      state.put({ ...node, ...condition("Wobbly", node.name === "a" ? "True" : usual) });
    const roll = change(new TestRun(state, ["a"], { roll: true }).go(60), condition("Wobbly", "False"));
    expect(act(roll, "done").go(5).run.state).toBe(outcome);
  });

  test("is uncordoned once its daemon is Ready, and the next begins only then", () => {
    const roll = act(setDaemon(rolling(), false), "done").go(300);
    expect(phases(roll)).toEqual(["verifying", "waiting"]);
    expect(phases(setDaemon(roll, true).go(60))).toEqual(["done", "maintenance"]);
  });

  test("is never believed while its daemon's status is from before the reboot", () => {
    const roll = change(rolling({ maintenanceEnds: "reboot" }), { bootId: "second" }).go(600);
    expect(waitOf(roll.run, roll.run.nodes.get("a")!)).toContain("agent has not reported since the reboot");
    expect(phases(setDaemon(roll, true).go(60))).toEqual(["done", "maintenance"]);
  });

  test("is not believed on a status that its daemon got between the cordon and the reboot", () => {
    const roll = setDaemon(rolling({ maintenanceEnds: "reboot" }), true);
    expect(phases(change(roll, { bootId: "second" }).go(600))).toEqual(["verifying", "waiting"]);
  });

  test("is cordoned again when it breaks in its soak, and stays so after a skip", () => {
    const roll = setDaemon(act(rolling({ soakSeconds: 100 }), "done").go(50), false);
    expect([phases(roll), live(roll).unschedulable]).toEqual([["verifying", "waiting"], true]);
    expect(roll.go(900).run.message).toContain("was cordoned again, and did not recover");
    resume(act(roll, "skip")).go(60);
    expect([phases(roll)[1], podsOn(roll.truth, "a").map(({ labels }) => labels.app)]).toEqual([
      "maintenance",
      ["agent"],
    ]);
  });

  test("that keeps breaking and recovering in its soak pauses the roll in the end", () => {
    const roll = act(rolling({ soakSeconds: 100 }), "done");
    for (let round = 0; round < 20 && roll.run.state === "running"; round++)
      setDaemon(setDaemon(roll.go(60), false), true);
    expect([roll.run.state, live(roll).unschedulable]).toEqual(["paused", true]);
  });

  test("is cordoned again, on resuming, where someone uncordoned it before it had passed", () => {
    const roll = change(act(setDaemon(rolling(), false), "done").go(5), { unschedulable: false });
    expect([roll.run.state, live(resume(roll).go(5)).unschedulable]).toEqual(["paused", true]);
  });

  test("does not wait for a daemon that was unready before, or whose DaemonSet is gone", () => {
    const sick = rolling({}, [PARTS[0], daemonSet("agent", { crashLoop: true })], ["a"]);
    const removed = setDaemon(rolling({}, PARTS, ["a"]), false);
    removed.truth.remove("DaemonSet", "default/agent");
    expect([sick, removed].map((roll) => act(roll, "done").go(5).run.state)).toEqual(["succeeded", "succeeded"]);
  });

  test("with the same kernel is shown, and pauses the roll at once where another was expected", () => {
    const reboot = (options) =>
      change(rolling({ maintenanceEnds: "reboot", ...options }, [nodes("a", "b")], ["a"]), { bootId: "second" }).run;
    expect(reboot({})).toMatchObject({ state: "succeeded", message: "Rolled a. Back with the same kernel: a." });
    expect(reboot({ expectKernelVersion: "6.8.0-6" })).toMatchObject({
      state: "paused",
      message: expect.stringContaining("6.8.0-60, not 6.8.0-6."),
    });
    expect(reboot({ expectKernelVersion: "6.8", expectKubeletVersion: "1.34" }).state).toBe("succeeded");
  });

  test("passes a gate that is waived for it alone, and the record says so", () => {
    const roll = act(setDaemon(rolling(), false), "done").go(1000);
    resume(act(roll, "waive")).go(60);
    expect([phases(roll), roll.run.nodes.get("a")!.gates.get("daemons")]).toMatchObject([
      ["done", "maintenance"],
      { passed: false, waivedBy: "operator" },
    ]);
    expect(phases(act(setDaemon(roll, false, "b"), "done", "b").go(60))).toEqual(["done", "verifying"]);
  });

  test("has to stay healthy for the whole soak", () => {
    const roll = act(rolling({ soakSeconds: 100 }), "done").go(90);
    setDaemon(setDaemon(roll, false), true).go(90);
    expect([phases(roll), live(roll).unschedulable]).toEqual([["soaking", "waiting"], false]);
    expect(phases(roll.go(60))).toEqual(["done", "maintenance"]);
  });

  test("is looked at again before the next begins, a night later", () => {
    const window = { cron: "0 9 * * *", durationSeconds: 30, timeZone: "UTC" };
    const roll = new TestRun(cluster(PARTS), ["a", "b"], { roll: true, order: "given" }, { schedule: { window } }).go(
      60,
    );
    change(act(roll, "done").go(60), condition("KernelDeadlock", "True")).go(24 * 3600);
    expect([live(roll, "b").unschedulable, waitOf(roll.run, roll.run.nodes.get("b")!)]).toEqual([
      false,
      expect.stringContaining("KernelDeadlock"),
    ]);
  });
});

test("a node's time runs from its going away, or from the end of its command, only where a reboot is awaited", () => {
  const away = (options) => change(rolling(options), { ready: "Unknown" }).go(1000).run.state;
  expect([away({ maintenanceEnds: "reboot" }), away({})]).toEqual(["paused", "running"]);
  const roll = rolling({ maintenanceEnds: "reboot" }).go(2000);
  expect(roll.record({ type: "exec-ended", node: "a", result: { exitStatus: 0 } }).go(1000).run.message).toContain(
    "did not reboot",
  );
});

describe("a node that is deleted", () => {
  const replacing = (options = {}) => rolling({ maintenanceEnds: "reboot", ...options });

  test("is not back until a node joins its own pool", () => {
    const roll = replacing();
    const join = remove(roll);
    expect(join("other", { labels: { pool: "batch" } }).go(1000).run.message).toContain(
      "no new node has joined pool web",
    );
    resume(act(join("a2"), "retry")).go(60);
    expect([phases(roll), roll.run.nodes.get("a")!.successor?.name]).toEqual([["done", "maintenance"], "a2"]);
  });

  test("needs a successor of its own, and a healthy one", () => {
    const roll = replacing();
    remove(roll)("a2").go(60);
    const join = remove(roll, "b");
    expect(phases(roll.go(60))).toEqual(["done", "returning"]);
    expect(phases(join("sick", condition("KernelDeadlock", "True")).go(60))).toEqual(["done", "verifying"]);
    expect(join("b2").go(60).run.state).toBe("succeeded");
  });

  test("is made up for by a spare that was added for the roll", () => {
    const state = cluster(PARTS);
    state.put({ ...state.get("Node", "c")!, createdAt: NOW - 60_000 });
    const roll = new TestRun(state, ["a", "b"], { roll: true, order: "given", maintenanceEnds: "reboot" }).go(60);
    remove(roll);
    remove(roll.go(60), "b");
    expect([phases(roll.go(60)), roll.run.nodes.get("a")!.successor?.name]).toEqual([["done", "returning"], "c"]);
  });

  test("needs none where the pool may shrink", () => {
    const roll = rolling({ maintenanceEnds: "reboot", allowShrink: true }, PARTS, ["a"]);
    remove(roll);
    expect(roll.go(60).run).toMatchObject({
      state: "succeeded",
      message: expect.stringContaining("without a successor: a."),
    });
  });

  test("before its turn is rolled if it is there again, and else is not said to be", () => {
    const [back, gone] = [rolling({}, [nodes("a", "b", "c")]), rolling({}, [nodes("a", "b", "c")])];
    remove(back, "b")("b");
    remove(gone, "b");
    expect(phases(act(back, "done").go(60))).toEqual(["done", "maintenance"]);
    expect(act(gone, "done").go(60).run.message).toBe("Rolled a. Deleted before any maintenance: b.");
  });
});

describe("maintenance takes daemons away", () => {
  const steps = (parts, names) => preview(cluster(parts), { roll: true, parallel: 3, nodes: names });
  const ingress = [
    node("a", { labels: { edge: "yes" } }),
    node("b", { labels: { edge: "yes" } }),
    node("c"),
    daemonSet("agent", { spec: { nodeSelector: { edge: "yes" } } }),
    service("agent"),
  ];

  test("so control-plane nodes go one by one, and a Service keeps a backend", () => {
    expect(steps(CONTROL_PLANE, ["a", "b", "c"])).toMatchObject({ verdict: "safe", roll: { steps: { length: 3 } } });
    expect(steps(ingress, ["a", "b", "c"])).toMatchObject({
      verdict: "safe",
      roll: { steps: [{ nodes: ["a", "c"] }, { nodes: ["b"] }] },
    });
  });

  test("so a sole control-plane node or backend is a risk, and a sick member goes first", () => {
    expect(codes(steps([CONTROL_PLANE[0], node("w")], ["a"]))).toContain("risk control-plane-down");
    expect(codes(steps(ingress.slice(1), ["b"]))).toEqual(["risk daemon-outage"]);
    const state = cluster(CONTROL_PLANE);
    state.put({ ...state.get("Node", "c")!, ready: "False" });
    const result = preview(state, { roll: true, nodes: ["a", "c"] });
    expect([result.nodes, codes(result)]).toEqual([
      ["c", "a"],
      expect.arrayContaining(["risk control-plane-unhealthy"]),
    ]);
  });

  test("so no control-plane node begins while another is sick", () => {
    const roll = change(rolling({}, CONTROL_PLANE), { ready: "Unknown" }, "c");
    expect([act(roll, "done").go(1000).run.message, live(roll, "b").unschedulable]).toEqual([
      expect.stringContaining("c is not Ready"),
      false,
    ]);
  });

  test("so a node is not handed over once the other backend has failed", () => {
    const roll = new TestRun(cluster(ingress, deployment("web", ["a", "c"])), ["a"], { roll: true }).go(0.5);
    expect(phases(setDaemon(roll, false, "b").go(60))).toEqual(["draining"]);
    expect(phases(setDaemon(roll, true, "b").go(5))).toEqual(["maintenance"]);
  });
});

describe("marks", () => {
  const marked = [node("a", { annotations: { [SHIELD]: "false" } }), node("b")];
  const marks = (roll: TestRun) => [live(roll).annotations[SHIELD], live(roll).labels[LABEL], live(roll).unschedulable];

  test("keep autoscalers and load balancers off a node, and go with the uncordon", () => {
    const roll = rolling({ leaveLoadBalancersSeconds: 100 }, marked, ["a"]);
    expect([phases(roll), marks(roll)]).toEqual([["draining"], ["true", "true", true]]);
    expect(codes(preview(roll.truth.fork()))).toEqual([]);
    expect(marks(act(roll.go(60), "done").go(5))).toEqual(["false", undefined, false]);
  });

  test("that were there before stay", () => {
    const roll = rolling({ leaveLoadBalancersSeconds: 0 }, [node("a", { labels: { [LABEL]: "" } })], ["a"]);
    expect(marks(act(roll, "done").go(5))).toEqual([undefined, "", false]);
  });

  test("are put back by a run that takes the node over", () => {
    const next = new TestRun(rolling({}, marked, ["a"]).truth, ["a"]);
    Object.assign(next.run.plan, { id: "next", takesOver: ["run"] });
    expect([next.go(60).run.state, marks(next)]).toEqual(["succeeded", ["false", undefined, true]]);
  });

  test.each([
    [false, ["false", undefined, false], "Back in service without having passed the gates: a."],
    [true, ["false", "true", true], "Still cordoned: a."],
    [undefined, ["false", "true", true], "Still cordoned: a."],
  ])("after a failed maintenance, a cancel with keepCordoned %s leaves %o", (keepCordoned, left, says) => {
    const roll = act(rolling({ leaveLoadBalancersSeconds: 0 }, marked, ["a"]), "fail");
    roll.record({ type: "ending", state: "cancelled", message: "Cancelled.", keepCordoned }).go(5);
    expect([marks(roll), roll.run.message]).toEqual([left, expect.stringContaining(says)]);
  });
});

test.each([{}, { roll: true }])("a Job's back-off is waited for, with %o", (options) => {
  const run = new TestRun(cluster(nodes("a", "b"), job("report", ["a"])), ["a"], options).go(
    600,
    (each) => phases(each)[0] === "maintenance",
  );
  expect([run.run.state, run.serving("report")]).toEqual([options.roll ? "running" : "succeeded", 1]);
});
