import { spawn } from "node:child_process";
import { once } from "node:events";
import { isSluiceError, messageOf } from "@/lib/api/errors";
import type { RunView } from "@/lib/api/runs";
import type { Attendant } from "./attendant";
import type { Following } from "./following";

/** Runs --exec once each time a node enters maintenance. */
export class Maintenance {
  private readonly begun = new Set<string>();
  private readonly running = new Set<Promise<void>>();

  constructor(
    private readonly following: Following,
    private readonly attendant: Attendant,
    private readonly onError: (error: unknown) => void,
  ) {}

  get busy(): boolean {
    return this.running.size > 0;
  }

  /** The nodes that have entered maintenance since this was last asked. */
  due({ state, nodes }: RunView): string[] {
    if (state !== "running") return [];
    return nodes.flatMap(({ name, phase, phaseAt }) => {
      const entry = `${name} ${phaseAt}`;
      if (phase !== "maintenance" || this.begun.has(entry)) return [];
      this.begun.add(entry);
      return name;
    });
  }

  begin(command: string, node: string): void {
    const work = this.maintain(command, node)
      .catch(this.onError)
      .finally(() => {
        this.attendant.finish(node);
        this.running.delete(work);
      });
    this.running.add(work);
  }

  async finished(): Promise<void> {
    await Promise.all(this.running);
  }

  private async maintain(command: string, node: string): Promise<void> {
    const { client, id } = this.following;
    await this.attendant.begin(node);
    if (this.following.stop.aborted) return;
    const failure = await runShell(command, node, this.following);
    const { nodes, options, endedAt } = await client.getRun(id);
    if (endedAt || nodes.find(({ name }) => name === node)?.phase !== "maintenance") return;
    if (failure) await client.failMaintenance(id, node, failure).catch(unlessOvertaken);
    // A command that orders a reboot returns while the node is still up.
    else if (options.maintenanceEnds !== "reboot") await client.actOnNode(id, node, "done").catch(unlessOvertaken);
  }
}

/** The run has moved on: it is ending, or someone was quicker. */
export function unlessOvertaken(error: unknown): void {
  if (!isSluiceError(error) || error.code !== "conflict") throw error;
}

/** Resolves with why the command failed, if it did. */
async function runShell(command: string, node: string, { json, stop }: Following): Promise<string | undefined> {
  // On a terminal it may ask for a password. Elsewhere it gets a process group, so that all of it can be stopped.
  const attached = process.stdin.isTTY;
  const out = json ? process.stderr : process.stdout;
  const child = spawn(command, {
    shell: true,
    env: { ...process.env, NODE: node },
    detached: !attached,
    stdio: attached ? ["inherit", out, "inherit"] : ["ignore", "pipe", "pipe"],
  });
  child.stdout?.on("data", (chunk: Buffer) => out.write(chunk));
  child.stderr?.on("data", (chunk: Buffer) => process.stderr.write(chunk));
  const forward = (): void =>
    void (child.pid && process.kill(attached ? child.pid : -child.pid, stop.reason as string));
  stop.addEventListener("abort", forward);
  try {
    const [code, signal] = (await once(child, "exit")) as [number | null, string | null];
    if (code === 0) return undefined;
    return code ? `The --exec command exited with status ${code}.` : `The --exec command was ended by ${signal}.`;
  } catch (error) {
    return `The --exec command could not be started: ${messageOf(error)}.`;
  } finally {
    stop.removeEventListener("abort", forward);
  }
}
