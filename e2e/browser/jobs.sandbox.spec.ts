import { expect } from "@playwright/test";
import { endedStatus } from "@/sandbox/pod-statuses";
import { until } from "@/sandbox/until";
import { deployment, nodes } from "@/test/builders";
import { jobTemplate } from "../support/job-template";
import { audit } from "./audit";
import { isCordoned, on } from "./cluster";
import { test } from "./fixtures";

const PODS = "/api/v1/namespaces/default/pods";

test("a roll offers the Jobs, shows how to read a failed one's log, and retries it", async ({ ui, sandbox, serve }) => {
  const { api } = sandbox;
  const exit = async (exitCode: number): Promise<void> => {
    const running = `${PODS}?labelSelector=sluice/role&fieldSelector=status.phase=Running`;
    const pod = await until("a Job", async () => (await api.list(running))[0]);
    await api.patch(`${PODS}/${pod.metadata.name}/status`, { status: endedStatus(pod, exitCode) });
  };
  await sandbox.load(nodes("a", "b"), deployment("web", ["a", "b"]));
  await api.apply(jobTemplate("patch"));
  await api.apply(jobTemplate("nightly", {}, { suspend: false }));
  await ui.open(await serve(on(sandbox)), "/preview?nodes=a&roll=true");
  const choice = ui.page.getByRole("combobox", { name: "Maintenance" });
  await expect(choice.getByRole("option")).toHaveText(["By hand", "Job from default/patch"]);
  await choice.selectOption("default/patch");
  await expect(ui.page).toHaveURL(/jobFrom=/);
  await ui.preview.settled();
  await ui.preview.startRun();

  await exit(100);
  await expect(ui.run.state).toHaveText("Paused");
  const evidence = ui.page.getByRole("listitem", { name: "Gates of a" });
  await expect(evidence).toContainText(/failed \(exit status 100\).*logs --namespace default job\/patch-a-/);
  await audit(ui.page);

  await ui.run.act("Retry");
  await exit(0);
  await expect(ui.run.state).toHaveText("Succeeded");
  expect(await isCordoned(sandbox, "a")).toBe(false);

  await ui.visit("/");
  await expect(ui.page.getByRole("region", { name: "Last roll" })).toContainText(
    "Rolled a. No workload that it moved went down.",
  );
});
