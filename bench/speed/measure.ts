/** Processes are measured from outside, through Linux's /proc. */
import { readFileSync } from "node:fs";

export interface Row {
  work: string;
  sluice: string;
  peer?: string;
}

export interface Sizes {
  liveNodes: number;
  snapshotNodes: number;
  churnSeconds: number;
  stranded: boolean;
  runs: number;
}

export type Benchmark = (sizes: Sizes) => AsyncGenerator<Row>;

const TICKS_PER_SECOND = 100;

export async function timed<T>(work: () => Promise<T>): Promise<{ seconds: number; result: T }> {
  const began = performance.now();
  const result = await work();
  return { seconds: (performance.now() - began) / 1000, result };
}

export const median = (values: readonly number[]): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;

/** The run of median time. */
export async function medianOf<T extends { seconds: number }>(runs: number, run: () => Promise<T>): Promise<T> {
  const results = [await run()];
  while (results.length < runs) results.push(await run());
  return results.sort((a, b) => a.seconds - b.seconds)[Math.floor(results.length / 2)] as T;
}

/** Resident memory in MiB: now, or the most so far. NaN once the process has ended. */
export function memoryOf(pid: number | undefined, field: "VmRSS" | "VmHWM"): number {
  try {
    return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
  } catch {
    return NaN;
  }
}

export function cpuSecondsOf(pid: number | undefined): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ") ?? [];
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

type Command = Promise<{ exitCode?: number; stderr: unknown }> & { pid?: number };

/** Runs a command that must succeed. */
export async function measured(start: () => Command): Promise<{ seconds: number; peakMiB: number }> {
  let peakMiB = 0;
  const { seconds, result } = await timed(() => {
    const command = start();
    const sampler = setInterval(() => (peakMiB = memoryOf(command.pid, "VmHWM") || peakMiB), 100);
    return command.finally(() => clearInterval(sampler));
  });
  if (result.exitCode !== 0) throw new Error(`A command ended with ${result.exitCode}: ${String(result.stderr)}`);
  return { seconds, peakMiB };
}

export const duration = (seconds: number): string =>
  seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
export const mebibytes = (amount: number): string => `${Math.round(amount)} MiB`;
export const times = (ratio: number): string => `${ratio.toFixed(1)}×`;
export const amount = (value: number): string => value.toLocaleString("en");
