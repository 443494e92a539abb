import { setTimeout as sleep } from "node:timers/promises";
import type { ServedSluice } from "@/e2e/support/sluice";
import { budget } from "@/lib/sample/build-objects";
import type { Manifest } from "@/lib/sample/manifest";
import type { Sandbox } from "@/sandbox/sandbox";
import { until } from "@/sandbox/until";
import { nodeName, workload } from "./fleet";
import { startFleet } from "./live";
import { amount, cpuSecondsOf, duration, mebibytes, median, memoryOf, timed, type Row, type Sizes } from "./measure";
import { launch } from "./served";
import { storeInSandbox } from "./store";
import { followVerdicts, openNodesStream } from "./streams";

const BROWSERS = 50;
const LAG_SECONDS = 40;
const CHANGES_PER_SECOND = 100;
const PODS_PER_WORKLOAD = 10;
const FIRST_NEW_WORKLOAD = 1_000_000;

async function watchesOn(sandbox: Sandbox): Promise<number> {
  const metrics = await sandbox.api.get<string>("/metrics");
  const gauges = [...metrics.matchAll(/^apiserver_longrunning_requests\{.*verb="WATCH".*\} (\d+)$/gm)];
  if (gauges.length === 0) throw new Error("The API server's metrics do not count watches.");
  return gauges.reduce((sum, [, value]) => sum + Number(value), 0);
}

/** Each second, new pods with new names, labels and specs come, and those of the second before go. */
async function churnFor(sandbox: Sandbox, sluice: ServedSluice, { liveNodes, churnSeconds }: Sizes) {
  const began = performance.now();
  const memory: number[] = [];
  let [changes, index, placed] = [0, FIRST_NEW_WORKLOAD, 0];
  let previous: Manifest[] = [];
  for (let second = 1; second <= churnSeconds; second++) {
    const pods = Array.from({ length: CHANGES_PER_SECOND / 2 / PODS_PER_WORKLOAD }, () =>
      workload(
        index++,
        Array.from({ length: PODS_PER_WORKLOAD }, () => nodeName(placed++ % liveNodes)),
      ).filter(({ kind }) => kind === "Pod"),
    ).flat();
    await storeInSandbox(sandbox, pods);
    await Promise.all(previous.map((pod) => sandbox.api.delete(pod, { gracePeriodSeconds: 0 })));
    changes += pods.length + previous.length;
    previous = pods;
    await sleep(Math.max(0, began + second * 1000 - performance.now()));
    memory.push(memoryOf(sluice.process.pid, "VmRSS"));
  }
  return { memory, rate: (changes * 1000) / (performance.now() - began) };
}

async function* observe(sandbox: Sandbox, sluice: ServedSluice, sizes: Sizes): AsyncGenerator<Row> {
  const before = await watchesOn(sandbox);
  const streams = await Promise.all(Array.from({ length: BROWSERS }, () => openNodesStream(sluice)));
  // The first is never read: it is the slow browser.
  for (const stream of streams.slice(1)) stream.resume();
  const after = await watchesOn(sandbox);
  yield {
    work: `Open ${BROWSERS} nodes pages`,
    sluice: `${before} watches on the API server before, ${after} after`,
  };

  const { memory, rate } = await churnFor(sandbox, sluice, sizes);
  for (const stream of streams) stream.destroy();
  // The first quarter is left out: the heap is still finding its working size.
  const quarter = Math.floor(memory.length / 4);
  const [early, late] = [median(memory.slice(quarter, 2 * quarter)), median(memory.slice(-quarter))];
  yield {
    work: `${sizes.churnSeconds} s of ${Math.round(rate)} pod changes a second on ${amount(sizes.liveNodes)} nodes, with those pages open and one never read`,
    sluice: `${mebibytes(early)} in the second quarter, ${mebibytes(late)} in the last`,
  };
}

/** Under the same churn and with one page open, a budget is shut and opened in turn, and its node's verdict awaited. */
async function verdictLag(sandbox: Sandbox, sluice: ServedSluice, sizes: Sizes): Promise<Row> {
  const page = new AbortController();
  const verdicts = await followVerdicts(sluice, page.signal);
  await until("every verdict", () => verdicts.size === sizes.liveNodes);
  const [cpuBefore, lags] = [cpuSecondsOf(sluice.process.pid), [] as number[]];
  let isChurning = true;
  const churning = timed(() => churnFor(sandbox, sluice, { ...sizes, churnSeconds: LAG_SECONDS }));
  void churning.finally(() => (isChurning = false));
  for (let shut = true; isChurning; shut = !shut) {
    await sleep(2000);
    await sandbox.api.patch(budget("app-0", {}, { namespace: "team-0" }), { spec: { maxUnavailable: shut ? 0 : 1 } });
    const turned = (): boolean => (verdicts.get(nodeName(1)) === "blocked") === shut;
    lags.push((await timed(() => until("the verdict to turn", turned))).seconds);
  }
  const { seconds, result } = await churning;
  const share = Math.round((100 * (cpuSecondsOf(sluice.process.pid) - cpuBefore)) / seconds);
  page.abort();
  return {
    work: `From a budget's change to its node's verdict, under ${Math.round(result.rate)} pod changes a second`,
    sluice: `${duration(median(lags))}, the longest of ${lags.length} ${duration(Math.max(...lags))}; ${share}% of a core`,
  };
}

export async function* churn(sizes: Sizes): AsyncGenerator<Row> {
  const sandbox = await startFleet(sizes.liveNodes);
  let sluice: ServedSluice | undefined;
  try {
    ({ sluice } = await launch(`--kubeconfig=${sandbox.kubeconfig}`));
    yield* observe(sandbox, sluice, sizes);
    yield await verdictLag(sandbox, sluice, sizes);
  } finally {
    await sluice?.stop();
    await sandbox.stop();
  }
}
