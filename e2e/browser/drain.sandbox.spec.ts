import { expect } from "@playwright/test";
import { Observer } from "@/e2e/support/observer";
import { NODES } from "@/sandbox/paths";
import { budget, daemonSet, deployment, HOSTNAME, nodes } from "@/test/builders";
import { audit } from "./audit";
import { appsOn, freezePreview, HELD_WEB, isCordoned, untilReadyOn, liftBudget, on } from "./cluster";
import { test, watchForProblems } from "./fixtures";
import { Dashboard } from "./pages/dashboard";

test("three clicks drain a node, and its budget of one is never exceeded", async ({ ui, sandbox, serve }) => {
  await sandbox.load(
    nodes("a", "b", "c"),
    deployment("web", ["a", "a", "a", "b"]),
    budget("web", { maxUnavailable: 1 }),
    daemonSet("agent"),
  );
  const observer = await Observer.start(sandbox);
  await ui.signIn(await serve(on(sandbox)));
  await expect(ui.nodes.row("a")).toContainText("Safe");
  await expect(ui.header).not.toContainText("Rehearsal");

  await ui.nodes.preview("a");
  await expect(ui.preview.verdict).toHaveText("Safe");
  await expect(ui.preview.card).toContainText("Checked with the API server");
  await ui.preview.start.click();
  await ui.dialog.reason.fill("Kernel patch");
  await ui.dialog.confirm();

  await expect(ui.run.state).toHaveText("Succeeded");
  await expect(ui.run.figure("Node empty")).toContainText("Yes");
  await expect(ui.run.figure("Workloads recovered")).toContainText("Yes");
  await expect(ui.run.lanes).toContainText([/Ready on [bc]/, /Ready on [bc]/, /Ready on [bc]/]);
  await observer.catchUp();
  observer.stop();
  expect(await appsOn(sandbox, "a")).toEqual(["agent"]);
  expect(await isCordoned(sandbox, "a")).toBe(true);
  expect([observer.lowestReady("web"), observer.readyNow("web")]).toEqual([3, 4]);

  await ui.goTo("Nodes");
  await expect(ui.nodes.row("a")).toContainText(/Cordoned.*Kernel patch/);

  await test.step("the history finds it by its reason, compares and exports it", async () => {
    await ui.goTo("History");
    await ui.page.getByLabel("Search runs").fill("certificates");
    await expect(ui.main).toContainText("No run matches");
    await ui.page.getByLabel("Search runs").fill("kernel");
    await expect(ui.row("Runs", "Drain a")).toContainText("Succeeded");
    await audit(ui.page);
    await ui.row("Runs", "Drain a").click();
    await expect(ui.button("Uncordon…")).toBeEnabled();
    await ui.run.compare();
    await expect(ui.main).toContainText("3 of 3 outcomes as predicted");
    await ui.button("Export").click();
    expect(await ui.downloaded(ui.page.getByRole("menuitem", { name: "Markdown" }))).toContain("Kernel patch");
  });
});

test("a risk has to be ticked, also one that appears late, and its outage is timed", async ({
  ui,
  sandbox,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 409/);
  await sandbox.load(nodes("a", "b"), deployment("cart", ["a"]));
  const sluice = await serve(on(sandbox));
  await freezePreview(ui.page);
  await ui.open(sluice, "/preview?nodes=a");
  await expect(ui.preview.verdict).toHaveText("Risky");
  await ui.preview.start.click();
  await expect(ui.dialog.submit).toBeDisabled();
  await ui.dialog.reason.press("Enter");
  await ui.dialog.checkbox("cart").check();

  await sandbox.load(deployment("mail", ["a"]));
  await untilReadyOn(sluice, "a", "mail");
  await ui.dialog.submit.click();
  await expect(ui.dialog.checkbox(/mail.*New/)).not.toBeChecked();
  await expect(ui.dialog.checkbox("cart")).toBeChecked();
  await expect(ui.dialog.submit).toBeDisabled();
  expect(await isCordoned(sandbox, "a")).toBe(false);
  await audit(ui.page);

  await ui.dialog.checkbox("mail").check();
  sandbox.setTiming({ startMs: 1500 });
  await ui.dialog.confirm();
  await expect(ui.run.state).toHaveText("Succeeded");
  await expect(ui.run.outages).toBeHidden();
  await ui.run.compare();
  await expect(ui.row("Workloads, predicted and actual", "cart").getByRole("cell")).toHaveText([
    "default/cart",
    "1",
    "0",
    "0",
    "1",
    /^\d+s$/,
  ]);
  await audit(ui.page);
});

test("a blocked drain says why, and cancelling uncordons its node", async ({ ui, sandbox, serve }) => {
  await sandbox.load(HELD_WEB);
  await ui.open(await serve(on(sandbox)), "/preview?nodes=a");
  await expect(ui.preview.verdict).toHaveText("Blocked");
  await ui.preview.startRun();

  await expect(ui.run.blockers).toHaveText([/default\/web-.*budget/]);
  await expect(ui.run.figure("Node empty")).toContainText("Not yet");
  expect(await isCordoned(sandbox, "a")).toBe(true);
  await audit(ui.page);

  await ui.goTo("Nodes");
  await expect(ui.page).toHaveTitle(/^Blocked 0% · Nodes/);
  await ui.header.getByRole("link", { name: "Drain a" }).click();
  await ui.button("Cancel…").click();
  await expect(ui.dialog.root).toContainText("a will be uncordoned");
  await ui.dialog.confirm();
  await expect(ui.run.state).toHaveText("Cancelled");
  await expect(ui.page).toHaveTitle(/^Drain a/);
  expect(await isCordoned(sandbox, "a")).toBe(false);
  expect(await appsOn(sandbox, "a")).toEqual(["web"]);
});

