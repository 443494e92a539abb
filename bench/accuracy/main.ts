/** Previews random clusters, drains them for real, and compares. docs/accuracy.md has the method. */
import { isDeepStrictEqual } from "node:util";
import { Command, InvalidArgumentError, Option } from "commander";
import { startSandboxPool } from "@/e2e/support/sandbox-pool";
import { messageOf } from "@/lib/api/errors";
import { machine } from "../machine";
import { score, summary, type Comparison } from "./score";
import { SUITES } from "./suites";

type SuiteName = keyof typeof SUITES;

function parseSeeds(text: string): number[] {
  return text.split(",").flatMap((range) => {
    const [, from, to = from] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(range) ?? [];
    const length = Number(to) - Number(from) + 1;
    if (!(length > 0 && length <= 100_000)) throw new InvalidArgumentError("Write seeds as 7,12,100-199.");
    return Array.from({ length }, (_, index) => Number(from) + index);
  });
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1 to 9999.");
  return Number(text);
}

function parseVersion(text: string): string {
  if (!/^1\.\d\d$/.test(text)) throw new InvalidArgumentError("Give a minor version, such as 1.30.");
  return text;
}

function describe(comparison: Comparison): string[] {
  const { about, result, observed, preview, needs, scoresPods } = comparison;
  const { verdict, wrongPods, unnamed } = score(comparison);
  const outcome = `previewed ${result.verdict}, was ${observed.verdict}${needs ? `, needs ${needs}` : ""}`;
  if (verdict === "right" && wrongPods + unnamed.length === 0 && !needs?.startsWith("too")) return [outcome];
  const differs = (app: string): boolean => !!scoresPods && !isDeepStrictEqual(result.pods[app], observed.pods[app]);
  return [
    `${outcome}: a miss`,
    about,
    ...Object.keys(observed.pods)
      .filter((app) => differs(app) || unnamed.includes(app) || observed.pods[app]?.blocked)
      .map((app) => `${app}: previewed ${JSON.stringify(result.pods[app])}, was ${JSON.stringify(observed.pods[app])}`),
    ...observed.harms.map(({ app, what }) => `observed: ${app} ${what}${unnamed.includes(app) ? ", unnamed" : ""}`),
    ...preview.findings.filter(({ severity }) => severity !== "info").map(({ code, message }) => `${code}: ${message}`),
  ];
}

const names = Object.keys(SUITES) as SuiteName[];
const flags = new Command("npm run bench:accuracy --")
  .addOption(new Option("--suites <name...>").choices(names).default(names, "all"))
  .addOption(
    new Option("--seeds <list>", "such as 7,12,100-199").argParser(parseSeeds).default(parseSeeds("1-30"), "1-30"),
  )
  .option("--kubernetes <version>", "of the control plane, such as 1.30", parseVersion)
  .option("--sandboxes <count>", "how many control planes run side by side", parseCount, 3)
  .option("--minutes <count>", "begin no further seed after this long", parseCount)
  .parse()
  .opts<{ suites: SuiteName[]; seeds: number[]; kubernetes?: string; sandboxes: number; minutes?: number }>();

if (flags.kubernetes) process.env.SLUICE_KUBERNETES = flags.kubernetes;
const trials = flags.seeds.flatMap((seed) => flags.suites.map((suite) => ({ suite, seed })));
const deadline = Date.now() + (flags.minutes ?? Infinity) * 60_000;
const setting = machine();
const pool = await startSandboxPool(Math.min(flags.sandboxes, trials.length));
const { gitVersion } = await pool.use(({ api }) => api.get<{ gitVersion: string }>("/version"));
const comparisons = new Map(flags.suites.map((suite): [SuiteName, Comparison[]] => [suite, []]));
let failures = 0;

async function work(): Promise<void> {
  for (let trial = trials.shift(); trial && Date.now() < deadline; trial = trials.shift()) {
    const { suite, seed } = trial;
    try {
      await pool.use(async (sandbox) => {
        for await (const comparison of SUITES[suite](sandbox, seed)) {
          comparisons.get(suite)?.push(comparison);
          console.log(`${suite} ${seed}: ${describe(comparison).join("\n  ")}`);
        }
      });
    } catch (error) {
      failures += 1;
      console.log(`${suite} ${seed} could not be run: ${messageOf(error)}`);
    }
  }
}
await Promise.all(Array.from({ length: flags.sandboxes }, work));
await pool.stop();

for (const [suite, all] of comparisons) if (all.length > 0) console.log(["", suite, ...summary(all)].join("\n"));
console.log(`\nCould not be run: ${failures}\nKubernetes ${gitVersion}. ${setting}`);
const isDangerous = (each: Comparison): boolean => score(each).verdict === "false safe" || each.needs === "too low";
process.exitCode = Number(failures > 0 || [...comparisons.values()].flat().some(isDangerous));
