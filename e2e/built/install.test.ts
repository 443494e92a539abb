import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { expect, test, type TestContext } from "vitest";
import { isolatedEnv, serveSluice, temporaryFolder } from "@/e2e/support/sluice";
import { snapshotFile } from "./fixtures";

const ROOT = join(import.meta.dirname, "../..");
const NOT_SOURCE = ["node_modules", ".git", ".next", "dist", "test-results"];
const SLOW = { timeout: 600_000 };

/** Installs into a project of its own, away from this checkout's packages. */
async function install(source: string): Promise<string> {
  const project = temporaryFolder();
  writeFileSync(join(project, "package.json"), "{}");
  await execa("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", source], {
    cwd: project,
    env: { NODE_ENV: undefined },
  });
  return project;
}

async function expectToWork(project: string, { onTestFinished }: TestContext): Promise<void> {
  const bins = join(project, "node_modules/.bin");
  const snapshot = snapshotFile();
  const run = execa({ cwd: project, env: isolatedEnv(), extendEnv: false, reject: false });
  expect((await run`${join(bins, "kubectl-sluice")} preview blocked --snapshot ${snapshot}`).exitCode).toBe(3);
  expect((await run`${join(bins, "sluice")} drain safe --snapshot ${snapshot}`).stdout).toContain("SUCCEEDED");

  const sluice = await serveSluice(["--snapshot", snapshot], { bin: join(bins, "sluice"), cwd: project });
  onTestFinished(() => sluice.stop());
  const page = await (await sluice.fetch("/")).text();
  expect(page).toMatch(/<title>.*Sluice/);
  const files = new Set(page.match(/\/_next\/static\/[^"\\]+/g));
  expect(files.size).toBeGreaterThan(1);
  for (const file of files) expect([file, (await sluice.fetch(file)).status]).toEqual([file, 200]);
  const preview = await sluice.fetch("/api/previews", { method: "POST", body: '{"nodes":["risky"]}' });
  expect((await preview.json()).verdict).toBe("risky");
}

test("every library that is bundled is a dependency, so it is audited and its licence is in the package", () => {
  const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
  const bundled = ["app", "components", "lib"]
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((file) => join(folder, `${file}`)))
    .filter((file) => /(?<!\.test)\.(tsx?|css)$/.test(file))
    .flatMap((file) => [
      ...read(file).matchAll(/^(?:@?import |.*\bimport\(|(?:import .*|\}) from )"(?!node:)((?:@[\w-]+\/)?[\w-]+)/gm),
    ])
    .map(([, name]) => name);
  const licensed = read("dist/cli/THIRD-PARTY-LICENSES.txt").match(/^\S+(?= \d+\.\d+\.\d+)/gm);
  expect(bundled).toContain("@kubernetes/client-node");
  expect(licensed).toEqual(expect.arrayContaining([...new Set(bundled)]));
});

test.concurrent("the tarball works where it is installed, and holds no sources or caches", SLOW, async (context) => {
  const folder = temporaryFolder();
  const { stdout } = await execa("npm", ["pack", "--json", "--pack-destination", folder], { cwd: ROOT });
  const paths = JSON.parse(stdout)[0].files.map(({ path }: { path: string }) => path);
  expect(paths.filter((path: string) => /^(lib|app|e2e|\.next\/(cache|dev))\/|\.map$/.test(path))).toEqual([]);
  expect(paths).toContain("dist/cli/THIRD-PARTY-LICENSES.txt");
  await expectToWork(await install(join(folder, readdirSync(folder)[0]!)), context);
});

test.concurrent("a git URL builds and works where it is installed", SLOW, async (context) => {
  const repository = temporaryFolder();
  cpSync(ROOT, repository, { recursive: true, filter: (path) => !NOT_SOURCE.includes(basename(path)) });
  const git = execa({ cwd: repository });
  await git`git init --quiet`;
  await git`git add --all`;
  await git`git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet --no-verify --message=Sources`;
  await expectToWork(await install(`git+file://${repository}`), context);
});
