import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";

export const root = join(import.meta.dirname, "..");

/** Runs a command line of the project's own tools, and says whether it succeeded. */
export function run(command, env = {}) {
  const PATH = [join(root, "node_modules", ".bin"), process.env.PATH].join(delimiter);
  return (
    spawnSync(command, { cwd: root, shell: true, stdio: "inherit", env: { ...process.env, PATH, ...env } }).status === 0
  );
}

export function runOrExit(command, env) {
  if (!run(command, env)) process.exit(1);
}
