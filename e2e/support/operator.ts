import { optionsSchema, type OptionsInput } from "@/lib/api/options";
import { drainRequestSchema, hasEnded, type RunView } from "@/lib/api/runs";
import type { Scope } from "@/lib/operations/caller";
import { getRun } from "@/lib/operations/history";
import { previewDrain } from "@/lib/operations/previews";
import { openSluice } from "@/lib/operations/open";
import type { Settings } from "@/lib/operations/sluice";
import { startRun } from "@/lib/operations/start-run";
import { until } from "@/sandbox/until";
import { temporaryFolder } from "./sluice";

/** A Sluice in this process, and a person who accepts whatever its preview finds. */
export class Operator {
  private constructor(readonly scope: Scope) {}

  static async open(settings: Settings): Promise<Operator> {
    return new Operator({
      sluice: await openSluice({ dataDir: temporaryFolder(), ...settings }),
      caller: { kind: "owner" },
    });
  }

  async start(nodes: string[], options: OptionsInput = {}, request: object = {}): Promise<string> {
    const { findings } = await previewDrain(this.scope, { nodes, options: optionsSchema.parse(options) });
    const accept = findings.map(({ id }) => id);
    return (await startRun(this.scope, drainRequestSchema.parse({ nodes, options, accept, ...request }))).id;
  }

  async until(id: string, holds: (run: RunView) => unknown): Promise<RunView> {
    let run: RunView;
    return until(
      () =>
        `${holds}, with the run ${run.state}: ${run.message} ${run.pods.map(({ wait }) => wait?.message ?? "").join(" ")}`,
      async () => Boolean(holds((run = await getRun(this.scope, id)))) && run,
    );
  }

  end(id: string): Promise<RunView> {
    return this.until(id, ({ state }) => hasEnded(state));
  }

  events(id: string) {
    return this.scope.sluice.runs.journal.entries(id, 0);
  }

  close(): Promise<void> {
    return this.scope.sluice.close();
  }
}
