/** Nobody's cordon is lifted, lost or miscredited unawares. */
import { expect } from "@playwright/test";
import { nodes } from "@/test/builders";
import { audit } from "./audit";
import { HELD_WEB, isCordoned, noteOn, on, post, startRun } from "./cluster";
import { test } from "./fixtures";

test("a cordon keeps its own name and reason, and a run's page lifts only the run's", async ({
  ui,
  sandbox,
  serve,
  expectedErrors,
}) => {
  // The first answer to the uncordon of a drained node says what it waits for.
  expectedErrors.push(/status of 409/);
  await sandbox.load(nodes("a", "b", "c", "d"));
  const sluice = await serve(on(sandbox));
  await post(sluice, "/api/nodes/a/cordon", { reason: "Bad disk" });
  await ui.open(sluice, `/drains/${await startRun(sluice, ["a", "b", "c"], {}, { reason: "Kernel patch" })}`);
  await expect(ui.run.state).toHaveText("Succeeded");
  expect(await noteOn(sandbox, "a")).toMatchObject({ reason: "Bad disk" });
  const notices = ui.main.getByRole("alert");
  await expect(notices).toHaveText(["Still cordoned: b and c.", /a has a cordon that is not this run's.*Bad disk/]);

  await sandbox.kubectl("uncordon", "c");
  await sandbox.kubectl("cordon", "c");
  await expect(notices).toHaveText([/: b\.$/, /Bad disk/, /^c has a cordon.*outside Sluice, with kubectl/]);
  await expect(notices.last()).not.toContainText("Kernel patch");
  await audit(ui.page);

  await ui.button("Uncordon…").click();
  await expect(ui.dialog.root).toContainText(/Uncordon b\?.*Cordoned by .*Kernel patch/);
  await ui.dialog.confirm();
  await expect(ui.main).not.toContainText("Still cordoned");
  expect(await Promise.all([..."abc"].map((name) => isCordoned(sandbox, name)))).toEqual([true, false, true]);
});

test("a run's hold on a node is told before anything is done to it", async ({ ui, sandbox, serve, expectedErrors }) => {
  // The first answer to the uncordon of a drained node says what it waits for.
  expectedErrors.push(/status of 409/);
  await sandbox.load(HELD_WEB, nodes("c", "d"));
  const sluice = await serve(on(sandbox));
  const startAt = new Date(Date.now() + 24 * 3600_000).toISOString();
  await startRun(sluice, ["c"], {}, { schedule: { startAt }, reason: "Tomorrow" });
  const id = await startRun(sluice, ["a"]);

  await ui.open(sluice, "/preview?nodes=c");
  await expect(ui.main.getByRole("alert")).toContainText(/Another run has claimed c.*Tomorrow.*queued.*cancel it/);
  await expect(ui.preview.verdict).toHaveText("Safe");
  await expect(ui.preview.start).toBeDisabled();

  await ui.visit("/preview?nodes=d");
  await ui.preview.start.click();
  await expect(ui.dialog.root).toContainText('queues behind "Drain a"');
  await expect(ui.dialog.submit).toHaveText("Queue drain");

  await ui.visit("/nodes/a");
  await expect(ui.main).toContainText("Draining");
  const refused = await post(sluice, "/api/nodes/a/cordon", { reason: "Bad disk" });
  expect([refused.status, (await refused.json()).error.message]).toEqual([409, expect.stringContaining(id)]);
  await ui.button("Uncordon…").click();
  await expect(ui.dialog.root).toContainText(new RegExp(`pauses that run.*run ${id}`));
  await ui.dialog.confirm();
  await expect(ui.header).toContainText("Paused");
  await expect(ui.main).not.toContainText("Draining");

  await sandbox.kubectl("cordon", "a");
  await expect(ui.main.getByRole("alert")).toContainText("outside Sluice");
  await post(sluice, `/api/drains/${id}/cancel`);
  await expect.poll(() => noteOn(sandbox, "a")).toBeNull();
  expect(await isCordoned(sandbox, "a")).toBe(true);
});

test("after a colleague's change the dialog shows it, and its button works", async ({
  ui,
  sandbox,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 409/);
  await sandbox.load(nodes("a"));
  const sluice = await serve(on(sandbox));
  await ui.open(sluice, "/nodes/a");
  await ui.button("Cordon…").click();
  await ui.dialog.reason.fill("Kernel patch");
  await post(sluice, "/api/nodes/a/cordon", { reason: "Bad disk" });
  await ui.dialog.submit.click();
  await expect(ui.dialog.root.getByRole("alert")).toContainText("has changed");
  await expect(ui.dialog.root.getByRole("listitem")).toContainText("Bad disk");
  await ui.dialog.confirm();
  expect(await noteOn(sandbox, "a")).toMatchObject({ reason: "Kernel patch", earlier: { reason: "Bad disk" } });
});

test("an uncordon waits for a drained node that is down, and removes what kubectl's has left", async ({
  ui,
  sandbox,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 409/);
  await sandbox.load(nodes("a", "b", "c"));
  const sluice = await serve(on(sandbox));
  await ui.open(sluice, `/drains/${await startRun(sluice, ["a", "b"], { leaveLoadBalancersSeconds: 0 })}`);
  await expect(ui.run.state).toHaveText("Succeeded");

  await sandbox.powerOff("a");
  await ui.visit("/nodes/a");
  await ui.button("Uncordon…").click();
  await ui.dialog.submit.click();
  await expect(ui.dialog.root.getByRole("listitem")).toContainText(/Waiting.*has not been heard from/);
  await audit(ui.page);
  expect(await isCordoned(sandbox, "a")).toBe(true);
  await sandbox.powerOn("a");
  await expect(ui.dialog.root).toBeHidden();
  expect(await isCordoned(sandbox, "a")).toBe(false);

  await sandbox.kubectl("uncordon", "b");
  await ui.visit("/nodes/b");
  await ui.button("Uncordon…").last().click();
  await expect(ui.dialog.root).toContainText("still has node.kubernetes.io/exclude-from-external-load-balancers");
  await ui.dialog.confirm();
  expect((await sandbox.kubectl("get", "nodes", "--show-labels")).stdout).not.toContain("exclude-from");
});
