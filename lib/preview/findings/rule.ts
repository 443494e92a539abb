import type { Code } from "@/lib/api/finding-codes";
import type { WorkloadRef } from "@/lib/api/common";
import { groupBy } from "@/lib/api/group";
import type { Message } from "@/lib/api/message";
import type { Finding } from "@/lib/api/preview";
import type { Breach, BreachOf } from "../invariants/breach";
import type { Subject, WhyBlocked } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";

type Words = string | Message;

/** What a rule says. It has no severity: that comes from the breaches, and without any it is a note. */
export interface Wording extends Pick<Finding, "command" | "option"> {
  code: Code;
  /** Tells findings of one code and workload apart. It holds no number and no pod's name, so that the id lasts. */
  cause?: string;
  /** What a headline calls it, if not by its workload. */
  subject?: string;
  title: Words;
  detail: Words;
  remedy: Words;
  /** The command changes an object, and gives way to a fix that has been tried. */
  isUntried?: boolean;
  explains?: readonly Breach[];
  /** Without it, the pods of the breaches. */
  about?: readonly Subject[];
}

export type Rule<Facts = Simulation> = (breaches: Breaches, facts: Facts) => Wording[];

/** The breaches that stand, and which of them the rules so far have explained. */
export class Breaches {
  private readonly byKind: Map<Breach["kind"], unknown[]>;
  private readonly shortfalls: Map<string, BreachOf<"short">[]>;
  private readonly open: Set<Breach>;

  constructor(all: readonly Breach[]) {
    this.byKind = groupBy(all, ({ kind }) => kind);
    this.shortfalls = groupBy(this.of("short"), ({ workload }) => workload.uid);
    this.open = new Set(all);
  }

  of<K extends Breach["kind"]>(kind: K): BreachOf<K>[] {
    return (this.byKind.get(kind) ?? []) as BreachOf<K>[];
  }

  blockedBy<R extends WhyBlocked["reason"]>(reason: R): (BreachOf<"blocked"> & { why: { reason: R } })[] {
    return this.of("blocked").filter(
      (one): one is BreachOf<"blocked"> & { why: { reason: R } } => one.why.reason === reason,
    );
  }

  /** None or one. */
  shortfallOf({ uid }: WorkloadRef): BreachOf<"short">[] {
    return this.shortfalls.get(uid) ?? [];
  }

  isUnexplained(breach: Breach): boolean {
    return this.open.has(breach);
  }

  explainedBy(wording: Wording): Wording {
    for (const breach of wording.explains ?? []) this.open.delete(breach);
    return wording;
  }

  unexplained(): Breach[] {
    return [...this.open];
  }
}
