import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isSluiceError, SluiceError } from "@/lib/api/errors";
import { describeExit, type ExecResult } from "@/lib/api/gates";
import type { RunNode, RunView } from "@/lib/api/runs";
import { warn } from "../terminal/output";
import { exitStatusOf, forgetAttempt, isAttemptHere, prepareAttempt } from "./attempts";
import type { Following } from "./following";
import { runShell } from "./shell";

const ASK_AGAIN_MS = 500;

const isDue = ({ phase, exec, execBegun }: RunNode): boolean => phase === "maintenance" && !exec && !execBegun;

/** Runs --exec wherever Sluice grants that, and waits for a command that an earlier client has left running. */
export class Maintenance {
  private readonly running = new Map<string, Promise<void>>();
  /** The attempts that this process has begun, or has waited for. */
  private readonly known = new Set<string | undefined>();
  /** A command of this process failed after the roll had stopped counting on it. */
  failedUnheeded = false;

  constructor(
    private readonly following: Following,
    private readonly holder: string,
    private readonly say: (line: string) => void,
    private readonly onError: (error: unknown) => void,
  ) {}

  get busy(): boolean {
    return this.running.size > 0;
  }

  attendTo({ state, nodes }: RunView, command: string): void {
    for (const node of state === "running" ? nodes : []) {
      const { name, phase, execBegun } = node;
      const isOrphaned = phase === "maintenance" && execBegun && !this.known.has(execBegun.attempt);
      if (this.running.has(name) || !(isOrphaned || isDue(node))) continue;
      const work = isOrphaned ? this.adopt(name, execBegun) : this.maintain(name, command);
      this.running.set(
        name,
        work.catch(this.onError).finally(() => this.running.delete(name)),
      );
    }
  }

  async finished(): Promise<void> {
    await Promise.all(this.running.values());
  }

  private async maintain(node: string, command: string): Promise<void> {
    const attempt = randomUUID();
    this.known.add(attempt);
    const shellArguments = prepareAttempt(attempt, command);
    let isGranted = false;
    try {
      isGranted = await this.begin(node, attempt);
    } finally {
      if (!isGranted) forgetAttempt(attempt);
    }
    if (!isGranted) return;
    if (this.following.stop.aborted) return this.record(node, attempt, { exitStatus: null });
    // Nothing comes between the grant and the start, so that a kill can hardly leave the command in doubt.
    const result = runShell(shellArguments, node, this.following);
    this.say(`Running the command for ${node}.`);
    await this.record(node, attempt, await result);
  }

  /** Asks for as long as the node is due: the cluster may be out of sight for a moment. */
  private async begin(node: string, attempt: string): Promise<boolean> {
    const { client, id, stop } = this.following;
    for (; !stop.aborted; await sleep(ASK_AGAIN_MS)) {
      const asked = client.beginExec(id, node, { holder: this.holder, attempt });
      if (await asked.then(() => true, unlessOvertaken)) return true;
      const { state, nodes } = await client.getRun(id);
      if (state !== "running" || !nodes.some((each) => each.name === node && isDue(each))) break;
    }
    return false;
  }

  private async adopt(node: string, { by, attempt = "" }: NonNullable<RunNode["execBegun"]>): Promise<void> {
    const { client, id, stop, hint } = this.following;
    if (isAttemptHere(attempt)) this.say(`Waiting for the command that ${by} began for ${node}. It is not run again.`);
    const exitStatus = await exitStatusOf(attempt, stop);
    if (exitStatus !== undefined) return this.record(node, attempt, { exitStatus });
    const { nodes } = await client.getRun(id);
    if (stop.aborted || !nodes.some(({ name, execBegun }) => name === node && execBegun)) return;
    throw new SluiceError(
      "conflict",
      `The command that ${by} began for ${node} may still run, so it is not run again. Once it has stopped, say "${hint("maintenance", "done", id, node)}", or "retry" in place of "done".`,
    );
  }

  private async record(node: string, attempt: string, result: ExecResult): Promise<void> {
    const { client, id } = this.following;
    this.known.add(attempt);
    // Said here too, since the run may be out of reach or over.
    if (result.exitStatus !== 0) {
      warn(`The command for ${node} ${describeExit(result)}.`);
      const now = (await client.getRun(id)).nodes.find(({ name }) => name === node);
      this.failedUnheeded ||= !now?.unverified || now.execBegun?.attempt !== attempt;
    }
    await client.recordExec(id, node, { ...result, attempt });
    forgetAttempt(attempt);
  }
}

/** The run has moved on: it is ending, or someone was quicker. */
export function unlessOvertaken(error: unknown): void {
  if (!isSluiceError(error) || error.code !== "conflict") throw error;
}
