import type { Pod } from "@/lib/cluster/objects";
import type { TraceEvent } from "@/lib/simulation/trace";

/** The latest event of each type about one pod. */
export type PodHistory = { [T in TraceEvent["type"]]?: Extract<TraceEvent, { type: T }> } & { successor?: Pod };

/** A simulation's trace, by pod. */
export class PodHistories {
  private readonly histories = new Map<string, PodHistory>();

  constructor(trace: readonly TraceEvent[]) {
    for (const event of trace) {
      const history: Partial<Record<TraceEvent["type"], TraceEvent>> = this.of(event.pod);
      history[event.type] = event;
      if (event.type === "created" && event.replaces) this.of(event.replaces).successor = event.pod;
    }
  }

  of({ uid }: Pick<Pod, "uid">): PodHistory {
    let history = this.histories.get(uid);
    if (!history) this.histories.set(uid, (history = {}));
    return history;
  }

  /** The pod's replacement, or that one's if it was removed in turn; the pod itself if it has none. */
  lastOf(pod: Pod): Pod {
    const { successor } = this.of(pod);
    return successor ? this.lastOf(successor) : pod;
  }

  /** Set where the pod's lasting replacement has a node and never gets its volume there. */
  volumeAwaitedBy(pod: Pod): PodHistory["awaits-volume"] {
    const history = this.of(this.lastOf(pod));
    return history.ready || history["never-ready"] ? undefined : history["awaits-volume"];
  }

  /** When the pod's lasting replacement got its node. */
  replacedAt(pod: Pod): number {
    const last = this.lastOf(pod);
    const { placed, deleted } = this.of(last);
    return last === pod || deleted ? Infinity : (placed?.at ?? Infinity);
  }
}
