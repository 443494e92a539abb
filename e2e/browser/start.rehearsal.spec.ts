/** The start dialog says what will happen, and nothing that was typed or clicked is dropped. */
import { expect } from "@playwright/test";
import { deployment, nodes, pod } from "@/test/builders";
import { audit } from "./audit";
import { HELD_WEB, startRun } from "./cluster";
import { test } from "./fixtures";

test("the table and the preview give one answer, and the dialog asks for consent", async ({ ui, serveSnapshot }) => {
  const sluice = await serveSnapshot(
    nodes("a", "b", "c"),
    deployment("web", ["a", "b"], { emptyDir: "/tmp" }),
    pod("lone", "c"),
  );
  const command = ui.page.getByRole("region", { name: "In a terminal" });
  await ui.open(sluice, "/");
  await expect(ui.nodes.row("a")).toContainText("Safe");
  await expect(ui.nodes.row("c")).toContainText("Risky loses lone");
  await ui.nodes.preview("c");
  await expect(ui.preview.verdict).toHaveText("Risky");
  await expect(command).toContainText(/sluice drain c --force --accept unmanaged-pod-\w+/);

  await ui.visit("/preview?nodes=a&deleteEmptyDirData=true&force=true");
  await expect(ui.preview.verdict).toHaveText("Safe");
  const plan = JSON.parse(await ui.downloaded(ui.button("Download plan")));
  expect(plan.options).toMatchObject({ deleteEmptyDirData: true, force: false });

  await ui.button("More options").click();
  const timeout = ui.page.getByLabel("Timeout for a node");
  await timeout.fill("soon");
  await ui.preview.start.click();
  await expect(ui.preview.start).toHaveAccessibleDescription(/^Correct “Timeout for a node” first/);
  await timeout.fill("4m");
  await timeout.press("Enter");
  await ui.preview.settled();
  await expect(ui.dialog.root).toBeHidden();
  await timeout.fill("6m");
  expect(await ui.copied(ui.button("Copy as Markdown"))).toContain("--timeout 6m");
  await timeout.fill("7m");
  expect(await ui.copied(command.getByRole("button"))).toBe("sluice drain a --delete-emptydir-data --timeout 7m");
  await timeout.fill("5m");
  await ui.preview.start.click();
  await expect(ui.dialog.submit).toHaveAccessibleDescription("Tick “Delete emptyDir data” first.");
  await ui.dialog.dismiss();

  await ui.preview.start.dblclick({ delay: 50 });
  await expect(ui.dialog.root.getByRole("checkbox")).toHaveAccessibleName(/Needed for default\/web/);
  await audit(ui.page);
  await ui.dialog.tickAll();
  await ui.dialog.confirm();
  const { drains } = await (await sluice.fetch("/api/drains")).json();
  expect(drains).toMatchObject([{ options: { timeoutSeconds: 300, deleteEmptyDirData: true, force: false } }]);
});

test("a start behind another run says so, and one whose reply is lost is looked up", async ({
  ui,
  serveSnapshot,
  expectedErrors,
}) => {
  expectedErrors.push(/net::ERR_/);
  const sluice = await serveSnapshot(HELD_WEB, nodes("c", "d", "e"), deployment("cart", ["e"]));
  await startRun(sluice, ["a"]);
  await ui.open(sluice, "/preview?nodes=d,e&roll=true&parallel=2&order=given");
  await expect(ui.row("Roll plan", "cart goes down").getByRole("cell").nth(1)).toHaveText("de");

  await ui.visit("/preview?nodes=c");
  await ui.preview.start.click();
  const { root, submit } = ui.dialog;
  await root.getByRole("radio", { name: "At a set time" }).click();
  await root.getByLabel("Start at").fill(`${new Date().getFullYear() + 1}-01-06T02:00`);
  await expect(root).toContainText(/Starts on .* Another run is in progress/);
  await root.getByRole("radio", { name: "In a window" }).click();
  await root.getByLabel("Hours open").fill("168");
  await expect(root).toContainText(/The window is open now\..*This will not start now/);
  await expect(submit).toHaveText("Queue drain");
  await root.getByRole("radio", { name: "Now" }).click();

  let arrives = false;
  await ui.page.route(/\/api\/drains(\?|$)/, async (route) => {
    if (route.request().method() !== "POST") return route.continue();
    if (arrives) await route.fetch();
    await route.abort();
  });
  await submit.click();
  await expect(root).toContainText(/Not done\..*no run has started/);

  arrives = true;
  await ui.page.route("**/api/drains/call-off*", (route) => route.abort());
  await submit.click();
  await expect(root).toContainText("The run may have started.");
  await expect(ui.page.locator("header")).toContainText("+1");
  await expect(root).not.toContainText(/Another run has claimed|Not done/);
  await ui.page.unroute("**/api/drains/call-off*");
  await expect(ui.run.state).toHaveText("Queued");
});
