/** What is confirmed is what is done. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { dump, load } from "js-yaml";
import { temporaryFolder } from "@/e2e/support/sluice";
import { type Sandbox, startSandbox } from "@/sandbox/sandbox";
import { deployment, HOSTNAME, node, nodes } from "@/test/builders";
import { audit } from "./audit";
import {
  appsOn,
  freezePreview,
  HELD_WEB,
  holdRequest,
  isCordoned,
  noteOn,
  on,
  post,
  restart,
  startRun,
} from "./cluster";
import { test } from "./fixtures";

/** The first context is the current one. */
function kubeconfigOf(contexts: Record<string, Sandbox>): string[] {
  const entries = Object.entries(contexts).map(([name, { kubeconfig }]) => {
    const { clusters, users } = load(readFileSync(kubeconfig, "utf8")) as Record<string, object[]>;
    return { name, cluster: { ...clusters![0], name }, user: { ...users![0], name } };
  });
  const path = join(temporaryFolder(), "config");
  const config = {
    clusters: entries.map(({ cluster }) => cluster),
    users: entries.map(({ user }) => user),
    contexts: entries.map(({ name }) => ({ name, context: { cluster: name, user: name } })),
    "current-context": entries[0]!.name,
  };
  writeFileSync(path, dump(config));
  return ["--kubeconfig", path];
}

test("an old tab acts on the cluster that it showed, or on none", async ({ ui, sandbox, serve, expectedErrors }) => {
  expectedErrors.push(/net::ERR_/, /status of 409/);
  const [staging, prod] = [sandbox, await startSandbox({ controllers: false })];
  try {
    await staging.load(nodes("a", "b"));
    for (const each of nodes("a", "b")) await prod.api.create(each);
    let sluice = await serve(kubeconfigOf({ staging, prod }));
    await ui.signIn(sluice);
    await expect(ui.nodes.names.first()).toHaveAttribute("href", "/nodes/a?context=staging");
    await ui.nodes.select("a");

    sluice = await restart(serve, sluice, kubeconfigOf({ prod, staging }));
    await ui.run.act("Cordon");
    expect([await isCordoned(staging, "a"), await isCordoned(prod, "a")]).toEqual([true, false]);

    await ui.nodes.select("b");
    await ui.button("Cordon…").click();
    await restart(serve, sluice, kubeconfigOf({ staging: prod }));
    await ui.dialog.submit.click();
    await expect(ui.dialog.root).toContainText("Another cluster now answers as staging");
    expect([await isCordoned(staging, "b"), await isCordoned(prod, "b")]).toEqual([false, false]);
    await ui.dialog.dismiss();
    await expect(ui.header.getByRole("alert")).toContainText("This tab is no longer live");
    await expect(ui.nodes.row("a")).toContainText("Cordoned");
    await ui.page.close();
  } finally {
    await prod.stop();
  }
});

test("a cordon keeps its nodes and its reason, can be stopped, and says what was done", async ({
  ui,
  sandbox,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 409/);
  await sandbox.load(nodes("a", "b", "c", "d"), node("e", { unschedulable: true }));
  const sluice = await serve(on(sandbox));
  await ui.open(sluice, "/?selected=a,b,c,d,e");
  await ui.button("Cordon…").click();
  await ui.dialog.reason.fill("Kernel patch");

  await post(sluice, "/api/nodes/e/uncordon");
  await post(sluice, "/api/nodes/b/cordon", { reason: "Bad disk" });
  await expect(ui.page.locator("main")).toContainText("Bad disk");
  await expect(ui.dialog.root.getByRole("heading")).toHaveText("Cordon a, b, c and d?");

  const slow = await holdRequest(ui.page, /\/api\/nodes\/c\/cordon/);
  await ui.dialog.reason.press("Enter");
  await slow.arrived;
  await ui.dialog.root.getByRole("button", { name: "Stop" }).click();
  slow.release();
  const rows = ui.dialog.root.getByRole("listitem");
  await expect(rows).toHaveText([/^aDone/, /^bFailed.*has changed.*Bad disk/, /^cDone/, /^dNot changed/]);
  await expect(ui.dialog.root.getByRole("alert")).toContainText("Partly done. Stopped.");
  await audit(ui.page);
  const reasons = () => Promise.all([..."abcde"].map(async (name) => (await noteOn(sandbox, name))?.reason));
  expect(await reasons()).toEqual(["Kernel patch", "Bad disk", "Kernel patch", undefined, undefined]);

  await ui.dialog.root.getByRole("button", { name: "Cordon the rest" }).click();
  await expect(ui.dialog.root).toBeHidden();
  expect(await reasons()).toEqual(["Kernel patch", "Kernel patch", "Kernel patch", "Kernel patch", undefined]);
  // The dialog showed the colleague's cordon before the second try, and its reason stays on the node.
  expect(await noteOn(sandbox, "b")).toMatchObject({ earlier: { reason: "Bad disk" } });
});

