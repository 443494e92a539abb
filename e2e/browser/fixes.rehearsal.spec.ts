/** From a finding to a safe drain. */
import { expect } from "@playwright/test";
import { budget, deployment, job, node, nodes } from "@/test/builders";
import { audit } from "./audit";
import { test } from "./fixtures";

test("alike findings are one entry, and the shortest way to safe can be tried", async ({ ui, serveSnapshot }) => {
  const sluice = await serveSnapshot(
    nodes("a", "b"),
    ["cart", "mail", "search"].map((app) => deployment(app, ["a"])),
    deployment("web", ["a", "b"]),
    budget("web", { minAvailable: 2 }, { patch: { metadata: { labels: { "app.kubernetes.io/managed-by": "Helm" } } } }),
  );
  await ui.open(sluice, "/preview?nodes=a");
  await ui.preview.settled();
  await expect(ui.preview.findings).toHaveText([/^Blocker.*web/, /^RiskOutage: 3 workloads.*cart.*mail.*search/]);
  await expect(ui.preview.finding("Outage").getByRole("button", { name: "Turn on Surge" })).toHaveCount(1);
  await ui.preview.findings.first().getByRole("button", { name: "1 other fix" }).click();
  await expect(ui.preview.findings.first()).toContainText(/Helm manages it.*kind: PodDisruptionBudget/s);
  await expect(ui.preview.way).toContainText(/Turn on surge.*Then it is safe/);
  await audit(ui.page);

  await ui.preview.way.getByRole("button", { name: "Try it" }).click();
  await expect(ui.preview.verdict).toHaveText("Would be safe");
  await expect(ui.preview.start).toHaveAccessibleDescription(/No run starts from a what-if/);
  await expect(ui.button("Download plan")).toBeDisabled();
  await expect(ui.page.getByRole("region", { name: "To make it so" })).toContainText("kubectl");
  await expect(ui.page).toHaveURL(/surge=true.*#apply=/);
  await ui.page.goBack();
  await expect(ui.preview.verdict).toHaveText("Blocked");
  await expect(ui.page.getByRole("checkbox", { name: /^Surge/ })).not.toBeChecked();
  await ui.page.goForward();
  await expect(ui.preview.verdict).toHaveText("Would be safe");
  await ui.button("Back to the real cluster").click();
  await expect(ui.preview.verdict).toHaveText("Blocked");
});

test("an option that removes a protection is asked about, with its control at hand", async ({ ui, serveSnapshot }) => {
  const sluice = await serveSnapshot(
    nodes("a", "b"),
    deployment("web", ["a", "b"], { emptyDir: "/var/lib/data" }),
    budget("web", { minAvailable: 2 }),
  );
  await ui.open(sluice, "/preview?nodes=a&disableEviction=true&gracePeriodSeconds=5&podSelector=app=absent");
  await expect(ui.preview.card).toContainText(/Risky.*drains nothing/);
  const selector = ui.preview.finding("Nothing would be drained").getByLabel("Only pods that match");
  await selector.fill("");
  await selector.press("Enter");

  await expect(ui.preview.finding("loses local data")).toContainText(/web/);
  await expect(ui.preview.finding("is bypassed")).toContainText("Turn off “Bypass disruption budgets”");
  await ui.preview.start.click();
  await ui.dialog.checkbox("is bypassed").check();
  await expect(ui.dialog.checkbox("may be killed")).not.toBeChecked();
  await expect(ui.dialog.submit).toBeDisabled();
  await ui.dialog.tickAll();
  await ui.dialog.confirm();
  await expect(ui.run.card).toBeVisible();
});

test("a plan is downloaded and opened, and accepts only what it held", async ({ ui, serveSnapshot }) => {
  const sluice = await serveSnapshot(nodes("a", "b"), deployment("cart", ["a"]), deployment("mail", ["a"]));
  await ui.open(sluice, "/preview?nodes=a&pace=fast");
  const text = await ui.downloaded(ui.button("Download plan"));
  const plan = JSON.parse(text);
  await ui.goTo("Nodes");
  await ui.openPlan("short.json", text.slice(0, 200));
  await expect(ui.main.getByRole("alert")).toContainText("short.json is cut short");

  await ui.openPlan("prod.json", JSON.stringify({ ...plan, cluster: { uid: "another", context: "prod" } }));
  await expect(ui.preview.start).toHaveAccessibleDescription(/prod.json is for another cluster: prod/);

  await ui.goTo("Nodes");
  const findings = plan.findings.filter(({ title }: { title: string }) => !title.includes("mail"));
  await ui.openPlan("plan.json", JSON.stringify({ ...plan, findings }));
  await expect(ui.main.getByRole("alert")).toContainText(/accepts 1 finding\. 1 not in it: default\/mail/);
  await ui.preview.start.click();
  await expect(ui.dialog.checkbox("cart")).toBeChecked();
  await expect(ui.dialog.submit).toBeDisabled();
  await ui.dialog.checkbox(/mail.*New/).check();
  await ui.dialog.confirm();
  await expect(ui.main).toContainText("fast pace");
});

test("a run lets a Job finish, and shows its age and deadline", async ({ ui, serveSnapshot }) => {
  await ui.open(await serveSnapshot(node("a"), node("b"), job("build", ["a"])), "/preview?nodes=a");
  await expect(ui.preview.verdict).toHaveText("Risky");
  await ui.button("Let work finish").click();
  const wait = ui.page.getByRole("region", { name: "Options" }).getByLabel("Wait for Jobs");
  await wait.fill("20m");
  await wait.press("Enter");
  await expect(ui.preview.verdict).toHaveText("Safe");
  await expect(ui.page.getByRole("region", { name: "In a terminal" })).toContainText("--wait-for-jobs 20m");
  await ui.preview.startRun();

  const row = ui.row("Work to finish", "build");
  await expect(row.getByRole("timer")).toHaveText(/^\d+[dy]/);
  await expect(row).toContainText(/The wait is up in (19|20)m/);
  await audit(ui.page);
  await row.getByRole("button", { name: "Evict…" }).click();
  await expect(ui.dialog.root).toContainText("Its unfinished work is lost.");
  await ui.dialog.confirm();
  await expect(row).toBeHidden();
});
