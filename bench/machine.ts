import { availableParallelism, cpus, loadavg, totalmem } from "node:os";

/** What a figure was measured on. Ask before the work, since the load average is part of it. */
export function machine(): string {
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${hardware}, Node ${process.versions.node}; load average ${loadavg()[0]?.toFixed(1)} at the start.`;
}
