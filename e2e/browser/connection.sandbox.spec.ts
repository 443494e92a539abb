import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { dump, load } from "js-yaml";
import { FaultProxy } from "@/e2e/support/fault-proxy";
import { temporaryFolder } from "@/e2e/support/sluice";
import { deployment, evictionPolicy, nodes } from "@/test/builders";
import { audit } from "./audit";
import { appsOn, HELD_WEB, isCordoned, liftBudget, on } from "./cluster";
import { test } from "./fixtures";

test("the page says that it lost its server, and picks the run up by itself", async ({
  ui,
  sandbox,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/net::ERR_/);
  await sandbox.load(HELD_WEB);
  const args = [...on(sandbox), "--data-dir", temporaryFolder()];
  const sluice = await serve(args);
  await ui.open(sluice, "/preview?nodes=a");
  await ui.preview.startRun();
  await expect(ui.run.blockers).toHaveCount(1);

  sluice.process.kill("SIGKILL");
  await expect(ui.header.getByRole("alert")).toContainText(/Connection to Sluice lost\. What you see is \d+s old/);
  await expect(ui.run.blockers).toHaveCount(1);

  await liftBudget(sandbox);
  await serve([...args, "--port", new URL(sluice.url).port], { env: { SLUICE_TOKEN: sluice.token } });
  await expect(ui.run.state).toHaveText("Succeeded");
  await expect(ui.header.getByRole("alert")).toBeHidden();
  expect(await appsOn(sandbox, "a")).toEqual([]);
});

test("nothing is called safe or can start before the API server's check, or on stale data", async ({
  ui,
  sandbox,
  serve,
}) => {
  await sandbox.load(nodes("a", "b"), deployment("web", ["a", "b"]));
  const proxy = await FaultProxy.start(sandbox);
  const sluice = await serve(["--kubeconfig", proxy.kubeconfig]);
  let answer = (): void => {};
  const held = new Promise<void>((resolve) => (answer = resolve));
  await ui.page.route(/\/api\/previews\?(?!.*serverCheck)/, (route) => held.then(() => route.continue()));

  await ui.open(sluice, "/preview?nodes=a");
  await expect(ui.row("Pods", "web-")).toContainText("Moves to b");
  await expect(ui.preview.verdict).toHaveText("Checking");
  await expect(ui.preview.card).not.toContainText(/safe/i);
  await expect(ui.preview.start).toBeDisabled();
  answer();
  await expect(ui.preview.verdict).toHaveText("Safe");
  await expect(ui.preview.start).toBeEnabled();

  const reconnect = proxy.on(/./, { lose: "request" });
  proxy.dropWatches();
  await expect(ui.header.getByRole("alert")).toContainText(/The cluster is out of reach\. What you see is \d+s old/);
  await expect(ui.preview.start).toBeDisabled();
  await audit(ui.page);
  reconnect();
  await expect(ui.header.getByRole("alert")).toBeHidden();

  await sandbox.load(evictionPolicy("freeze", "A change freeze is on"));
  await ui.preview.card.getByRole("button", { name: "Preview again" }).click();
  await expect(ui.preview.verdict).toHaveText("Blocked");
  await expect(ui.preview.finding("A change freeze is on")).toBeVisible();
  await proxy.stop();
});

test("each context shows its own cluster with its own rights", async ({ ui, sandbox, serve, expectedErrors }) => {
  // The first answer to the uncordon of a drained node says what it waits for.
  expectedErrors.push(/status of 409/);
  expectedErrors.push(/status of 403/);
  await sandbox.load(nodes("a", "b"));
  const read = (path: string) => load(readFileSync(path, "utf8")) as Record<string, { name: string; user: object }[]>;
  const { clusters, users } = read(sandbox.kubeconfig);
  const guest = read(sandbox.kubeconfigFor({ user: "guest", groups: [] })).users[0].user;
  const context = (name: string, user: string) => ({ name, context: { cluster: clusters[0].name, user } });
  const path = join(temporaryFolder(), "config");
  const contexts = [context("locked", "guest"), context("staging", users[0].name)];
  writeFileSync(
    path,
    dump({ clusters, users: [...users, { name: "guest", user: guest }], contexts, "current-context": "locked" }),
  );

  await ui.signIn(await serve(["--kubeconfig", path]));
  await expect(ui.main.getByRole("alert")).toContainText(/You may not see this.*list/);
  await audit(ui.page);

  await ui.header.getByRole("button", { name: "Cluster: locked" }).click();
  await ui.page.getByRole("menuitemradio", { name: "staging" }).click();
  await ui.nodes.row("a").getByRole("link", { name: "a", exact: true }).click();
  await ui.button("Cordon…").click();
  await expect(ui.dialog.root).toContainText("In staging");
  await ui.dialog.reason.fill("Bad disk");
  await ui.dialog.confirm();
  await expect(ui.main.getByRole("alert")).toContainText(/Cordoned by .*Bad disk/);
  expect(await isCordoned(sandbox, "a")).toBe(true);

  await ui.run.act("Uncordon");
  await expect(ui.button("Cordon…")).toBeVisible();
  expect(await isCordoned(sandbox, "a")).toBe(false);
});