test("a run survives a reload, and two browsers steer it together", async ({ ui, sandbox, serve, browser }) => {
  await sandbox.load(HELD_WEB, deployment("api", ["a", "b"]));
  const sluice = await serve(on(sandbox));
  await ui.open(sluice, "/preview?nodes=a");
  await ui.preview.startRun();
  const lanes = [/api-.*Ready on b/, /web-.*Blocked/];
  await expect(ui.run.lanes).toHaveText(lanes);
  await ui.page.reload();
  await expect(ui.run.lanes).toHaveText(lanes);

  const context = await browser.newContext();
  const problems = await watchForProblems(context);
  const other = new Dashboard(await context.newPage());
  await other.open(sluice, new URL(ui.page.url()).pathname);
  await other.button("Pause…").click();
  await expect(other.dialog.root).toContainText("a stays cordoned");
  await other.dialog.confirm();
  await expect(ui.run.state).toHaveText("Paused");

  await liftBudget(sandbox);
  await ui.run.act("Resume");
  for (const { run } of [ui, other]) await expect(run.state).toHaveText("Succeeded");
  expect(await appsOn(sandbox, "a")).toEqual([]);
  expect(problems).toEqual([]);
  await context.close();
});

test("a claimed node is taken over, and a pod deleted past its budget, only when asked", async ({
  ui,
  sandbox,
  serve,
}) => {
  await sandbox.load(HELD_WEB);
  const note = { by: "admin", at: new Date().toISOString(), run: "abandoned", wasCordoned: false };
  await sandbox.api.patch(`${NODES}/a`, {
    metadata: { annotations: { "sluice/cordon": JSON.stringify(note) } },
    spec: { unschedulable: true },
  });
  await ui.open(await serve(on(sandbox)), "/preview?nodes=a");
  await ui.preview.start.click();
  await ui.dialog.checkbox("web").check();
  await expect(ui.dialog.root.getByRole("alert")).toContainText("admin");
  await expect(ui.dialog.submit).toBeDisabled();
  await ui.dialog.checkbox("Take the node over").check();
  await ui.dialog.confirm();

  await ui.run.blockers.getByRole("button", { name: "Delete…" }).click();
  await expect(ui.dialog.root).toContainText("bypasses its disruption budget");
  expect(await appsOn(sandbox, "a")).toEqual(["web"]);
  await ui.dialog.confirm();
  await expect(ui.run.state).toHaveText("Succeeded");
  expect(await appsOn(sandbox, "a")).toEqual([]);
});

test("a roll goes in the order given, and a new risk pauses it until it is ticked", async ({ ui, sandbox, serve }) => {
  await sandbox.load(nodes("a", "b", "c"), deployment("web", ["a", "b"]));
  const observer = await Observer.start(sandbox);
  const sluice = await serve(on(sandbox));
  await ui.signIn(sluice);
  await ui.nodes.select("a", "b");
  await ui.nodes.selection.getByRole("link", { name: "Plan a roll" }).click();
  await expect(ui.preview.plan).toHaveCount(2);
  const [last = "", first = ""] = await ui.preview.plan.allTextContents();
  await ui.button(`Move ${first} earlier`).click();
  await expect(ui.preview.plan).toHaveText([first, last]);
  await ui.preview.startRun();

  const onlyInMaintenance = async (node: string, other: string) => {
    await expect(ui.run.step(node)).toContainText("In maintenance");
    expect(await appsOn(sandbox, node)).toEqual([]);
    expect([await isCordoned(sandbox, node), await isCordoned(sandbox, other)]).toEqual([true, false]);
  };
  await onlyInMaintenance(first, last);
  await sandbox.api.create(deployment("mail", [last], { spec: { nodeSelector: { [HOSTNAME]: last } } }));
  await untilReadyOn(sluice, last, "mail");
  await audit(ui.page);
  await ui.run.act("Maintenance done");

  await expect(ui.run.state).toHaveText("Paused");
  await expect(ui.page.getByRole("region", { name: "New findings" })).toContainText("mail");
  await ui.button("Resume…").click();
  await expect(ui.dialog.submit).toBeDisabled();
  await ui.dialog.tickAll();
  await ui.dialog.confirm();

  await onlyInMaintenance(last, first);
  await ui.run.act("Maintenance done");
  await expect(ui.run.state).toHaveText("Succeeded");
  expect(await isCordoned(sandbox, last)).toBe(false);
  await observer.catchUp();
  observer.stop();
  expect(observer.appsAtZero).toEqual([]);
});

test("the keyboard alone drains a node", async ({ ui, sandbox, serve }) => {
  await sandbox.load(nodes("alpha", "beta"), deployment("cart", ["alpha"]));
  await ui.signIn(await serve(on(sandbox)));
  const { keyboard } = ui.page;
  await expect(ui.nodes.row("alpha")).toBeVisible();
  await keyboard.press("Control+k");
  await keyboard.type("drain alp");
  await expect(ui.page.getByRole("option")).toHaveText(["Preview draining alpha"]);
  await keyboard.press("Enter");

  await ui.tabTo(ui.preview.start);
  await keyboard.press("Enter");
  await expect(ui.dialog.reason).toBeFocused();
  await keyboard.type("By keyboard");
  await ui.tabTo(ui.dialog.checkbox("cart"));
  await keyboard.press("Space");
  await ui.tabTo(ui.dialog.submit);
  await keyboard.press("Enter");

  await expect(ui.run.state).toHaveText("Succeeded");
  await expect(ui.main).toContainText("By keyboard");
  expect(await appsOn(sandbox, "alpha")).toEqual([]);
});
