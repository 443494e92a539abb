/** Each run of --exec keeps its process ID and then its exit status in a folder, which outlives a Sluice that is killed. */
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isRunning } from "@/lib/runs/owner";

const LOOK_MS = 200;

/** It outlasts signals, so that it ends only once the command has. */
const WRAPPER = 'trap : HUP INT PIPE TERM; echo $$ >"$2/pid"; /bin/sh -c "$1"; s=$?; echo $s >"$2/status"; exit $s';

const folderOf = (attempt: string): string => join(tmpdir(), `sluice-exec-${encodeURIComponent(attempt)}`);

/** The arguments with which /bin/sh runs the command as this attempt. */
export function prepareAttempt(attempt: string, command: string): string[] {
  mkdirSync(folderOf(attempt), { mode: 0o700 });
  return ["-c", WRAPPER, "sluice", command, folderOf(attempt)];
}

export const forgetAttempt = (attempt: string): void => rmSync(folderOf(attempt), { recursive: true, force: true });

function numberIn(attempt: string, file: "pid" | "status"): number | undefined {
  try {
    const text = readFileSync(join(folderOf(attempt), file), "utf8");
    return text.endsWith("\n") ? Number(text) : undefined;
  } catch {
    return undefined;
  }
}

export const isAttemptHere = (attempt: string): boolean => numberIn(attempt, "pid") !== undefined;

/** Waits for a command that another process began. Undefined if nothing tells how it ended. */
export async function exitStatusOf(attempt: string, signal: AbortSignal): Promise<number | undefined> {
  for (const pid = numberIn(attempt, "pid"); ; await sleep(LOOK_MS)) {
    const wasRunning = pid !== undefined && isRunning(pid);
    const status = numberIn(attempt, "status");
    if (status !== undefined || !wasRunning || signal.aborted) return status;
  }
}
