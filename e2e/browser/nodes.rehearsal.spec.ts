/** The nodes page leads with what needs a person, and finds what was asked for. */
import { expect } from "@playwright/test";
import { LOAD_BALANCER_LABEL } from "@/lib/api/marks";
import type { NodesReply } from "@/lib/api/nodes";
import { deployment, node, nodes, pod } from "@/test/builders";
import { audit } from "./audit";
import { post } from "./cluster";
import { test } from "./fixtures";

const noted = (daysAgo: number, fields = {}) => ({
  "sluice/cordon": JSON.stringify({
    by: "alice",
    reason: "Bad disk",
    at: new Date(Date.now() - daysAgo * 86_400_000).toISOString(),
    ...fields,
  }),
});

test("nodes in trouble come first, each with one action", async ({ ui, serveSnapshot }) => {
  const sluice = await serveSnapshot(
    node("well"),
    node("dead", { dead: true }),
    node("sick", {
      patch: {
        status: {
          conditions: [
            { type: "Ready", status: "True" },
            { type: "DiskPressure", status: "True" },
          ],
        },
      },
    }),
    node("spot", { taints: [{ key: "aws-node-termination-handler/spot-itn", effect: "NoSchedule" }] }),
    node("forgotten", { unschedulable: true, annotations: noted(4) }),
    node("recent", { unschedulable: true, annotations: noted(0) }),
    node("unlisted", {
      labels: { [LOAD_BALANCER_LABEL]: "true" },
      annotations: noted(1, { restore: { [LOAD_BALANCER_LABEL]: null } }),
    }),
  );
  await ui.open(sluice, "/");
  const rows = ui.page.getByRole("table", { name: "Needs attention" }).getByRole("rowgroup").getByRole("row");
  await expect(rows).toHaveText([
    /^spotIt has a termination notice.*Drain within 2m…$/,
    /^deadIts kubelet is silent.*Recover its pods…$/,
    /^sickIt has DiskPressure.*Move its pods…$/,
    /^unlisted.*load balancers send it no traffic\. Uncordon…$/,
    /^forgottenIt has been cordoned for 4d\. Cordoned by alice.*Bad diskUncordon…$/,
  ]);
  await audit(ui.page);

  await ui.nodes.search.fill("ready");
  await expect(ui.nodes.names).toHaveText(["forgotten", "recent", "sick", "spot", "unlisted", "well"]);
  await ui.row("Needs attention", "unlisted").getByRole("button").click();
  await ui.dialog.confirm();
  await expect(rows).toHaveCount(4);
  await rows.getByRole("link", { name: "Drain within 2m" }).click();
  await expect(ui.page.getByLabel("The node is lost in")).toHaveValue("2m");
  await ui.visit("/nodes/dead");
  await expect(ui.main.getByRole("alert")).toContainText("Its kubelet is silent.");
});

test("headroom, the palette, a node's pods and an outdated verdict read true", async ({
  ui,
  serveSnapshot,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 404/, /net::ERR_/);
  const sluice = await serveSnapshot(
    nodes("gpu-node-10", "node-1"),
    deployment("web", ["node-1"], { cpu: 3 }),
    pod("done", "node-1", { cpu: 1, phase: "Succeeded" }),
  );
  await ui.open(sluice, "/");
  await expect(ui.header.getByText("nothing real is changed")).toBeVisible();
  await expect(ui.main).toContainText(/Headroom63%/);
  await post(sluice, "/api/nodes/node-1/cordon");
  await expect(ui.main).toContainText(/Headroom50%/);

  await ui.page.keyboard.press("Control+k");
  await ui.page.keyboard.type("open node-1");
  await ui.page.keyboard.press("Enter");
  await expect(ui.page.getByRole("heading", { level: 1 })).toHaveText("node-1");
  await expect(ui.row("Pods", "done")).toContainText(/Succeeded NoneNone$/);
  await ui.page.setViewportSize({ width: 390, height: 844 });
  await expect(ui.row("Pods", "web").getByText(/^3 CPU/)).toBeVisible();

  await ui.visit("/nodes/%E0%A4%A");
  await expect(ui.main).toContainText("Nothing is at this address");
  expect((await sluice.fetch("/api/nodes/%E0%A4%A/detail")).status).toBe(400);

  // The mark lasts only until the next verdict, so the stream is held at such a moment.
  const reply: NodesReply = await (await sluice.fetch("/api/nodes")).json();
  const drain = { verdict: "safe", headline: "safe", cause: "", outdated: true };
  const patch = { ...reply, reset: true, removed: [], nodes: reply.nodes.map((row) => ({ ...row, drain })) };
  await ui.page.route("**/api/nodes/stream*", (route) =>
    route.fulfill({ contentType: "text/event-stream", body: `data: ${JSON.stringify(patch)}\n\n` }),
  );
  await ui.visit("/");
  await expect(ui.nodes.row("node-1").getByRole("link", { name: "Was safe" })).toBeVisible();
  await expect(ui.main).toContainText("Checking 2 again");
});