test("a roll starts with the steps that were shown, and not at all once it is stopped", async ({
  ui,
  sandbox,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 409/);
  const filler = deployment("filler", ["c"], { cpu: "1500m", spec: { nodeSelector: { [HOSTNAME]: "c" } } });
  await sandbox.load(
    [...nodes("a", "b"), node("c", { cpu: 8 }), filler],
    [deployment("web", ["a", "c"], { cpu: "1500m" }), deployment("api", ["b", "c"], { cpu: "1500m" })],
  );
  const sluice = await serve(on(sandbox));
  await freezePreview(ui.page);
  await ui.open(sluice, "/preview?nodes=a,b&roll=true&parallel=2&disableEviction=true");
  await ui.preview.start.click();
  await ui.dialog.tickAll();
  const steps = ui.dialog.root.getByRole("list", { name: "Steps" }).getByRole("listitem");
  await expect(steps).toHaveText([/Step 1(a, b|b, a)$/]);
  await expect(ui.dialog.root).toContainText(/up to 2 nodes at once.*budgets are bypassed/);

  const slow = await holdRequest(ui.page, /\/api\/drains\?/);
  await ui.dialog.submit.click();
  await slow.arrived;
  const calledOff = ui.page.waitForResponse(/call-off/);
  await ui.page.keyboard.press("Escape");
  await calledOff;
  slow.release();
  await expect(ui.dialog.root.getByRole("alert")).toContainText("Stopped before it began");

  await sandbox.api.patch(filler, { spec: { replicas: 2 } });
  await expect.poll(async () => (await (await sluice.fetch("/api/nodes/c/detail")).json()).podCount).toBe(4);
  await ui.dialog.submit.click();
  await expect(steps).toHaveText([/Step 1[ab]Changed from (a, b|b, a)/, /Step 2[ab]Changed from no such step/]);
  expect((await (await sluice.fetch("/api/drains")).json()).drains).toEqual([]);
  await expect(ui.dialog.submit).toHaveAccessibleDescription("Tick the changed steps first.");

  const order = (await steps.allTextContents()).map((text) => text.replace(/Step (\d)(\w).*/, "$1$2"));
  await ui.dialog.tickAll();
  await ui.dialog.confirm();
  await expect(ui.page.getByRole("table", { name: "Node steps" }).getByRole("rowgroup").getByRole("row")).toHaveText(
    order.map((start) => new RegExp(`^${start}`)),
  );
});

test("a deletion on a paused run is pending, can be withdrawn, and is on record", async ({ ui, sandbox, serve }) => {
  await sandbox.load(HELD_WEB);
  const sluice = await serve(on(sandbox));
  await ui.open(sluice, `/drains/${await startRun(sluice, ["a"])}`);
  await expect(ui.run.blockers).toHaveCount(1);
  await ui.run.act("Pause");
  await ui.run.act("Delete");
  await expect(ui.run.blockers).toContainText("Delete is pending");
  await ui.run.act("Withdraw");
  await ui.run.act("Resume");
  await expect(ui.run.state).toHaveText("Blocked");
  expect(await appsOn(sandbox, "a")).toEqual(["web"]);

  await ui.run.act("Pause");
  await ui.run.act("Delete");
  await ui.button("Resume…").click();
  await expect(ui.dialog.root).toContainText("delete default/web-");
  await ui.dialog.confirm();
  await expect(ui.run.card).toContainText(/Succeeded.*1 pod was deleted past any budget/);
  const { user } = await (await sluice.fetch("/api/session")).json();
  await expect(ui.run.decisions).toContainText(
    ["asked to drain a", "chose to delete", "withdrew the choice", "chose to delete"].map((what) => `${user} ${what}`),
  );
});
