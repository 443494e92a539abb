import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeLicences } from "./licences.js";
import { root, runOrExit } from "./run.js";

const SHARED_SOURCES = [
  "package.json",
  "package-lock.json",
  "tsconfig.json",
  "scripts/parts.js",
  "scripts/licences.js",
];

const PARTS = {
  cli: { sources: ["lib"], output: "dist/cli/main.js", build: buildCli },
  dashboard: {
    sources: ["app", "components", "lib", "instrumentation-client.ts", "next.config.js", "postcss.config.js"],
    output: ".next/BUILD_ID",
    build: buildDashboard,
  },
};

export const PART_NAMES = Object.keys(PARTS);

/** Builds those of the parts whose sources have changed since their last build. */
export async function ensureBuilt(names = PART_NAMES) {
  for (const name of names) {
    const { sources, output, build } = PARTS[name];
    const stamp = join(root, "dist", `${name}.stamp`);
    const digest = digestOf([...SHARED_SOURCES, ...sources]);
    if (existsSync(join(root, output)) && existsSync(stamp) && readFileSync(stamp, "utf8") === digest) continue;
    // Not on stdout, where `npm pack --json` has its result.
    console.error(`Building Sluice's ${name}…`);
    rmSync(stamp, { force: true });
    await build();
    mkdirSync(join(root, "dist"), { recursive: true });
    writeFileSync(stamp, digest);
  }
}

function digestOf(sources) {
  const hash = createHash("sha256");
  for (const file of sources.flatMap(filesIn).filter((path) => !path.endsWith(".test.ts"))) {
    hash.update(file).update(readFileSync(join(root, file)));
  }
  return hash.digest("hex");
}

function filesIn(path) {
  if (!statSync(join(root, path)).isDirectory()) return [path];
  return readdirSync(join(root, path))
    .sort()
    .flatMap((name) => filesIn(join(path, name)));
}

/**
 * What a bundler cannot tell is unused: zod's messages in other languages, which are half of it, and the Kubernetes
 * client's own transport.
 */
const UNUSED = /zod.v4.locales.index\.js$|client-node.dist.gen.http.isomorphic-fetch\.js$/;
const withoutUnused = {
  name: "without-unused",
  setup: (build) => build.onLoad({ filter: UNUSED }, () => ({ contents: "export {};" })),
};

async function buildCli() {
  const { build } = await import("esbuild");
  rmSync(join(root, "dist", "cli"), { recursive: true, force: true });
  await build({
    absWorkingDir: root,
    entryPoints: ["lib/cli/main.ts"],
    outdir: "dist/cli",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    // These find their own files at run time.
    external: ["libsql", "next"],
    // Less to parse at every start. Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    plugins: [withoutUnused],
    lineLimit: 200,
    // Bundled CommonJS packages require Node's own modules.
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
  }).catch(() => process.exit(1));
  writeLicences("dist/cli/THIRD-PARTY-LICENSES.txt");
}

function buildDashboard() {
  runOrExit("next build 1>&2", { NEXT_TELEMETRY_DISABLED: "1", NODE_ENV: "production" });
  if (existsSync(join(root, ".next", "node_modules"))) {
    throw new Error("A page or route imports an external package, whose link in .next/node_modules cannot be packed.");
  }
}
