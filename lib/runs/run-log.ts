import { SluiceError } from "@/lib/api/errors";
import type { RunState } from "@/lib/api/runs";
import type { RunEvent, Plan } from "@/lib/drain/events";
import { apply, newRun } from "@/lib/drain/fold/fold";
import type { Run } from "@/lib/drain/run";
import { describe } from "./describe";
import type { Binding, Entry, Journal } from "./journal";

/** One run's events in the journal, and their fold. */
export class RunLog {
  /** Why this process cannot write to the journal, while it cannot. */
  problem?: string;
  private folded: Run;
  private last = 0;

  constructor(
    readonly journal: Journal,
    readonly id: string,
    private readonly onEntry: (entry: Entry, run: Run) => void = () => {},
  ) {
    this.folded = this.load();
  }

  /** To be called within a write. */
  static create(journal: Journal, plan: Plan, binding: Binding): void {
    const at = Date.now();
    const created = { type: "created", plan } as const;
    journal.insertRun(plan, binding);
    journal.insertEntries(plan.id, [{ id: 1, at, ...created, text: describe(created, newRun(plan, at)) }], undefined);
  }

  get run(): Run {
    return this.folded;
  }

  get lastId(): number {
    return this.last;
  }

  /** Takes in what other processes have written. */
  refresh(): Run {
    for (const entry of this.journal.entries(this.id, this.last)) {
      apply(this.folded, entry);
      this.last = entry.id;
    }
    return this.folded;
  }

  /** Records what `decide` returns. It sees the run as it stands, and nobody else can write until it is done. */
  append(decide: (run: Run) => RunEvent[]): Entry[] {
    let folding = false;
    let entries: Entry[];
    try {
      entries = this.journal.write(() => {
        const run = this.refresh();
        const runEvents = decide(run);
        folding = true;
        return this.store(run, runEvents);
      });
    } catch (error) {
      // The fold has run ahead of the journal.
      if (folding) this.folded = this.load();
      throw error;
    }
    for (const entry of entries) this.onEntry(entry, this.folded);
    return entries;
  }

  private store(run: Run, runEvents: RunEvent[]): Entry[] {
    const before: RunState = run.state;
    const at = Date.now();
    const entries = runEvents.map((runEvent): Entry => {
      const event = { ...runEvent, at };
      apply(run, event);
      return { id: ++this.last, ...event, text: describe(runEvent, run) };
    });
    this.journal.insertEntries(this.id, entries, run.state === before ? undefined : run.state);
    return entries;
  }

  private load(): Run {
    const [first] = this.journal.entries(this.id, 0, 1);
    if (first?.type !== "created") throw new SluiceError("not-found", `There is no run ${this.id}: see "sluice list".`);
    this.folded = newRun(first.plan, first.at);
    this.last = first.id;
    return this.refresh();
  }
}
