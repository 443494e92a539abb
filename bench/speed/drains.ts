import { setTimeout as sleep } from "node:timers/promises";
import { runSluice } from "@/e2e/support/sluice";
import { budget, node } from "@/lib/sample/build-objects";
import { deployment } from "@/lib/sample/build-workloads";
import type { Part } from "@/lib/sample/manifest";
import { startSandbox, type Sandbox } from "@/sandbox/sandbox";
import { until } from "@/sandbox/until";
import { cpuSecondsOf, duration, measured, medianOf, times, type Row, type Sizes } from "./measure";

interface Race {
  work: string;
  parts: Part[];
}

const NODES = ["a", "b", "c"].map((name) => node(name));
const onA = (replicas: number): string[] => Array<string>(replicas).fill("a");

const RACES: Race[] = [
  {
    work: "Empty a node of 100 pods that take 2 s to stop",
    parts: [deployment("web", onA(100), { cpu: "10m", stopMs: 2000 })],
  },
  {
    work: "Empty a node of 8 replicas under a budget of one (1.5 s to start, 0.5 s to stop)",
    parts: [deployment("web", onA(8), { startMs: 1500, stopMs: 500 }), budget("web", { maxUnavailable: 1 })],
  },
];

/** Long enough to hold a renewal of every watch and several repeats of the eviction. */
const WAIT_SECONDS = 60;

const drain = (sandbox: Sandbox, pace = "fast"): ReturnType<typeof runSluice> =>
  runSluice(["drain", "a", `--pace=${pace}`, "--yes", `--kubeconfig=${sandbox.kubeconfig}`]);

async function* race(sandbox: Sandbox, { work, parts }: Race, runs: number): AsyncGenerator<Row> {
  const timeOf = (command: Parameters<typeof measured>[0]): Promise<{ seconds: number }> =>
    medianOf(runs, async () => {
      await sandbox.reset();
      await sandbox.load(NODES, parts);
      const timing = await measured(command);
      const left = await sandbox.api.list("/api/v1/pods?fieldSelector=spec.nodeName%3Da");
      if (left.length > 0) throw new Error(`The drain ended with ${left.length} pods on the node.`);
      return timing;
    });
  const { seconds: peer } = await timeOf(() => sandbox.kubectl("drain", "a"));
  for (const pace of ["fast", "careful"]) {
    const { seconds: own } = await timeOf(() => drain(sandbox, pace));
    yield {
      work: `${work}, at the ${pace} pace`,
      sluice: `${duration(own)}, ${times(peer / own)} as fast`,
      peer: `kubectl drain ${duration(peer)}`,
    };
  }
}

async function waiting(sandbox: Sandbox): Promise<Row> {
  async function shareOf(start: () => ReturnType<Sandbox["kubectl"]> | ReturnType<typeof drain>): Promise<number> {
    await sandbox.reset();
    await sandbox.load(NODES, deployment("web", onA(8)), budget("web", { maxUnavailable: 0 }));
    const command = start();
    try {
      await until("the cordon", async () => (await sandbox.api.get("/api/v1/nodes/a")).spec?.unschedulable);
      await sleep(3000);
      const before = cpuSecondsOf(command.pid);
      await sleep(WAIT_SECONDS * 1000);
      return ((cpuSecondsOf(command.pid) - before) / WAIT_SECONDS) * 100;
    } finally {
      command.kill();
      await command;
    }
  }
  const peer = await shareOf(() => sandbox.kubectl("drain", "a"));
  const own = await shareOf(() => drain(sandbox));
  return {
    work: `CPU while 8 pods wait on a budget for ${WAIT_SECONDS} s`,
    sluice: `${own.toFixed(2)}% of a core`,
    peer: `kubectl drain ${peer.toFixed(2)}%`,
  };
}

export async function* drains({ runs }: Sizes): AsyncGenerator<Row> {
  const sandbox = await startSandbox();
  try {
    for (const one of RACES) yield* race(sandbox, one, runs);
  } finally {
    await sandbox.stop();
  }
}

export async function* idle(): AsyncGenerator<Row> {
  const sandbox = await startSandbox();
  try {
    yield await waiting(sandbox);
  } finally {
    await sandbox.stop();
  }
}
