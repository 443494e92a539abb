/** The files beside this one were written by releases: format 1 by 2b8d83e, on a real control plane in the middle of a roll, and the plan by 2d71bd3. */
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Operator } from "@/e2e/support/operator";
import { temporaryFolder } from "@/e2e/support/sluice";
import { actOn } from "@/lib/drain/nodes/actions";
import { listNodes } from "@/lib/operations/nodes";
import { Runs } from "@/lib/runs/runs";
import { viewOf } from "@/lib/runs/view";
import { unacceptedOf } from "@/lib/api/acceptance";
import { previewMarkdown } from "@/lib/api/markdown";
import { parsePlan, savedPreview } from "@/lib/api/plan";
import { cluster, deployment, node } from "../builders";
import { preview } from "../previews";
import { TestRun } from "../test-run";

function releasedRuns() {
  const path = join(temporaryFolder(), "journal.db");
  copyFileSync(join(import.meta.dirname, "journal-1.db"), path);
  const runs = new Runs(path, { review: () => undefined, onEntry() {}, onError() {} });
  onTestFinished(() => runs.close());
  return runs;
}

async function releasedCluster() {
  const operator = await Operator.open({ snapshot: join(import.meta.dirname, "snapshot-1.json") });
  onTestFinished(() => operator.close());
  return operator;
}

test("journal 1 opens whole", () => {
  const runs = releasedRuns();
  const [drain, roll] = ["d1f76e99", "fa1aa53b"].map((id) => viewOf(runs.log(runs.record(id)), runs.record(id)));
  expect(drain).toMatchObject({ state: "succeeded", reason: "retire", pods: [{ node: "a", status: "replaced" }] });
  expect(roll).toMatchObject({ state: "running", nodes: [{ phase: "maintenance" }, { phase: "waiting" }] });
  expect(runs.journal.entries(roll.id, 0)).toHaveLength(roll.lastEventId);
});

test("snapshot 1 and the cordon annotations in it open whole", async () => {
  const { nodes } = await listNodes((await releasedCluster()).scope);
  expect(nodes).toMatchObject([
    { name: "a", podCount: 1, cordon: { reason: "retire" } },
    { name: "b", podCount: 1, cordon: { reason: "kernel", run: "fa1aa53b", wasCordoned: false } },
    { name: "c", podCount: 3, cordon: null },
    { name: "d", podCount: 1, cordon: { reason: "bad disk" } },
  ]);
});

test("a roll that was left in maintenance goes on, and holds the node to its gates", async () => {
  const events = releasedRuns().journal.entries("fa1aa53b", 0);
  const { state } = await (await releasedCluster()).scope.sluice.cluster();
  const roll = new TestRun(state, ["b", "c"], { roll: true });
  roll.events.splice(0, Infinity, ...events);
  const finish = (name: string) => roll.record(...actOn(roll.run.nodes.get(name)!, "done", "operator")).go(60);
  roll.crash().go(5);
  finish("b");
  expect(finish("c").run.state).toBe("succeeded");
  expect(roll.run.nodes.get("b")!.gates.get("daemons")).toMatchObject({ passed: true });
});

test("a plan without sizes accepts as many pods as it lists", () => {
  const plan = parsePlan(readFileSync(join(import.meta.dirname, "plan-2.json")), "The plan");
  const refused = (on: string[]) => {
    const state = cluster(node("a", { cpu: 8 }), node("b"), deployment("web", [...on, "b", "b"], { cpu: 2 }));
    return unacceptedOf(preview(state, plan.options).findings, plan).length;
  };
  expect([refused(["a"]), refused(["a", "a"]), refused(["a", "a", "a"])]).toEqual([0, 0, 1]);
});

test("that plan is printed as a ticket", () => {
  const plan = savedPreview(readFileSync(join(import.meta.dirname, "plan-2.json")), "The plan");
  expect(previewMarkdown(plan, "prod")).toContain(`--accept ${plan.findings[0].id}`);
});
