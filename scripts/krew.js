// Writes this platform's archive and its krew manifest to dist/krew. The argument is where the archive will be served.
import { hash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dump, load } from "js-yaml";
import { root, runOrExit } from "./run.js";

const [address] = process.argv.slice(2);
if (!URL.canParse(address)) {
  console.error("Usage: npm run krew -- URL");
  process.exit(1);
}

const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const platform = { os: process.platform, arch: process.arch === "x64" ? "amd64" : process.arch };
const archive = `sluice-${version}-${platform.os}-${platform.arch}.tar.gz`;
const folder = join(root, "dist/krew");

rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
runOrExit(`npm pack --silent --pack-destination dist/krew && tar -C dist/krew -xf dist/krew/sluice-${version}.tgz`);
cpSync(join(root, "package-lock.json"), join(folder, "package/package-lock.json"));
// Krew runs no installer, so the archive brings its dependencies, some of which are native.
runOrExit("npm ci --prefix dist/krew/package --omit=dev --ignore-scripts --no-audit --no-fund");
// Krew refuses an archive with links.
runOrExit(`tar -C dist/krew/package --exclude=.bin --dereference -czf dist/krew/${archive} .`);
for (const used of ["package", `sluice-${version}.tgz`]) rmSync(join(folder, used), { recursive: true });

const manifest = load(readFileSync(join(root, "deploy/krew.yaml"), "utf8"));
manifest.spec.version = `v${version}`;
manifest.spec.platforms = [
  {
    selector: { matchLabels: platform },
    uri: `${address.replace(/\/$/, "")}/${archive}`,
    sha256: hash("sha256", readFileSync(join(folder, archive))),
    bin: "bin/sluice.js",
  },
];
writeFileSync(join(folder, "sluice.yaml"), dump(manifest));
console.log(`Wrote dist/krew/sluice.yaml and dist/krew/${archive}.`);
