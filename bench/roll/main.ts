import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { Observer } from "@/e2e/support/observer";
import { runSluice } from "@/e2e/support/sluice";
import { listed } from "@/lib/api/common";
import { markdownTable } from "@/lib/api/markdown";
import { previewSchema } from "@/lib/api/preview";
import { startSandbox, type Sandbox } from "@/sandbox/sandbox";
import { until } from "@/sandbox/until";
import { machine } from "../machine";
import { CANNOT_SURGE, FLEET, WORKERS } from "./fleet";

const TIMING = { startMs: 4000, stopMs: 1000, leaseMs: 10_000 };
const MAINTENANCE_SECONDS = 5;

interface Result {
  atZero: string[];
  outageSeconds: number;
  movedTwice: number;
  seconds: number;
}

async function succeed(command: PromiseLike<{ exitCode?: number; stderr?: unknown }>): Promise<void> {
  const { exitCode, stderr } = await command;
  if (exitCode !== 0) throw new Error(`A command exited ${exitCode}: ${String(stderr)}`);
}

async function allReady(observer: Observer): Promise<void> {
  await observer.catchUp();
  await until("every pod to be Ready", () =>
    observer.pods.every(({ app }) => observer.readyNow(app) >= observer.readyAtFirst(app)),
  );
}

async function kubectlLoop(sandbox: Sandbox, between: () => Promise<void>): Promise<void> {
  for (const node of WORKERS) {
    await succeed(sandbox.kubectl("drain", node, "--ignore-daemonsets"));
    await sleep(MAINTENANCE_SECONDS * 1000);
    await succeed(sandbox.kubectl("uncordon", node));
    await between();
  }
}

/** The clock stops when every pod is Ready again, whenever the tool says that it is done. */
async function measure(
  sandbox: Sandbox,
  roll: (observer: Observer) => Promise<void>,
  before?: () => Promise<void>,
): Promise<Result> {
  await sandbox.reset();
  await sandbox.load(FLEET);
  await before?.();
  const observer = await Observer.start(sandbox);
  const began = performance.now();
  await roll(observer);
  await allReady(observer);
  observer.stop();
  return {
    atZero: observer.appsAtZero,
    outageSeconds: observer.outageSeconds(),
    movedTwice: observer.removed.filter(({ original }) => !original).length,
    seconds: (performance.now() - began) / 1000,
  };
}

await execa("npm", ["run", "--silent", "build", "--", "cli"], { stdio: ["ignore", process.stderr, process.stderr] });
const setting = machine();
const sandbox = await startSandbox(TIMING);
try {
  const flags = [...WORKERS, "--surge", "--kubeconfig", sandbox.kubeconfig];
  let announced: string[] = [];
  const plain = await measure(sandbox, () => kubectlLoop(sandbox, async () => {}));
  const waiting = await measure(sandbox, (observer) => kubectlLoop(sandbox, () => allReady(observer)));
  const preview = async (): Promise<void> => {
    const { stdout } = await runSluice(["preview", "--roll", ...flags, "-o", "json"]);
    const { workloads } = previewSchema.parse(JSON.parse(String(stdout)));
    announced = workloads.filter(({ readyLowest }) => readyLowest === 0).map(({ workload }) => workload.name);
  };
  const roll = (): Promise<void> =>
    succeed(runSluice(["roll", ...flags, "--yes", "--exec", `sleep ${MAINTENANCE_SECONDS}`]));
  const sluice = await measure(sandbox, roll, preview);

  const results = { "kubectl loop": plain, "kubectl loop, waiting for Ready": waiting, "sluice roll --surge": sluice };
  const rows = Object.entries(results).map(([how, { atZero, outageSeconds, movedTwice, seconds }]) => [
    how,
    atZero.length,
    outageSeconds.toFixed(0),
    movedTwice,
    `${seconds.toFixed(0)} s`,
  ]);
  const outside = (apps: string[]): string => listed(sluice.atZero.filter((app) => !apps.includes(app))) || "none";
  console.log(
    [
      markdownTable(["How", "Workloads at zero", "Outage, workload-seconds", "Pods moved twice", "Wall time"], rows),
      "",
      `Outages of workloads that have two replicas or can surge: ${outside(CANNOT_SURGE)} (goal: none).`,
      `Outages that the preview did not announce: ${outside(announced)} (goal: none).`,
      `Outage: ${(100 * (1 - sluice.outageSeconds / plain.outageSeconds)).toFixed(0)}% less than the loop's (goal: 80%).`,
      `Wall time: ${(sluice.seconds / waiting.seconds).toFixed(2)} times the waiting loop's (goal: at most 1.25).`,
      setting,
    ].join("\n"),
  );
} finally {
  await sandbox.stop();
}
