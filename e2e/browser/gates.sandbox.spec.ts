import { expect } from "@playwright/test";
import { daemonSet, deployment, nodes } from "@/test/builders";
import { audit } from "./audit";
import { isCordoned, on, startRun } from "./cluster";
import { test } from "./fixtures";

test("a node that comes back broken shows its gates, and goes on only once they are waived", async ({
  ui,
  sandbox,
  serve,
}) => {
  await sandbox.load(nodes("a", "b"), deployment("web", ["a", "b"]), daemonSet("ingress"));
  const sluice = await serve(on(sandbox));
  const id = await startRun(sluice, ["a"], { roll: true, maintenanceEnds: "reboot", nodeTimeoutSeconds: 5 });
  await ui.open(sluice, `/drains/${id}`);
  await expect(ui.run.step("a")).toContainText("In maintenance");
  await sandbox.reboot("a", { conditions: ["KernelDeadlock"], nodeInfo: { kernelVersion: "6.9" } });

  await expect(ui.run.state).toHaveText("Paused");
  await expect(ui.run.card).toContainText("67%");
  const gates = ui.page.getByRole("listitem", { name: "Gates of a" });
  await expect(gates).toContainText(/Conditions: not passed.*KernelDeadlock=True.*→ 6\.9.*Rebooted/);
  expect(await isCordoned(sandbox, "a")).toBe(true);
  await audit(ui.page);

  await ui.page.getByRole("button", { name: "Cancel…" }).click();
  await expect(ui.dialog.root).toContainText("a stays cordoned.");
  await ui.page.keyboard.press("Escape");

  await ui.run.act("Waive");
  await expect(gates).toContainText("Conditions: waived by");
  await expect(ui.run.state).toHaveText("Succeeded");
  expect(await isCordoned(sandbox, "a")).toBe(false);
});
