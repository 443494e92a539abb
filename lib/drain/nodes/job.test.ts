import { expect, test } from "vitest";
import { optionsSchema } from "@/lib/api/options";
import type { Pod } from "@/lib/cluster/objects";
import { podWith } from "@/lib/cluster/pods";
import { previewWork } from "@/lib/preview/preview";
import { cluster, deployment, job, nodes, NOW, service } from "@/test/builders";
import { finish } from "@/test/finish";
import { previewOf, TestRun } from "@/test/test-run";
import { actOn } from "./actions";

const OPTIONS = { roll: true, order: "given", jobFrom: "default/patch" } as const;
const state = cluster(nodes("a", "b", "c"), deployment("web", ["a", "c"]));
const model = cluster(nodes("a"), job("patch", ["a"], { labels: { "sluice/role": "maintenance" } }));

/** A roll whose first Job has just been created. The test plays that Job and its node. */
function rolling(options = {}, hasPod = true) {
  const roll = new TestRun(state, ["a", "b"], { ...OPTIONS, ...options });
  const node = () => roll.run.nodes.get("a")!;
  const changeNode = (changes: object) => {
    const live = roll.truth.get("Node", "a")!;
    roll.truth.put({ ...live, resourceVersion: `${live.resourceVersion}+`, ...changes });
  };
  changeNode({ bootId: "first" });
  roll.go(60, () => node().job).go(1);
  const { name } = node().job!;
  const show = (changes: Partial<Pod>) => {
    const result = { Succeeded: "Complete", Failed: "Failed" }[changes.phase as string];
    roll.truth.put({ ...model.all("Job")[0]!, name, key: `default/${name}`, result } as never);
    if (hasPod) roll.truth.put(podWith(model.all("Pod")[0]!, changes));
  };
  show({});
  roll.go(1);
  const sent = (action: string) =>
    roll.events.filter((event) => event.type === "requested" && event.step.action === action);
  return { roll, node, show, changeNode, sent };
}

test.each([
  ["its own failure", { exitCode: 1, stopReason: "Error" }, "failed", "failed"],
  ["a script's 255", { exitCode: 255, stopReason: "Error" }, "failed", "failed"],
  ["running out of memory", { exitCode: 137, stopReason: "OOMKilled" }, "failed", "failed"],
  ["SIGTERM", { exitCode: 143, stopReason: "Error" }, "rebooted", "failed"],
  ["a graceful shutdown", { exitCode: 1, stopReason: "Terminated" }, "rebooted", "failed"],
  ["a power cut", { exitCode: 255, stopReason: "Unknown" }, "rebooted", "failed"],
])("a Job ended by %s, with a reboot and without", (_, ending, withReboot, without) => {
  const statusAfter = (rebootsIn: number) => {
    const { roll, node, show, changeNode } = rolling();
    show({ phase: "Failed", ...ending });
    roll.go(rebootsIn);
    changeNode({ bootId: "second" });
    roll.go(30);
    return [node().job?.status, node().phase, node().jobs.length];
  };
  const expected = (status: string) => [status, status === "failed" ? "failed" : "done", 1];
  expect([0, 60, 600].map(statusAfter)).toEqual([withReboot, withReboot, without].map(expected));
});

test("a Job that could not start has failed, though a shutdown is what ends it", () => {
  const { roll, node, show, changeNode } = rolling();
  show({ phase: "Pending", trouble: "ErrImagePull" });
  roll.go(1, () => node().job?.cause);
  show({ phase: "Failed", exitCode: 137, stopReason: "Terminated" });
  changeNode({ bootId: "second" });
  expect(roll.go(30).run.message).toContain("failed (ErrImagePull)");
});

test("a stopped Job waits for as long as its node may be down", () => {
  const { roll, node, show, changeNode } = rolling();
  show({ phase: "Failed", exitCode: 143 });
  changeNode({ ready: "Unknown" });
  expect(roll.go(800).run.state).toBe("running");
  expect(roll.go(200).run.message).toContain("did not come back");
  expect(node().cordoned).toBe(true);
});

test("a reboot does not end a maintenance whose Job has not started, and cancelling removes that Job", () => {
  const { roll, node, changeNode, sent } = rolling({ maintenanceEnds: "reboot" }, false);
  changeNode({ bootId: "second" });
  roll.go(600);
  expect(node()).toMatchObject({ phase: "maintenance", job: { status: "pending" } });
  roll.record({ type: "ending", state: "cancelled", message: "Cancelled." }).go(10);
  expect([roll.run.state, sent("delete-job").length, node().cordoned]).toEqual(["cancelled", 1, true]);
});

test("with --until-reboot a Job that has succeeded is waited on, and resuming does not run it again", () => {
  const { roll, node, show, changeNode } = rolling({ maintenanceEnds: "reboot" });
  show({ phase: "Succeeded" });
  expect(roll.go(1000).run.message).toContain("The Job ended, but the node did not reboot");
  roll
    .crash()
    .record(...actOn(node(), "retry", "me", { byResuming: true }), { type: "resumed", by: "me" }, { type: "started" });
  changeNode({ bootId: "second" });
  roll.go(60);
  expect([node().phase, node().jobs.length]).toEqual(["done", 1]);
});

test("a second drain, after a colleague's uncordon, leaves the running Job alone", () => {
  const { roll, node, changeNode } = rolling();
  changeNode({ unschedulable: false });
  roll
    .go(5)
    .record(
      { type: "resumed", by: "me" },
      { type: "started" },
      { type: "reviewed", batches: [["a"]], forecast: { pods: [], workloads: [] } },
    )
    .go(60);
  expect(roll.events.map(({ type }) => type)).toContain("drain-restarted");
  expect(node()).toMatchObject({ phase: "maintenance", cordoned: true, jobs: [{ status: "running" }] });
  expect(roll.removed.map(({ pod }) => pod.labels.app)).toEqual(["web"]);
});

test("the policy's own client is no risk and is not waited for, but another Job is", () => {
  const verdictWith = (labels: Record<string, string>, options = {}) =>
    previewOf(cluster(nodes("a", "b"), job("client", ["a"], { labels })), ["a", "b"], { ...OPTIONS, ...options });
  expect(verdictWith({}).verdict).toBe("risky");
  expect(verdictWith({ "sluice/role": "policy" }, { waitForJobsSeconds: 60 })).toMatchObject({
    verdict: "safe",
    pods: [{ outcome: "stays" }],
  });
});

test("Sluice's own restart is no outage, as long as its pod finds a node", () => {
  const verdictOn = (names: string[], isOwn: boolean) => {
    const home = cluster(nodes(...names), deployment("sluice", ["a"]), service("sluice"));
    const request = { nodes: ["a"], options: optionsSchema.parse(OPTIONS) };
    return finish(previewWork(home, request, { now: NOW, ownPod: isOwn ? home.all("Pod")[0]!.key : undefined }))
      .verdict;
  };
  expect([verdictOn(["a", "b"], true), verdictOn(["a", "b"], false)]).toEqual(["safe", "risky"]);
  expect(verdictOn(["a"], true)).not.toBe("safe");
});
