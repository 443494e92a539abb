import { randomUUID } from "node:crypto";
import { hostname } from "node:os";

export const HEARTBEAT_MS = 4000;
export const SILENT_MS = 5 * HEARTBEAT_MS;

/** Names the process that carries a run out. The last part tells a restarted container from its former self. */
export const newOwner = (): string => `${hostname()} ${process.pid} ${randomUUID()}`;

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** A process of this machine is asked about, so that a restart need not wait for its heartbeat to age. */
export function isAlive(owner: string | null, seenAt: number, now: number): boolean {
  if (owner === null || now - seenAt > SILENT_MS) return false;
  const [host, pid] = owner.split(" ");
  return host !== hostname() || isRunning(Number(pid));
}
