import { createReadStream } from "node:fs";
import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { temporaryFolder, type ServedSluice } from "@/e2e/support/sluice";
import { fleet, nodeName, PODS_PER_NODE } from "./fleet";
import { amount, duration, mebibytes, memoryOf, times, type Row, type Sizes } from "./measure";
import { pages } from "./pages";
import { launch, preview, previewSeconds, withStall, type Launched } from "./served";
import { storeInFile } from "./store";
import { awaitVerdicts } from "./streams";

const GROWTH = 10;
const CUT_OFF_SECONDS = 180;

/** The yardstick: `JSON.parse` on each object, without the time to read the file. */
async function parseSeconds(path: string): Promise<number> {
  let total = 0;
  for await (const line of createInterface({ input: createReadStream(path) })) {
    if (!/^\{.*\},?$/.test(line)) continue;
    const object = line.replace(/,$/, "");
    const began = performance.now();
    JSON.parse(object);
    total += performance.now() - began;
  }
  return total / 1000;
}

async function serveFleet(
  size: number,
  { stranded, runs }: Sizes,
): Promise<Launched & { megabytes: number; parse: number }> {
  const path = join(temporaryFolder(), "fleet.json");
  try {
    await storeInFile(path, fleet(size, stranded));
    const megabytes = Math.round((await stat(path)).size / 1e6);
    return { megabytes, parse: await parseSeconds(path), ...(await launch(`--snapshot=${path}`, runs)) };
  } finally {
    await rm(path, { force: true });
  }
}

/** Long work that must leave the server responsive. It is cut off, so that the whole run has a bounded length. */
async function longWork(
  sluice: ServedSluice,
  pass: number,
  work: string,
  run: (signal: AbortSignal) => Promise<unknown>,
  progress = (): string => "not finished",
): Promise<Row> {
  const signal = AbortSignal.timeout(CUT_OFF_SECONDS * 1000);
  const { seconds, stall } = await withStall(sluice, () =>
    run(signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    }),
  );
  const peak = memoryOf(sluice.process.pid, "VmHWM");
  return {
    work,
    sluice: `${signal.aborted ? `${progress()} after ` : ""}${duration(seconds)}, ${(seconds / pass).toFixed(1)} passes; longest stall ${duration(stall)}; ${mebibytes(peak)} peak`,
  };
}

export async function* snapshots(sizes: Sizes): AsyncGenerator<Row> {
  const size = sizes.snapshotNodes;
  const smallSize = Math.ceil(size / GROWTH);
  const small = await serveFleet(smallSize, sizes);
  const smallPreview = await previewSeconds(small.sluice, smallSize).finally(() => small.sluice.stop());

  const { sluice, seconds, megabytes, parse } = await serveFleet(size, sizes);
  try {
    const { first, median } = await previewSeconds(sluice, size);
    const peak = memoryOf(sluice.process.pid, "VmHWM");
    yield {
      work: `Load ${amount(size)} nodes and ${amount(size * PODS_PER_NODE)} pods from a ${megabytes} MB snapshot, and preview`,
      sluice: `${duration(seconds)} to load, ${(seconds / parse).toFixed(1)} passes; ${mebibytes(peak)} peak`,
    };
    yield {
      work: "Preview a 30-pod node there",
      sluice: `${duration(median)}, 1/${Math.floor(parse / median)} of the pass (the first: ${duration(first)})`,
      peer: `one JSON.parse pass ${duration(parse)}`,
    };
    const growth = { load: seconds / small.seconds, preview: median / smallPreview.median };
    yield {
      work: `Growth from ${amount(smallSize)} nodes to ${amount(size)}`,
      sluice: `load ${times(growth.load)}, preview ${times(growth.preview)}`,
    };
    const pool = Array.from({ length: smallSize }, (_, index) => nodeName(index * GROWTH));
    yield await longWork(sluice, parse, `Plan a roll of ${smallSize} nodes there, without its fixes`, (signal) =>
      preview(sluice, pool, { roll: true }, { signal, fixes: false }),
    );
    // After the plan, because the server keeps working on verdicts after the page has closed.
    const judged = new Set<string>();
    yield await longWork(
      sluice,
      parse,
      `Verdicts for all ${amount(size)} nodes`,
      (signal) => awaitVerdicts(sluice, size, judged, signal),
      () => `${amount(judged.size)} done`,
    );
    yield* pages(sluice, size, pool);
  } finally {
    await sluice.stop();
  }
}
