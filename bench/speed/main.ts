import { Command, InvalidArgumentError, Option } from "commander";
import { execa } from "execa";
import { messageOf } from "@/lib/api/errors";
import { markdownTable } from "@/lib/api/markdown";
import { machine } from "../machine";
import { churn } from "./churn";
import { drains, idle } from "./drains";
import { live } from "./live";
import type { Benchmark, Row, Sizes } from "./measure";
import { replicas } from "./replicas";
import { roll } from "./roll";
import { snapshots } from "./snapshots";
import { whatIf } from "./what-if";

const BENCHMARKS: Readonly<Record<string, Benchmark>> = {
  drains,
  idle,
  live,
  snapshots,
  replicas,
  "what-if": whatIf,
  roll,
  churn,
};

const atLeast = (least: number) => (text: string) => {
  if (!/^\d+$/.test(text) || Number(text) < least) throw new InvalidArgumentError(`Give a whole number from ${least}.`);
  return Number(text);
};

const { only, ...sizes } = new Command("npm run bench --")
  .description("Measures Sluice beside kubectl, and prints a Markdown table.")
  .addOption(new Option("--only <names...>", "run only these").choices(Object.keys(BENCHMARKS)))
  .option("--live-nodes <count>", "nodes in the API server, for live and churn", atLeast(30), 1000)
  .option("--snapshot-nodes <count>", "nodes in the large snapshot", atLeast(300), 5000)
  .option("--churn-seconds <count>", "how long pods come and go", atLeast(4), 120)
  .option("--runs <count>", "how often each of the shorter measurements is made", atLeast(1), 3)
  .option("--stranded", "in the snapshots, one workload in 97 fits no node", true)
  .option("--no-stranded", "every workload has somewhere else to go")
  .parse()
  .opts<Sizes & { only?: string[] }>();

if (process.platform !== "linux") {
  console.error("The benchmarks read memory and CPU time from /proc: run them on Linux.");
  process.exit(1);
}

await execa("npm", ["run", "--silent", "build"], { stdio: ["ignore", process.stderr, process.stderr] });
const setting = machine();

const rows: Row[] = [];
for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
  if (only && !only.includes(name)) continue;
  console.error(`Running ${name}…`);
  try {
    for await (const row of benchmark(sizes)) {
      console.error(`  ${row.work}: ${row.sluice}`);
      rows.push(row);
    }
  } catch (error) {
    console.error(`  It failed: ${messageOf(error)}`);
    rows.push({ work: name, sluice: "failed" });
    process.exitCode = 1;
  }
}

const cells = rows.map(({ work, sluice, peer = "" }) => [work, sluice, peer]);
console.log(`${markdownTable(["Work", "Sluice", "Peer"], cells)}\n\n${setting}`);
