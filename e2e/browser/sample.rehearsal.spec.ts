import { expect } from "@playwright/test";
import { audit } from "./audit";
import { test } from "./fixtures";

test("nodes can be searched, filtered, sorted and selected, and the URL keeps it all", async ({
  ui,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 400/);
  await ui.signIn(await serve());
  await expect(ui.nodes.names).toHaveCount(12);
  await expect(ui.header).toContainText("Rehearsal");
  await expect(ui.nodes.row("general-a1")).toContainText("Safe");
  await expect(ui.nodes.row("general-b1")).toContainText(/Risky.*checkout/);
  await expect(ui.nodes.row("data-c1")).toContainText("Blocked");

  await ui.nodes.selector.fill("pool in (");
  await expect(ui.page.getByRole("search").getByRole("alert")).toContainText("not a label selector");
  await expect(ui.main).toContainText("No node matches");
  await ui.button("Clear filters").click();

  await ui.nodes.selector.fill("pool in (general, system)");
  await ui.nodes.filter("Kubelet", "v1.33.5");
  await ui.nodes.search.fill("north-1B");
  await ui.nodes.sortBy("Node");
  await expect(ui.nodes.names).toHaveText(["general-b2", "general-b1"]);
  await ui.nodes.select("all nodes shown");
  await expect(ui.page).toHaveURL(/selected=/);
  await ui.page.reload();
  await expect(ui.nodes.names).toHaveText(["general-b2", "general-b1"]);

  await ui.button("Clear").click();
  await expect(ui.nodes.selection).toContainText("2 selected");
  await audit(ui.page);
  await ui.nodes.show("Map");
  await ui.nodes.show("By pool");
  await expect(ui.page.getByRole("region", { name: "Node map" }).getByRole("heading")).toHaveText([
    "data",
    "general",
    "system",
  ]);
  await expect(ui.nodes.tiles).toHaveCount(12);
  await audit(ui.page);

  await ui.page.keyboard.press("Control+k");
  await expect(ui.page.getByRole("option").first()).toBeVisible();
  await audit(ui.page);
  await ui.page.keyboard.type("open data-a1");
  await ui.page.keyboard.press("Enter");
  await expect(ui.row("Pods", "postgres-0")).toBeVisible();
  await expect(ui.main).toContainText("dedicated=data:NoSchedule");
  await audit(ui.page);
});

test("one click applies a remedy, and the link, the command and the Markdown follow", async ({ ui, serve }) => {
  await ui.open(await serve(), "/preview?nodes=general-b1");
  await expect(ui.preview.verdict).toHaveText("Risky");
  const checkout = ui.row("Workloads", "shop/checkout").getByRole("cell");
  await expect(checkout).toContainText(["checkout", "1", "0", "1", /about \d+s/]);
  await audit(ui.page);
  expect(await ui.copied(ui.button("Copy as Markdown"))).toMatch(/^#[^]*checkout/);

  const command = ui.page.getByRole("region", { name: "In a terminal" }).getByRole("button");
  expect(await ui.copied(command)).toMatch(/^sluice drain general-b1 --accept outage-\w+$/);
  await expect(ui.preview.way).toContainText("Then it is safe.");
  await expect(ui.preview.finding("checkout")).not.toContainText("--");
  await ui.preview.finding("checkout").getByRole("button", { name: "Turn on Surge" }).click();
  await expect(ui.preview.verdict).toHaveText("Safe");
  await expect(checkout).toContainText(["checkout", "1", "1", "1", "by surge"]);
  expect(await ui.copied(command)).toBe("sluice drain general-b1 --surge");

  await expect(ui.page).toHaveURL(/surge=true/);
  await ui.page.goto(await ui.copied(ui.button("Copy link")));
  await expect(ui.preview.verdict).toHaveText("Safe");
  await expect(ui.row("Pods", "kube-proxy")).toBeHidden();
  await ui.button("3 daemon pods").click();
  await expect(ui.row("Daemon pods", "kube-proxy")).toContainText("Stays");
});

test("a roll of a pool is planned, and waits for its window", async ({ ui, serve }) => {
  const sluice = await serve();
  await ui.open(sluice, "/?pool=general");
  await ui.page.getByRole("link", { name: "Plan a roll of 6 workers" }).click();
  await expect(ui.preview.plan).toHaveCount(6);
  await expect(ui.main).toContainText(/The cluster can bear \d nodes? away at once/);
  await expect(ui.preview.start).toBeEnabled();
  await audit(ui.page);

  await ui.preview.start.click();
  await ui.dialog.tickAll();
  await ui.dialog.root.getByRole("radio", { name: "In a window" }).click();
  const hour = (new Date().getUTCHours() + 12) % 24;
  await ui.dialog.root.getByLabel("Opens at").fill(`${String(hour).padStart(2, "0")}:30`);
  await ui.dialog.root.getByLabel("Time zone").fill("UTC");
  await ui.dialog.root.getByRole("button", { name: "Wed" }).click();
  await audit(ui.page);
  await ui.dialog.confirm();

  await expect(ui.run.state).toHaveText("Queued");
  const { drains } = await (await sluice.fetch("/api/drains")).json();
  expect(drains[0].schedule).toEqual({
    window: { cron: `30 ${hour} * * MON,TUE,THU,FRI`, durationSeconds: 4 * 3600, timeZone: "UTC" },
  });
});

test("a hidden tab gives its connection up, and catches up when it is shown", async ({ ui, serve }) => {
  const sluice = await serve();
  const stream = ui.page.waitForRequest("**/api/nodes/stream");
  await ui.open(sluice, "/");
  await expect(ui.nodes.row("data-a1")).toContainText("Ready");
  const setVisibility = (state: string) =>
    ui.page.evaluate((value) => {
      Object.defineProperty(document, "visibilityState", { value, configurable: true });
      Object.defineProperty(document, "hidden", { value: value === "hidden", configurable: true });
      document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
    }, state);

  await setVisibility("hidden");
  const request = await stream;
  await expect.poll(() => request.failure()?.errorText).toBe("net::ERR_ABORTED");
  await sluice.fetch("/api/nodes/data-a1/cordon", { method: "POST" });
  await setVisibility("visible");
  await expect(ui.nodes.row("data-a1")).toContainText("Cordoned");
  await expect(ui.header.getByRole("alert")).toBeHidden();
});

test("what is forbidden, missing or mistyped says so", async ({ ui, serve, expectedErrors }) => {
  expectedErrors.push(/status of 40[04]/);
  const sluice = await serve(["--read-only"]);
  expect(await (await sluice.fetch("/history")).text()).toContain("Rehearsal</span>");
  await ui.open(sluice, "/preview?nodes=general-a1");
  await expect(ui.preview.verdict).toHaveText("Safe");
  await ui.preview.start.click({ force: true });
  await expect(ui.page.getByRole("tooltip")).toContainText("read-only");
  await expect(ui.dialog.root).toBeHidden();

  for (const [path, words] of [
    ["/preview?nodes=absent", /absent/],
    ["/preview", /No node is chosen/],
    ["/nodes/absent", /Not found|cannot be done/],
    ["/drains/absent", /Not found/],
    ["/nowhere", /Nothing is at this address/],
    ["/history", /No drains yet/],
  ] as const) {
    await ui.visit(path);
    await expect(ui.main.locator(".card").first()).toContainText(words);
    await expect(ui.header).toContainText("Rehearsal");
  }
  await audit(ui.page);
});
