import { isSluiceError } from "@/lib/api/errors";
import type { RunView } from "@/lib/api/runs";
import type { Attendant } from "./attendant";
import type { Following } from "./following";
import { runShell } from "./shell";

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
    const { failure, ...result } = await runShell(command, node, this.following);
    await client.recordExec(id, node, result).catch(unlessOvertaken);
    const { nodes, options, endedAt } = await client.getRun(id);
    if (endedAt || nodes.find(({ name }) => name === node)?.phase !== "maintenance") return;
    if (failure) await client.actOnNode(id, node, "fail", { message: failure }).catch(unlessOvertaken);
    // A command that orders a reboot returns while the node is still up.
    else if (options.maintenanceEnds !== "reboot") await client.actOnNode(id, node, "done").catch(unlessOvertaken);
  }
}

/** The run has moved on: it is ending, or someone was quicker. */
export function unlessOvertaken(error: unknown): void {
  if (!isSluiceError(error) || error.code !== "conflict") throw error;
}
