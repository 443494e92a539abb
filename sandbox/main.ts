/** `npm run sandbox`: the dashboard on a real control plane that runs the sample. Arguments go to `sluice serve`. */
import path from "node:path";
import { execaNode } from "execa";
import open from "open";
import { isSluiceError } from "@/lib/api/errors";
import { stopSignal } from "@/lib/cli/signals";
import { SAMPLE } from "@/lib/sample/sample";
import { startSandbox, type Sandbox } from "./sandbox";
import { findTool } from "./tools";

const SLUICE = path.join(import.meta.dirname, "..", "bin", "sluice.js");

async function serve({ kubeconfig, folder }: Sandbox): Promise<number> {
  const flags = ["--kubeconfig", kubeconfig, "--data-dir", path.join(folder, "data"), ...process.argv.slice(2)];
  const sluice = execaNode(SLUICE, ["serve", ...flags], {
    stderr: "inherit",
    reject: false,
    cancelSignal: stopSignal(),
  });
  for await (const line of sluice) {
    console.log(line);
    const [url] = /http:\S+/.exec(line) ?? [];
    if (url && process.stdout.isTTY) await open(url);
  }
  return (await sluice).exitCode ?? 0;
}

try {
  console.log("Starting a control plane…");
  const sandbox = await startSandbox();
  try {
    await sandbox.load(SAMPLE);
    console.log(
      `The sandbox runs until Ctrl-C. To look at it: ${await findTool("kubectl")} --kubeconfig ${sandbox.kubeconfig} get pods -A`,
    );
    process.exitCode = await serve(sandbox);
  } finally {
    await sandbox.stop();
  }
} catch (error) {
  if (!isSluiceError(error)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
