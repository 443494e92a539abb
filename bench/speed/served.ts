import { setTimeout as sleep } from "node:timers/promises";
import { serveSluice, type ServedSluice } from "@/e2e/support/sluice";
import type { OptionsInput } from "@/lib/api/options";
import type { Preview } from "@/lib/api/preview";
import { until } from "@/sandbox/until";
import { nodeName, PODS_PER_NODE } from "./fleet";
import { median, memoryOf, timed } from "./measure";

const PATIENCE_MS = 300_000;
const PREVIEWS = 15;
const PING_MS = 10;

export interface Launched {
  sluice: ServedSluice;
  seconds: number;
  peakMiB: number;
}

/** From the launch of `sluice serve` until its cluster is loaded. */
export async function launch(source: string): Promise<Launched> {
  const { seconds, result: sluice } = await timed(async () => {
    const served = await serveSluice([source]);
    await until("Sluice to be ready", async () => (await served.fetch("/api/readyz")).ok, PATIENCE_MS);
    return served;
  });
  return { sluice, seconds, peakMiB: memoryOf(sluice.process.pid, "VmHWM") };
}

export async function preview(
  sluice: ServedSluice,
  nodes: string[],
  options?: OptionsInput,
  signal?: AbortSignal,
): Promise<void> {
  const body = JSON.stringify({ nodes, options });
  const headers = { "content-type": "application/json" };
  const reply = await sluice.fetch("/api/previews", { method: "POST", headers, body, signal });
  if (!reply.ok) throw new Error(`The preview failed: ${await reply.text()}`);
  const answer = (await reply.json()) as Preview;
  if (answer.pods.length < nodes.length * PODS_PER_NODE) throw new Error("The preview left pods out.");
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

/** Times `work`, and the slowest of the probes that are sent one after another meanwhile. */
export async function withStall(
  sluice: ServedSluice,
  work: () => Promise<unknown>,
): Promise<{ seconds: number; stall: number }> {
  let isWorking = true;
  let stall = 0;
  async function ping(): Promise<void> {
    for (; isWorking; await sleep(PING_MS)) {
      stall = Math.max(stall, (await timed(async () => (await sluice.fetch("/api/healthz")).text())).seconds);
    }
  }
  const [{ seconds }] = await Promise.all([timed(work).finally(() => (isWorking = false)), ping()]);
  return { seconds, stall };
}
