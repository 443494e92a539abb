/** A page catches up with the cluster by itself. */
import { expect } from "@playwright/test";
import { node } from "@/test/builders";
import { HELD_WEB, on } from "./cluster";
import { test } from "./fixtures";

test("a node's page opens when the node joins, and a what-if knows that it was applied", async ({
  ui,
  sandbox,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 40[04]/);
  await sandbox.load(HELD_WEB);
  await ui.open(await serve(on(sandbox)), "/nodes/c");
  await expect(ui.main).toContainText("Not found");
  await sandbox.load(node("c"));
  await expect(ui.button("Cordon…")).toBeVisible();

  await ui.visit("/preview?nodes=d");
  await expect(ui.button("Try again")).toBeVisible();
  await sandbox.load(node("d"));
  await ui.preview.settled();

  await ui.visit("/preview?nodes=a");
  await ui.preview.way.getByRole("button", { name: "Try it" }).click();
  await expect(ui.main.getByRole("alert")).toContainText("Sluice only supposes that.");
  const steps = ui.page.getByRole("region", { name: "To make it so" });
  const command = await ui.copied(steps.getByRole("button", { name: "Copy command" }));
  const words = command.match(/'[^']*'|\S+/g)!.map((word) => word.replace(/^'|'$/g, ""));
  await sandbox.kubectl(...words.slice(1));
  await expect(ui.main.getByRole("alert")).toContainText("The cluster is like that already.");
  await expect(steps).toBeHidden();
});
