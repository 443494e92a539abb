/** The record is true. */
import { expect } from "@playwright/test";
import { temporaryFolder } from "@/e2e/support/sluice";
import { pathOf, PODS } from "@/sandbox/paths";
import type { Sandbox } from "@/sandbox/sandbox";
import { deployment, nodes } from "@/test/builders";
import { audit } from "./audit";
import { HELD_WEB, on, post, restart, startRun } from "./cluster";
import { test } from "./fixtures";

/** Longer than any test, so that a pod starts and stops only when the test says so. */
const NEVER_MS = 3600_000;

const podOn = async ({ api }: Sandbox, node: string) =>
  (await api.list(`${PODS}?fieldSelector=spec.nodeName=${node}`))[0]!;

test("what happened while Sluice was down has the cluster's time or none, also in a pause", async ({
  ui,
  sandbox,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/net::ERR_/);
  await sandbox.load(nodes("a", "b"), deployment("cart", ["a"], { spec: { terminationGracePeriodSeconds: 3600 } }));
  sandbox.setTiming({ startMs: NEVER_MS, stopMs: NEVER_MS });
  const args = [...on(sandbox), "--data-dir", temporaryFolder()];
  const first = await serve(args);
  const id = await startRun(first, ["a"]);
  await ui.open(first, `/drains/${id}`);
  await expect(ui.run.outages).toContainText("Down now");
  await ui.run.act("Pause");

  first.process.kill("SIGKILL");
  await expect(ui.run.outages).toContainText(/Down when last seen.*at least/);
  await sandbox.api.delete(await podOn(sandbox, "a"), { gracePeriodSeconds: 0 });
  await expect.poll(() => podOn(sandbox, "b")).toBeDefined();
  // Kubernetes keeps whole seconds. The next one is after all that Sluice saw, and before it is back.
  const readyAt = Math.ceil(Date.now() / 1000) * 1000;
  const ready = { type: "Ready", status: "True", lastTransitionTime: new Date(readyAt).toISOString() };
  await sandbox.api.patch(`${pathOf(await podOn(sandbox, "b"))}/status`, {
    status: { phase: "Running", conditions: [ready] },
  });
  await expect.poll(() => Date.now()).toBeGreaterThan(readyAt);

  const sluice = await restart(serve, first, args);
  await expect(ui.run.outages).toBeHidden();
  await expect(ui.run.state).toHaveText("Paused");
  await expect(ui.main.getByRole("alert")).toContainText(/Not observed for about \d+.*interrupted/);
  await ui.run.act("Resume");
  await expect(ui.run.state).toHaveText("Succeeded");
  await expect(ui.run.figure("Node empty")).toContainText("time not observed");
  await audit(ui.page);
  expect(await (await sluice.fetch(`/api/drains/${id}`)).json()).toMatchObject({
    recoveredAt: readyAt,
    workloads: [{ outages: [{ to: readyAt }] }],
  });
});

test("an outage that outlasts its run is a lower bound, and a node with pods left is not empty", async ({
  ui,
  sandbox,
  serve,
}) => {
  await sandbox.load(nodes("a", "b"), deployment("cart", ["a"]), deployment("mail", ["a"]));
  sandbox.setTiming({ startMs: NEVER_MS });
  const sluice = await serve(on(sandbox));
  const id = await startRun(sluice, ["a"], { pace: "fast", podSelector: "app=cart" });
  await ui.open(sluice, `/drains/${id}?view=comparison`);
  await expect(ui.run.outages).toContainText(/Down when the run ended.*at least/);
  await expect(ui.row("Workloads, predicted and actual", "cart")).toContainText("at least");
  await expect(ui.run.figure("Node empty")).toHaveText(/No\s+1 pod stayed/);
  await expect(ui.main).toContainText(/a is not empty.*default\/mail-/);
  expect(await (await sluice.fetch(`/api/drains/${id}/export?format=markdown`)).text()).toMatch(/mail-[^]*at least/);
});

test("a roll says which pod it left, and nothing looks alive once it is paused or ended", async ({
  ui,
  sandbox,
  serve,
}) => {
  await sandbox.load(HELD_WEB);
  const sluice = await serve(on(sandbox));
  const id = await startRun(sluice, ["a", "b"], { roll: true, order: "given" });
  await ui.open(sluice, `/drains/${id}`);
  await ui.run.blockers.getByRole("button", { name: "Skip…" }).click();
  await ui.dialog.confirm();
  await expect(ui.run.step("a")).toContainText(/Not empty: default\/web-\S+ is still there/);
  await expect(ui.main).not.toContainText(/ready for maintenance/i);

  await ui.run.act("Pause");
  await ui.run.act("Maintenance done");
  await expect(ui.run.step("a")).toContainText(/Paused.*when the run is resumed/);
  await post(sluice, `/api/drains/${id}/resume`);
  await expect(ui.run.step("b")).toContainText("Draining");
  await expect(ui.run.blockers).toHaveCount(1);
  await ui.run.act("Cancel");
  await expect(ui.run.step("b")).toContainText("Stopped");
  await expect(ui.main).not.toContainText(/Draining|keeps trying|so far/);
  await expect(ui.main.locator(".animate-spin")).toHaveCount(0);
});
