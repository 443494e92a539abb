import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { serveSluice, type ServedSluice } from "@/e2e/support/sluice";
import type { OptionsInput } from "@/lib/api/options";
import type { Preview } from "@/lib/api/preview";
import { until } from "@/sandbox/until";
import { nodeName, PODS_PER_NODE } from "./fleet";
import { median, medianOf, memoryOf, timed } from "./measure";

const PATIENCE_MS = 300_000;
const PREVIEWS = 15;
const PING_MS = 10;

export interface Launched {
  sluice: ServedSluice;
  seconds: number;
  peakMiB: number;
}

/** From the launch of `sluice serve` until its cluster is loaded. The last of the servers keeps running. */
export async function launch(source: string, runs = 1): Promise<Launched> {
  let latest: ServedSluice | undefined;
  const { seconds, peakMiB } = await medianOf(runs, async () => {
    await latest?.stop();
    const { seconds, result } = await timed(async () => {
      const served = (latest = await serveSluice([source]));
      await until("Sluice to be ready", async () => (await served.fetch("/api/readyz")).ok, PATIENCE_MS);
      return served;
    });
    return { seconds, peakMiB: memoryOf(result.process.pid, "VmHWM") };
  });
  return { sluice: latest as ServedSluice, seconds, peakMiB };
}

export async function post<T>(sluice: ServedSluice, path: string, body: object, signal?: AbortSignal): Promise<T> {
  const headers = { "content-type": "application/json" };
  const reply = await sluice.fetch(path, { method: "POST", headers, body: JSON.stringify(body), signal });
  if (!reply.ok) throw new Error(`${path} answered ${reply.status}: ${(await reply.text()).slice(0, 500)}`);
  return (await reply.json()) as T;
}

export async function preview(
  sluice: ServedSluice,
  nodes: string[],
  options?: OptionsInput,
  { signal, fixes = true }: { signal?: AbortSignal; fixes?: boolean } = {},
): Promise<Preview> {
  const answer = await post<Preview>(sluice, `/api/previews?fixes=${fixes}`, { nodes, options }, signal);
  if (answer.pods.length < nodes.length * PODS_PER_NODE) throw new Error("The preview left pods out.");
  return answer;
}

/** Each is of another node, so none can be answered from memory. */
export async function previewSeconds(sluice: ServedSluice, size: number): Promise<{ first: number; median: number }> {
  const seconds: number[] = [];
  for (let index = 0; index < PREVIEWS; index++) {
    const node = nodeName(Math.floor((index * size) / PREVIEWS));
    seconds.push((await timed(() => preview(sluice, [node]))).seconds);
  }
  return { first: seconds[0] ?? NaN, median: median(seconds) };
}

/** A thread of its own, so that what the benchmark does meanwhile is not taken for a stall of Sluice's. */
const PROBE = `
  const { parentPort, workerData: url } = require("node:worker_threads");
  const { setTimeout: sleep } = require("node:timers/promises");
  const ask = async () => (await fetch(url)).text();
  ask().then(async () => {
    for (parentPort.postMessage(0); ; await sleep(${PING_MS})) {
      const began = performance.now();
      await ask();
      parentPort.postMessage((performance.now() - began) / 1000);
    }
  });`;

/** Times `work`, and the slowest of the probes that are sent one after another meanwhile. */
export async function withStall<T>(
  sluice: ServedSluice,
  work: () => Promise<T>,
): Promise<{ seconds: number; result: T; stall: number }> {
  const probe = new Worker(PROBE, { eval: true, execArgv: [], workerData: `${sluice.url}/api/healthz` });
  let stall = 0;
  probe.on("message", (seconds: number) => (stall = Math.max(stall, seconds)));
  try {
    await once(probe, "message");
    const timing = await timed(work);
    // The probe that is under way may be the slowest.
    await once(probe, "message");
    return { ...timing, stall };
  } finally {
    await probe.terminate();
  }
}
