import type { Pod } from "@/lib/cluster/objects";
import type { TraceEvent } from "@/lib/simulation/trace";

/** The latest event of each type about one pod. */
export type Life = { [T in TraceEvent["type"]]?: Extract<TraceEvent, { type: T }> } & { successor?: Pod };

/** A simulation's trace, by pod. */
export class Lives {
  private readonly lives = new Map<string, Life>();

  constructor(trace: readonly TraceEvent[]) {
    for (const event of trace) {
      const life: Partial<Record<TraceEvent["type"], TraceEvent>> = this.of(event.pod);
      life[event.type] = event;
      if (event.type === "created" && event.replaces) this.of(event.replaces).successor = event.pod;
    }
  }

  of({ uid }: Pick<Pod, "uid">): Life {
    let life = this.lives.get(uid);
    if (!life) this.lives.set(uid, (life = {}));
    return life;
  }

  /** The pod's replacement, or that one's if it was removed in turn; the pod itself if it has none. */
  lastOf(pod: Pod): Pod {
    const { successor } = this.of(pod);
    return successor ? this.lastOf(successor) : pod;
  }

  /** When the pod's lasting replacement got its node. */
  replacedAt(pod: Pod): number {
    const last = this.lastOf(pod);
    const { placed, deleted } = this.of(last);
    return last === pod || deleted ? Infinity : (placed?.at ?? Infinity);
  }
}
