import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/api/errors";
import { MOST_OUTPUT, type ExecResult } from "@/lib/api/gates";
import { warn } from "../terminal/output";
import type { Following } from "./following";

const KEPT_LINES = 20;
/** A process that the command leaves behind can hold its output open for ever. */
const LAST_OUTPUT_MS = 1000;

/** Runs a node's maintenance, given the arguments of /bin/sh. */
export async function runShell(
  shellArguments: string[],
  node: string,
  { json, stop, keepOutput }: Following,
): Promise<ExecResult> {
  // On a terminal it may ask for a password. Elsewhere it gets a process group, so that all of it can be stopped.
  const attached = process.stdin.isTTY;
  const out = json ? process.stderr : process.stdout;
  const child = spawn("/bin/sh", shellArguments, {
    env: { ...process.env, NODE: node },
    detached: !attached,
    stdio: attached && !keepOutput ? ["inherit", out, "inherit"] : [attached ? "inherit" : "ignore", "pipe", "pipe"],
  });
  let tail = Buffer.alloc(0);
  const passTo = (stream: NodeJS.WriteStream) => (chunk: Buffer) => {
    stream.write(chunk);
    if (keepOutput) tail = Buffer.concat([tail, chunk]).subarray(-MOST_OUTPUT);
  };
  child.stdout?.on("data", passTo(out));
  child.stderr?.on("data", passTo(process.stderr));
  const closed = new Promise((resolve) => child.once("close", resolve));
  const forward = (): void =>
    void (child.pid && process.kill(attached ? child.pid : -child.pid, stop.reason as string));
  stop.addEventListener("abort", forward);
  try {
    const exit = once(child, "exit").finally(() => stop.removeEventListener("abort", forward));
    const [exitStatus] = (await exit) as [number | null];
    await Promise.race([closed, sleep(LAST_OUTPUT_MS)]);
    const output = keepOutput ? tail.toString().trimEnd().split("\n").slice(-KEPT_LINES).join("\n") : undefined;
    return { exitStatus, output };
  } catch (error) {
    warn(`The --exec command could not be started: ${messageOf(error)}.`);
    return { exitStatus: null };
  }
}
