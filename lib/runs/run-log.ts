import { SluiceError } from "@/lib/api/errors";
import { optionsSchema } from "@/lib/api/options";
import { hasEnded, type RunState } from "@/lib/api/runs";
import type { RunEvent, Plan } from "@/lib/drain/events";
import { apply, newRun } from "@/lib/drain/fold/fold";
import type { Run } from "@/lib/drain/run";
import { describe } from "./describe";
import type { Binding, Entry, Journal } from "./journal";
import type { DamagedEntry } from "./journal-entries";

/** One run's events in the journal, and their fold. */
export class RunLog {
  /** Why this process cannot write to the journal, while it cannot. */
  problem?: string;
  /** Set where an event is lost. What the run has done is then unknown, so it can only be cancelled. */
  damage?: string;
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
      if (entry.id !== this.last + 1) this.noteDamage(this.last + 1);
      if (!this.fold(entry)) this.noteDamage(entry.id);
      this.last = entry.id;
    }
    if (this.damage && this.folded.endedAt === undefined) {
      // The lost event may have been its end.
      const { state = "queued", seenAt: at = 0 } = this.journal.record(this.id) ?? {};
      if (hasEnded(state)) apply(this.folded, { type: "ended", state, message: "", at });
    }
    if (this.damage && this.folded.endedAt !== undefined)
      this.damage =
        `Its record in the journal is damaged, so this account is incomplete. ${this.folded.message}`.trim();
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
        if (this.damage && !run.ending && runEvents.some(({ type }) => type !== "ending"))
          throw new SluiceError("conflict", this.damage);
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

  private fold(entry: Entry | DamagedEntry): boolean {
    try {
      if (entry.type === "created") this.folded = newRun(entry.plan, entry.at);
      else if (entry.type !== "damaged") apply(this.folded, entry);
      return entry.type !== "damaged";
    } catch {
      return false;
    }
  }

  private noteDamage(event: number): void {
    this.damage ??= `Event ${event} of run ${this.id} is damaged in the journal, so the run cannot go on: "sluice cancel ${this.id}" ends it and uncordons its nodes.`;
  }

  private load(): Run {
    const { id, journal } = this;
    const record = journal.record(id);
    if (!record) throw new SluiceError("not-found", `There is no run ${id}: see "sluice list".`);
    // The first event replaces this, unless it is lost.
    const batches = [journal.nodesOf(id).map((name) => ({ name, uid: "" }))];
    const plan = { id, by: "unknown", options: optionsSchema.parse({}), batches, takesOver: [], accepted: [] };
    this.folded = newRun(plan, record.seenAt);
    this.last = 0;
    this.refresh();
    if (this.last === 0) this.noteDamage(1);
    return this.folded;
  }
}
