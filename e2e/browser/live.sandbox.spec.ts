import { expect } from "@playwright/test";
import { budget, deployment, nodes } from "@/test/builders";
import { audit } from "./audit";
import { HELD_WEB, on, untilReadyOn } from "./cluster";
import { test } from "./fixtures";

test("the preview and its dialog follow the cluster, and nothing that is being read moves", async ({
  ui,
  sandbox,
  serve,
}) => {
  await sandbox.load(HELD_WEB, nodes("c"), deployment("cart", ["a"]));
  const sluice = await serve(on(sandbox));
  let previews = 0;
  ui.page.on("request", (request) => void (previews += Number(/\/api\/previews\?/.test(request.url()))));
  await ui.open(sluice, "/preview?nodes=a");
  await ui.preview.settled();
  await expect(ui.preview.verdict).toHaveText("Blocked");

  const before = previews;
  await sandbox.kubectl("run", "elsewhere", "--image=none", '--overrides={"spec":{"nodeName":"c"}}');
  await untilReadyOn(sluice, "c", "elsewhere");
  await ui.preview.start.click();
  await ui.dialog.tickAll();
  const cart = ui.dialog.checkbox("cart");
  const place = await cart.boundingBox();

  const setBudget = (minAvailable: number) => sandbox.api.patch(budget("web", {}), { spec: { minAvailable } });
  expect(previews).toBe(before);
  await setBudget(1);
  await expect(ui.dialog.checkbox(/web.*Resolved/)).toBeDisabled();
  await expect(cart).toBeChecked();
  expect(await cart.boundingBox()).toEqual(place);

  await setBudget(2);
  await expect(ui.dialog.checkbox(/web.*New/)).not.toBeChecked();
  await expect(ui.dialog.submit).toBeDisabled();
  await ui.dialog.dismiss();

  await test.step("a fix's command does what it said", async () => {
    await ui.preview.settled();
    const fix = ui.preview.finding("cart").getByRole("group", { name: /Run 2 replicas/ });
    await ui.preview
      .finding("cart")
      .getByRole("button", { name: /other fix/ })
      .click();
    const command = await ui.copied(fix.getByRole("button", { name: "Copy command" }));
    const [program, ...args] = command.split(" ").map((word) => word.replace(/^'|'$/g, ""));
    expect([program, ...args.slice(0, 2)]).toEqual(["kubectl", "--context", "sandbox"]);
    await sandbox.kubectl(...args);
    await expect(ui.preview.findings).toContainText([/^BlockerNew.*web/, /^Resolved.*cart/]);
    await expect(ui.preview.card).toContainText("Changed: 1 new, 1 resolved");
    await audit(ui.page);
  });

  await setBudget(1);
  await expect(ui.preview.card).toContainText(/^SafeChanged: was blocked/);
});
