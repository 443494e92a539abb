import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root, runOrExit } from "./run.js";

const read = (path) => JSON.parse(readFileSync(join(root, path), "utf8"));

/** Installs unless every package of the lockfile is there at its version. Optional ones are for other platforms. */
export function ensureInstalled() {
  const isInstalled = ([folder, { version, optional }]) => {
    const manifest = join(folder, "package.json");
    return !folder || optional || (existsSync(join(root, manifest)) && read(manifest).version === version);
  };
  if (Object.entries(read("package-lock.json").packages).every(isInstalled)) return;
  console.log("Installing Sluice's packages…");
  runOrExit("npm ci --include=dev --no-audit --no-fund");
}
