/** `npm run bench:requests`: failed requests in a drain and in a roll of real nodes, with kubectl and with Sluice. */
import { loadavg } from "node:os";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { runSluice } from "@/e2e/support/sluice";
import { listed } from "@/lib/api/common";
import { isSluiceError } from "@/lib/api/errors";
import { markdownTable } from "@/lib/api/markdown";
import { previewSchema, type Preview } from "@/lib/api/preview";
import { conditionOf } from "@/lib/sample/manifest";
import { NODES, PODS } from "@/sandbox/paths";
import { isServing } from "@/sandbox/pods";
import { startRealCluster, type RealCluster } from "@/sandbox/real/cluster";
import { until } from "@/sandbox/until";
import { machine } from "../machine";
import { PARTS, WORKLOADS } from "./workloads";

const PER_SECOND = 20;
const POOL = ["a", "b", "c"];
const SERVICES = Object.keys(WORKLOADS);
const REPLICAS = Object.values(WORKLOADS).flatMap(({ on }) => on).length;

interface Trial {
  work: "drain" | "roll";
  how: string;
  /** Sluice's arguments for the preview of the same. */
  preview?: string[];
  run(cluster: RealCluster): Promise<unknown>;
}

async function succeed(command: PromiseLike<{ exitCode?: number; stdout?: unknown; stderr?: unknown }>): Promise<void> {
  const { exitCode, stdout, stderr } = await command;
  if (exitCode !== 0) throw new Error(`A command exited ${exitCode}: ${String(stdout)}\n${String(stderr)}`);
}

const drain = (cluster: RealCluster, node: string): Promise<void> =>
  succeed(cluster.kubectl("drain", node, "--ignore-daemonsets"));

/** A careful script: it waits for a new boot ID, and for Ready. */
async function kubectlLoop(cluster: RealCluster): Promise<void> {
  for (const name of POOL) {
    const readyBoot = async (): Promise<string | false> => {
      const node = await cluster.api.get(`${NODES}/${name}`);
      return conditionOf(node, "Ready")?.status === "True" && (node.status?.nodeInfo as { bootID: string }).bootID;
    };
    await drain(cluster, name);
    const before = await readyBoot();
    await cluster.node(name).run("sudo reboot");
    await until(`${name} to be back`, async () => ![false, before].includes(await readyBoot()));
    await succeed(cluster.kubectl("uncordon", name));
  }
}

const sluice = ({ env }: RealCluster, ...args: string[]): Promise<void> =>
  succeed(runSluice([...args, "--surge", "--yes"], { env }));

const TRIALS: Trial[] = [
  { work: "drain", how: "kubectl drain", run: (cluster) => drain(cluster, "a") },
  { work: "drain", how: "sluice drain --surge", preview: ["a"], run: (cluster) => sluice(cluster, "drain", "a") },
  { work: "roll", how: "kubectl loop", run: kubectlLoop },
  {
    work: "roll",
    how: "sluice roll --surge",
    preview: ["--roll", ...POOL],
    run: (cluster) => sluice(cluster, "roll", ...POOL, "--exec", 'ssh "$NODE" sudo reboot'),
  },
];

async function previewOf({ env }: RealCluster, args: readonly string[]): Promise<Preview> {
  const { stdout } = await runSluice(["preview", ...args, "--surge", "-o", "json"], { env });
  return previewSchema.parse(JSON.parse(String(stdout)));
}

/** The verdict, and those of the harmed workloads that no finding warns of. */
function judge({ verdict, findings }: Preview, harmed: readonly string[]): string {
  const named = findings.filter(({ code }) => code !== "no-harm").flatMap(({ workloads }) => workloads);
  const missed = harmed.filter((app) => !named.some(({ name }) => name === app));
  return `${verdict}; ${missed.length > 0 ? `silent on ${listed(missed)}` : "names all that lost requests"}`;
}

/** Counting goes on until every pod really listens, which is later than Ready for one without a probe. */
async function untilAllListen({ api, kubectl }: RealCluster): Promise<void> {
  const pods = await until("every replica to be Ready", async () => {
    const all = await api.list(PODS);
    return all.length === REPLICAS && all.every(isServing) && all;
  });
  const wait = "until wget -qO /dev/null 127.0.0.1:8080; do sleep 0.2; done";
  await Promise.all(pods.map(({ metadata }) => succeed(kubectl("exec", metadata.name, "--", "sh", "-c", wait))));
}

async function measure(cluster: RealCluster, trial: Trial): Promise<(string | number)[]> {
  console.error(`Measuring ${trial.how}…`);
  await cluster.reset();
  await cluster.load(PARTS);
  await untilAllListen(cluster);
  const preview = trial.preview && (await previewOf(cluster, trial.preview));
  const traffic = await cluster.traffic(SERVICES, PER_SECOND);
  const began = performance.now();
  await trial.run(cluster);
  const seconds = (performance.now() - began) / 1000;
  await untilAllListen(cluster);
  const due = ((performance.now() - began) / 1000) * PER_SECOND * SERVICES.length;
  const tallies = await traffic.stop();
  const failed = SERVICES.map((name) => tallies[name]?.failures.length ?? NaN);
  const sent = Object.values(tallies).reduce((sum, tally) => sum + tally.sent, 0);
  const total = `${failed.reduce((sum, count) => sum + count)} of ${sent}${sent < 0.95 * due ? " (the sender fell behind)" : ""}`;
  const silence = Math.max(...Object.values(tallies).map((tally) => tally.longestSilenceSeconds));
  const harmed = SERVICES.filter((_, index) => failed[index] !== 0);
  return [
    trial.how,
    ...failed,
    total,
    `${silence.toFixed(1)} s`,
    preview ? judge(preview, harmed) : "",
    `${seconds.toFixed(0)} s`,
    loadavg()[0]?.toFixed(1) ?? "",
  ];
}

const { only } = parseArgs({ options: { only: { type: "string" } } }).values;
const trials = TRIALS.filter(({ work }) => work === (only ?? work));
if (trials.length === 0) {
  console.error("Usage: npm run bench:requests [-- --only drain|roll]");
  process.exit(1);
}
await execa("npm", ["run", "--silent", "build", "--", "cli"], { stdio: ["ignore", process.stderr, process.stderr] });
const setting = machine();
// Sluice waits for renewals of a node's Lease, so they come as seldom as in a real cluster.
const cluster = await startRealCluster({ leaseMs: 10_000 }).catch((error: unknown) => {
  if (!isSluiceError(error)) throw error;
  console.error(`error: ${error.message}`);
  process.exit(1);
});
try {
  const rows = [];
  for (const trial of trials) rows.push(await measure(cluster, trial));
  const headings = Object.values(WORKLOADS).map(({ heading }) => heading);
  console.log(
    markdownTable(["How", ...headings, "Failed requests", "Longest silence", "Preview", "Time", "Load average"], rows),
  );
  console.log(`\n${setting}`);
} finally {
  await cluster.stop();
}
