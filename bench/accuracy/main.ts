/** Previews random clusters, drains them for real, and compares. docs/accuracy.md has the method. */
import { Command, InvalidArgumentError } from "commander";
import { isDeepStrictEqual } from "node:util";
import { DRAIN_FLAGS } from "@/e2e/support/kubectl-drain";
import { predict } from "@/e2e/support/live-preview";
import { drainForReal } from "@/e2e/support/oracle";
import { startSandboxPool } from "@/e2e/support/sandbox-pool";
import { messageOf } from "@/lib/api/errors";
import type { Sandbox } from "@/sandbox/sandbox";
import { randomCluster, type RandomCluster } from "@/test/random-clusters/random-cluster";
import { score, summary, type Comparison } from "./score";

function parseSeeds(text: string): number[] {
  return text.split(",").flatMap((range) => {
    const [, from, to = from] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(range) ?? [];
    const length = Number(to) - Number(from) + 1;
    if (!(length > 0 && length <= 100_000)) throw new InvalidArgumentError("Write seeds as 7,12,100-199.");
    return Array.from({ length }, (_, index) => Number(from) + index);
  });
}

async function passesDryRun(sandbox: Sandbox, nodes: readonly string[]): Promise<boolean> {
  const kubectl = sandbox.kubectl("drain", ...nodes, ...DRAIN_FLAGS, "--dry-run=server", "--timeout=15s");
  // It would go on retrying a refusal, though a dry run changes nothing.
  kubectl.stderr.on("data", (text: Buffer) => text.includes("error when evicting") && kubectl.kill());
  return (await kubectl).exitCode === 0;
}

async function runTrial(sandbox: Sandbox, { manifests, drain }: RandomCluster): Promise<Comparison> {
  await sandbox.load(manifests);
  const prediction = await predict({ kubeconfig: sandbox.kubeconfig }, drain);
  const dryRunPassed = await passesDryRun(sandbox, drain);
  return { ...prediction, dryRunPassed, observed: await drainForReal(sandbox, drain) };
}

function printMiss({ seed, rules }: RandomCluster, comparison: Comparison): void {
  const { result, observed, preview } = comparison;
  const { verdict, wrongPods } = score(comparison);
  if (verdict === "right" && wrongPods === 0) return;
  const apps = Object.keys(observed.pods).filter((app) => !isDeepStrictEqual(result.pods[app], observed.pods[app]));
  const lines = [
    `Seed ${seed} (${rules.join(", ")}): previewed ${result.verdict}, was ${observed.verdict}`,
    ...apps.map(
      (app) => `${app}: previewed ${JSON.stringify(result.pods[app])}, was ${JSON.stringify(observed.pods[app])}`,
    ),
    ...observed.harms.map((harm) => `observed: ${harm}`),
    ...preview.findings.filter(({ severity }) => severity !== "info").map(({ code, message }) => `${code}: ${message}`),
  ];
  console.log(lines.join("\n  "));
}

const flags = new Command("npm run bench:accuracy --")
  .option("--seeds <list>", "such as 7,12,100-199 (default: 1-300)", parseSeeds)
  .parse()
  .opts<{ seeds?: number[] }>();
const seeds = flags.seeds ?? parseSeeds("1-300");

const pool = await startSandboxPool(Math.min(3, seeds.length));
const comparisons: Comparison[] = [];
await Promise.all(
  seeds.map((seed) =>
    pool
      .use(async (sandbox) => {
        const cluster = randomCluster(seed);
        const comparison = await runTrial(sandbox, cluster);
        printMiss(cluster, comparison);
        if (comparisons.push(comparison) % 25 === 0)
          console.error(`${comparisons.length} of ${seeds.length} clusters drained`);
      })
      .catch((error: unknown) => console.log(`Seed ${seed} could not be run: ${messageOf(error)}`)),
  ),
);
await pool.stop();

console.log(["", ...summary(comparisons)].join("\n"));
const failed =
  comparisons.length < seeds.length || comparisons.some((comparison) => score(comparison).verdict === "false safe");
process.exitCode = Number(failed);
