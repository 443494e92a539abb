import { expect, type Page, type Route } from "@playwright/test";
import { budget, deployment, HOSTNAME, node, ZONE } from "@/test/builders";
import { audit } from "./audit";
import { test } from "./fixtures";

const MARKUP = `<img src=x onerror="document.title='run'"><b>bold</b>`;
const MOST_ROWS = 60;

const scrollToEnd = (page: Page) => page.evaluate(() => scrollTo(0, document.documentElement.scrollHeight));

test("markup stays text, and the longest names break no layout", async ({ ui, serveSnapshot }) => {
  const long = (letter: string, length: number) => letter.repeat(length);
  const [first, second] = [long("a", 253), long("b", 253)];
  const [namespace, app] = [long("n", 63), long("w", 200)];
  const labels = { [ZONE]: long("z", 63), pool: MARKUP };
  const note = JSON.stringify({ by: MARKUP, reason: long("r", 500), at: new Date().toISOString() });
  const sluice = await serveSnapshot(
    node(first, { labels, kernelVersion: MARKUP, unschedulable: true, annotations: { "sluice/cordon": note } }),
    node(second, { labels }),
    deployment(app, [first], { namespace }),
    budget(app, { minAvailable: 1 }, { namespace }),
    deployment(MARKUP, [first], { spec: { nodeSelector: { [HOSTNAME]: first } } }),
  );
  const showsMarkupAsText = async () => {
    await expect(ui.main).toContainText(MARKUP);
    await expect(ui.page.locator("main img, main b")).toHaveCount(0);
    await audit(ui.page);
  };

  await ui.open(sluice, "/");
  await expect(ui.nodes.row(first)).toContainText("Blocked");
  await showsMarkupAsText();
  await ui.nodes.show("Map");
  await showsMarkupAsText();
  await ui.visit(`/nodes/${first}`);
  await showsMarkupAsText();
  await ui.page.getByRole("link", { name: "Preview drain" }).click();
  await expect(ui.preview.verdict).toHaveText("Blocked");
  await showsMarkupAsText();
  await ui.preview.startRun(MARKUP + long("r", 400));
  const clock = ui.run.outages.getByRole("timer");
  await expect(clock).not.toHaveText(await clock.innerText());
  await expect(ui.run.blockers).toHaveCount(1);
  await showsMarkupAsText();
});

test("5,000 nodes and a drain of 3,000 pods draw only the rows in view", async ({ ui, serveSnapshot }) => {
  const names = Array.from({ length: 5000 }, (_, index) => `node-${index + 1}`);
  const busy = names.slice(0, 30);
  const sluice = await serveSnapshot(
    names.map((name, index) => node(name, { zone: `zone-${index % 3}` })),
    Array.from({ length: 100 }, (_, index) => [
      deployment(`app-${index}`, busy, { cpu: "10m" }),
      budget(`app-${index}`, { maxUnavailable: 0 }),
    ]),
  );
  const isBoundedAndEndsWith = async (rows: typeof ui.nodes.names, last: string) => {
    await expect(rows.first()).toBeVisible();
    expect(await rows.count()).toBeLessThan(MOST_ROWS);
    await expect(async () => {
      await scrollToEnd(ui.page);
      await expect(rows.last()).toContainText(last, { timeout: 500 });
    }).toPass();
    expect(await rows.count()).toBeLessThan(MOST_ROWS);
  };

  await ui.open(sluice, "/");
  await expect(ui.nodes.table).toHaveAttribute("aria-rowcount", "5001");
  await isBoundedAndEndsWith(ui.nodes.names, "node-5000");
  await ui.nodes.show("Map");
  await isBoundedAndEndsWith(ui.nodes.tiles, "node-4998");

  await ui.visit(`/preview?nodes=${busy}&parallel=30`);
  await ui.preview.start.click();
  await ui.dialog.checkbox(/^All \d+ above/).check();
  await ui.dialog.confirm();
  await expect(ui.page.getByRole("table", { name: "Timeline" })).toHaveAttribute("aria-rowcount", "3001");
  await isBoundedAndEndsWith(ui.run.lanes, "app-99-");
  expect(await ui.run.blockers.count()).toBeLessThan(MOST_ROWS);
});

test("a roll is planned once, and shows how far the planning is", async ({ ui, serveSnapshot }) => {
  const sluice = await serveSnapshot(node("a"), node("b"), node("c"));
  const trackOf = (route: Route) => new URL(route.request().url()).searchParams.get("track");
  let held: Route | undefined;
  let plans = 0;
  await ui.page.route("**/api/previews?*", (route) => (plans++ > 0 ? route.continue() : void (held = route)));
  await ui.page.route("**/api/previews/progress?*", (route) =>
    held && trackOf(held) === trackOf(route)
      ? route.fulfill({ json: { progress: { done: 2, total: 3, first: [["b"], ["a"]] } } })
      : route.continue(),
  );

  await ui.open(sluice, "/preview?nodes=a,b,c&roll=true");
  await expect(ui.main).toContainText("Planning the roll: 2 of 3 nodes. First b, then a");
  await held!.continue();
  await expect(ui.preview.verdict).toHaveText("Safe");
  await expect(ui.main).not.toContainText("Planning the roll");
  await expect(ui.main).toContainText("Live · made");
  expect(plans).toBe(1);
});
