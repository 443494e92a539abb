import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ensureInstalled } from "./install.js";
import { ensureBuilt } from "./parts.js";
import { root } from "./run.js";

ensureInstalled();
const { tsImport } = await import("tsx/esm/api");
const { assertCanRunNodes, findPrograms } = await tsImport("../sandbox/real/programs.ts", import.meta.url);
const { findTool } = await tsImport("../sandbox/tools.ts", import.meta.url);
const { tetherFolder } = await tsImport("../sandbox/tether.ts", import.meta.url);
try {
  await assertCanRunNodes();
  // Here, so that test files which start together do not install at once.
  await findPrograms();
  for (const tool of ["etcd", "kubelet", "kubectl"]) await findTool(tool);
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exit(1);
}
await ensureBuilt();

// Ctrl-C gives the tests no time to remove their files.
const TMPDIR = mkdtempSync(join(tmpdir(), "sluice-nodes-"));
const removeFolder = tetherFolder(TMPDIR);
const args = ["run", "--project", "nodes", ...process.argv.slice(2)];
const options = { cwd: root, stdio: "inherit", env: { ...process.env, TMPDIR } };
process.exitCode = spawnSync(join(root, "node_modules/.bin/vitest"), args, options).status ?? 1;
await removeFolder();
