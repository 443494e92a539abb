import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { temporaryFolder } from "@/e2e/support/sluice";
import { deployment, node, snapshotOf } from "@/test/builders";
import { audit } from "./audit";
import { test } from "./fixtures";

/** Node b has no room for a's pod. */
const FULL_POOL = [
  ["a", "b"].map((name) => node(name, { labels: { pool: "blue" } })),
  deployment("web", ["a", "b"], { cpu: 3 }),
];

const MANIFESTS = `
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: frozen, namespace: default }
spec: { maxUnavailable: 0, selector: { matchLabels: { app: web } } }
---
apiVersion: v1
kind: Secret
metadata: { name: login }
stringData: { password: not-for-links }
`;

test("nodes, manifests and a loss are supposed, and the link keeps them", async ({
  ui,
  serveSnapshot,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 400/);
  await ui.open(await serveSnapshot(FULL_POOL), "/preview?nodes=a");
  await expect(ui.preview.way).toContainText("Add 1 node like b");
  await ui.button("Add nodes").click();
  const like = ui.page.getByLabel("Like node");
  await like.fill("absent");
  await like.press("Enter");
  await expect(like).toHaveAccessibleDescription("No node has this name.");
  await like.fill("b");
  await like.press("Enter");
  await expect(ui.preview.verdict).toHaveText("Would be safe");
  await expect(ui.page.getByRole("list", { name: "Where their pods go" })).toContainText(/Supposed.*web/);
  await expect(ui.preview.start).toBeDisabled();
  expect(await ui.copied(ui.button("Copy as Markdown"))).toContain("This is a what-if");

  await ui.button("Apply manifests").click();
  const manifests = ui.page.getByRole("textbox", { name: "Manifests" });
  await manifests.fill("kind: [");
  await ui.button("Suppose these manifests").click();
  await expect(manifests).toHaveAccessibleDescription(/is not valid YAML/);
  await manifests.fill(MANIFESTS);
  await ui.button("Suppose these manifests").click();
  await expect(ui.preview.verdict).toHaveText("Would be blocked");

  const link = await ui.copied(ui.button("Copy link"));
  expect(link).not.toContain("not-for-links");
  await expect(ui.page).toHaveURL(/addNodes=b.*#apply=/);
  await ui.page.goto("about:blank");
  await ui.page.goto(link);
  await expect(ui.main.getByRole("alert")).toContainText(/1 more node like b and 2 manifests.*frozen.*login/);
  await expect(ui.preview.verdict).toHaveText("Would be blocked");
  await audit(ui.page);

  await ui.page.goto(link.slice(0, -20));
  await expect(ui.main).toContainText("was the link cut short?");
  await ui.button("Back to the real cluster").click();
  await ui.page.getByRole("checkbox", { name: "Lose this node" }).check();
  await expect(ui.page.getByRole("heading", { level: 1 })).toHaveText("What if: Lose a");
  await expect(ui.preview.verdict).toHaveText("Would be risky");
});

test("an autoscaler's node is drawn as new, and the run says that it waits for it", async ({ ui, serve }) => {
  const path = join(temporaryFolder(), "cluster.json");
  writeFileSync(path, JSON.stringify(snapshotOf(FULL_POOL)));
  await ui.open(await serve(["--snapshot", path, "--autoscaled", "blue=3"]), "/preview?nodes=a");
  await expect(ui.page.getByRole("list", { name: "Where their pods go" })).toContainText(/New node.*web/);
  await ui.preview.startRun();
  await expect(ui.run.lanes).toContainText("waiting for a new node");
});

test("the readiness page names what blocks an upgrade, and exports it", async ({ ui, serve }) => {
  await ui.signIn(await serve());
  await ui.goTo("Readiness");
  await expect(ui.preview.card).toContainText(/Not as it stands.*Of 12 nodes.*rolled one at a time/);
  await ui.page.getByRole("radio", { name: "A drain of each" }).click();
  await expect(ui.preview.card).toContainText(/Not as it stands.*Of 12 nodes.*each drained alone/);
  await expect(ui.row("Workloads", "shop/checkout")).toContainText(/Risky.*will be down.*general-b1/);
  await expect(ui.row("Pools", "general").getByRole("cell")).toContainText(["general", "6", /^\d/]);
  await audit(ui.page);
  expect(await ui.downloaded(ui.button("Download"))).toMatch(/^# Drain check: blocked[^]*shop\/checkout/);

  await ui.row("Zones", "eu-north-1b").getByRole("link").last().click();
  await expect(ui.page.getByRole("heading", { level: 1 })).toHaveText(/^What if: Lose \d+ nodes/);
  await expect(ui.preview.verdict).toHaveText("Would be risky");
});
