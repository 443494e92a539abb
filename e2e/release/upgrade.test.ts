import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { startSandbox } from "@/sandbox/sandbox";
import { until } from "@/sandbox/until";
import { daemonSet, deployment, nodes } from "@/test/builders";
import { serveSluice, temporaryFolder, type ServedSluice } from "../support/sluice";

const ROOT = join(import.meta.dirname, "../..");
const RELEASES = ["2b8d83e"];

async function install(commit: string): Promise<string> {
  const cwd = temporaryFolder();
  await execa({ cwd: ROOT })`git archive ${commit}`.pipe({ cwd })`tar -x`;
  await execa({ cwd, env: { NODE_ENV: undefined } })`npm ci --prefer-offline`;
  return join(cwd, "bin/sluice.js");
}

const ask = async (sluice: ServedSluice, path: string, body?: object) =>
  (await sluice.fetch(`/api/drains${path}`, body && { method: "POST", body: JSON.stringify(body) })).json();

test.each(RELEASES)("a roll that release %s began is finished after an upgrade", async (commit) => {
  const bin = await install(commit);
  const sandbox = await startSandbox();
  onTestFinished(sandbox.stop);
  await sandbox.load(nodes("a", "b", "c"), deployment("web", ["a", "b", "c"]), daemonSet("ingress"));
  const args = ["--kubeconfig", sandbox.kubeconfig, "--data-dir", temporaryFolder()];

  const old = await serveSluice(args, { bin });
  onTestFinished(old.stop);
  const { id } = await ask(old, "", {
    nodes: ["a", "b", "c"],
    options: { roll: true, order: "given" },
    reason: "patch",
  });
  const inMaintenance = (sluice: ServedSluice, index: number) =>
    until(
      `node ${index} in maintenance`,
      async () => (await ask(sluice, `/${id}`)).nodes?.[index].phase === "maintenance",
    );
  await inMaintenance(old, 0);
  await ask(old, `/${id}/nodes/a/done`, {});
  await inMaintenance(old, 1);
  await old.stop();

  const upgraded = await serveSluice(args);
  onTestFinished(upgraded.stop);
  for (const [index, name] of [
    [1, "b"],
    [2, "c"],
  ] as const) {
    await inMaintenance(upgraded, index);
    await sandbox.reboot(name);
    await ask(upgraded, `/${id}/nodes/${name}/done`, {});
  }
  await (await upgraded.fetch(`/api/drains/${id}/events`)).text();
  expect(await ask(upgraded, `/${id}`)).toMatchObject({
    state: "succeeded",
    reason: "patch",
    nodes: Array(3).fill({ phase: "done" }),
  });
  const after = await sandbox.api.list("/api/v1/nodes");
  expect(after.filter(({ spec, metadata }) => spec?.unschedulable || metadata.annotations?.["sluice/cordon"])).toEqual(
    [],
  );
});
