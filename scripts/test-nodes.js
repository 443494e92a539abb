import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ensureInstalled } from "./install.js";
import { ensureBuilt } from "./parts.js";
import { root } from "./run.js";

ensureInstalled();
const { tsImport } = await import("tsx/esm/api");
const { assertCanRunNodes, findPrograms } = await tsImport("../sandbox/real/programs.ts", import.meta.url);
const { findTool } = await tsImport("../sandbox/tools.ts", import.meta.url);
try {
  await assertCanRunNodes();
  // Here, so that test files which start together do not install at once.
  await findPrograms();
  for (const tool of ["etcd", "kubelet", "kubectl"]) await findTool(tool);
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exit(1);
}
await ensureBuilt(["cli"]);
const args = ["run", "--project", "nodes", ...process.argv.slice(2)];
process.exitCode = spawnSync(join(root, "node_modules/.bin/vitest"), args, { cwd: root, stdio: "inherit" }).status ?? 1;
