/** Every control works, and names that differ read differently. */
import { expect, type Locator } from "@playwright/test";
import { deployment, node } from "@/test/builders";
import { post, startRun } from "./cluster";
import { test } from "./fixtures";

const PHONE = { width: 390, height: 844 };

test.use({ timezoneId: "Europe/Berlin" });

const isCut = (name: Locator) =>
  name.evaluate((element) =>
    [element, ...element.querySelectorAll("*")].some(
      ({ scrollWidth, clientWidth }) => clientWidth > 0 && scrollWidth > clientWidth,
    ),
  );

test("verdicts link, counts filter, and search finds what a row says", async ({ ui, serve }) => {
  const sluice = await serve();
  await post(sluice, "/api/nodes/system-a1/cordon");
  await ui.open(sluice, "/?pool=data");
  await ui.nodes.judged();
  await expect(ui.main).toContainText("what pods request, not what they use");
  const safe = ui.main.getByRole("button", { name: /^\d+ safe/ });
  await safe.click();
  await expect(ui.nodes.names).toHaveCount(Number.parseInt(await safe.innerText()));
  await ui.button("Clear").click();
  await ui.nodes.search.fill("cordoned");
  await expect(ui.nodes.names).toHaveText(["system-a1"]);
  await ui.nodes.search.fill("checkout risky");
  await ui.nodes
    .row("general-b1")
    .getByRole("link", { name: /^Risky/ })
    .click();
  await expect(ui.preview.verdict).toHaveText("Risky");

  const grace = ui.page.getByLabel("Grace period");
  await ui.button("More options").click();
  await grace.fill("1.5");
  await grace.press("Enter");
  await expect(grace).toHaveAccessibleDescription(/^It must be whole seconds/);
  await expect(ui.preview.start).toHaveAccessibleDescription(/^Correct “Grace period” first/);
  await expect(ui.preview.verdict).toHaveText("Risky");
  await grace.fill("45");
  await grace.press("Enter");
  expect(await ui.copied(ui.button("Copy link"))).toContain("gracePeriodSeconds=45");

  await startRun(sluice, ["general-a1", "general-a2"], { force: true, deleteEmptyDirData: true });
  await ui.goTo("History");
  await ui.page.getByLabel("Search runs").fill("Roll general-a1");
  await expect(ui.main).toContainText("No run matches");
  await ui.page.getByLabel("Search runs").fill("Drain general-a1 and general-a2");
  await expect(ui.row("Runs", "Drain general-a1 and general-a2")).toBeVisible();
});

test("a link's options are read as flags are, and a roll's own leave a drain's command", async ({ ui, serve }) => {
  await ui.open(await serve(), "/preview?nodes=general-a1&roll=true&timeoutSeconds=5m&soakSeconds=90&pace=slow");
  await expect(ui.main.getByRole("alert")).toContainText("Pace cannot be “slow”. It must be careful or fast.");
  await expect(ui.preview.start).toHaveAccessibleDescription(/^Correct “Pace” first/);
  await expect(ui.button("Download plan")).toBeDisabled();
  await expect(ui.page.getByLabel("Timeout for a node")).toHaveValue("5m");

  await ui.button("Leave it out").click();
  const command = ui.page.getByRole("region", { name: "In a terminal" });
  await expect(command).toContainText("sluice roll general-a1 --timeout 5m --soak 90s");
  await expect(ui.button("Download plan")).toBeEnabled();
  await ui.page.getByRole("radio", { name: "Drain" }).click();
  await expect(command).toContainText("sluice drain general-a1 --timeout 5m");
  await expect(command).not.toContainText("--soak");
});

test("a start in the past and an ambiguous zone are refused, and the opening is said in words", async ({
  ui,
  serve,
}) => {
  const sluice = await serve();
  await ui.open(sluice, "/preview?nodes=general-a1");
  await ui.preview.start.click();
  const { root, submit } = ui.dialog;
  await root.getByRole("radio", { name: "At a set time" }).click();
  await root.getByLabel("Start at").fill("2020-01-06T02:00");
  await expect(root).toContainText(/Monday,? 6 January 2020 at 02:00 \(Europe\/Berlin\) has passed/);
  await expect(submit).toBeDisabled();

  await root.getByRole("radio", { name: "In a window" }).click();
  const zone = root.getByRole("combobox", { name: "Time zone" });
  for (const [typed, answer] of [
    ["BST", "can mean several zones"],
    ["Auckland", "did you mean Pacific/Auckland?"],
  ] as const) {
    await zone.fill(typed);
    await expect(root).toContainText(answer);
    await expect(submit).toBeDisabled();
  }
  await zone.fill("Asia/Tokyo");
  const hour = String((new Date().getUTCHours() + 9 + 12) % 24).padStart(2, "0");
  await root.getByLabel("Opens at").fill(`${hour}:30`);
  await root.getByRole("radio", { name: "Now" }).click();
  await root.getByRole("radio", { name: "In a window" }).click();
  const opening = new RegExp(`next opens on \\w+day.* at ${hour}:30 \\(Asia/Tokyo\\), which is .*Europe/Berlin`);
  await expect(root).toContainText(opening);
  await ui.dialog.confirm();
  await expect(ui.run.card).toContainText(opening);
  await expect(ui.main).not.toContainText("* *");

  const nodes = ["general-c2"];
  const { findings } = await (await post(sluice, "/api/previews", { nodes })).json();
  const late = await post(sluice, "/api/drains", {
    nodes,
    schedule: { startAt: "2020-01-06T02:00:00Z" },
    accept: findings.map(({ id }: { id: string }) => id),
  });
  expect(await late.json()).toMatchObject({ warnings: [expect.stringContaining("starts at once")] });
});

test("on a phone names are whole, the table sorts, and Tab stays in sight", async ({ ui, serveSnapshot }) => {
  const [idle, busy] = ["x-9x9", "x-7q2"].map((end) => `gke-payments-production-default-pool-5f2c81d4-${end}`) as [
    string,
    string,
  ];
  const zone = "northamerica-northeast1-b";
  const tainted = node("tainted", { cpu: 64, taints: [{ key: "gpu", effect: "NoSchedule" }] });
  const sluice = await serveSnapshot(
    node(idle, { zone }),
    node(busy, { zone }),
    tainted,
    deployment("web", [busy], { cpu: 2 }),
  );
  await ui.page.setViewportSize(PHONE);
  await ui.open(sluice, "/");
  await expect(ui.main).toContainText(/Headroom75%\s*6 CPU/);
  await expect(ui.nodes.names.first()).toHaveCSS("font-variant-ligatures", "none");
  expect(await isCut(ui.nodes.names.first())).toBe(false);
  expect(await isCut(ui.nodes.row(idle).getByText(zone))).toBe(false);

  await ui.button("Sort: Node").click();
  await ui.page.getByRole("menuitemradio", { name: "CPU" }).click();
  await expect(ui.nodes.names).toHaveText([idle, "tainted", busy]);
  await expect(ui.nodes.row(busy).getByRole("img", { name: /^CPU: 2 requested/ })).toBeVisible();
  await expect(ui.nodes.table.getByRole("columnheader").getByRole("button")).toHaveText(["Node", "Status"]);

  await ui.nodes.show("Map");
  expect(await isCut(ui.nodes.tiles.getByRole("link", { name: idle, exact: true }))).toBe(false);
});
