/**
 * `npm run sandbox`: the dashboard on a real control plane that runs the sample, or with `--real-nodes` a
 * shop on real nodes. Other arguments go to `sluice serve`.
 */
import path from "node:path";
import { execaNode } from "execa";
import open from "open";
import { shellLine } from "@/lib/api/command";
import { isSluiceError } from "@/lib/api/errors";
import { stopSignal } from "@/lib/cli/signals";
import { SAMPLE } from "@/lib/sample/sample";
import type { Access } from "./access";
import { startRealCluster } from "./real/cluster";
import { SSH } from "./real/node";
import { SHOP } from "./real/shop";
import { startSandbox } from "./sandbox";
import { findTool } from "./tools";

const SLUICE = path.join(import.meta.dirname, "..", "bin", "sluice.js");
const REAL_NODES = "--real-nodes";
const args = process.argv.slice(2);

async function serve({ kubeconfig, folder }: Access): Promise<number> {
  const flags = [
    "--kubeconfig",
    kubeconfig,
    "--data-dir",
    path.join(folder, "data"),
    ...args.filter((arg) => arg !== REAL_NODES),
  ];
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
  const real = args.includes(REAL_NODES) ? await startRealCluster({ leaseMs: 10_000 }) : undefined;
  const sandbox = real ?? (await startSandbox());
  try {
    await sandbox.load(real ? SHOP : SAMPLE);
    console.log(
      `The sandbox runs until Ctrl-C. To look at it: ${await findTool("kubectl")} --kubeconfig ${sandbox.kubeconfig} get pods -A`,
    );
    if (real)
      console.log(`To reboot a node: ${shellLine("env", `SANDBOX_NODES=${real.env.SANDBOX_NODES}`, SSH)} a reboot`);
    process.exitCode = await serve(sandbox);
  } finally {
    await sandbox.stop();
  }
} catch (error) {
  if (!isSluiceError(error)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
