import type { StepResult } from "@/lib/api/steps";
import { byKey, type Pod } from "@/lib/cluster/objects";
import { isDaemon, isMirror, isTerminating, livePod, podsOn } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { SimulatedCluster, type SimulationSettings } from "@/lib/simulation/simulated-cluster";
import type { TraceEvent } from "@/lib/simulation/trace";
import { NOW } from "./builders";
import { finish } from "./finish";

/** A simulated cluster that is driven by hand, as kubectl would drive it, with no drain policy in between. */
export class SimulatedDrain extends SimulatedCluster {
  constructor(state: ClusterState, settings: Partial<SimulationSettings> = {}) {
    super(state.fork(), { now: NOW, ...settings });
  }

  cordon(node: string, unschedulable = true): StepResult {
    const resourceVersion = this.state.get("Node", node)?.resourceVersion ?? "";
    return this.send({ action: "patch-node", node, resourceVersion, unschedulable, note: null });
  }

  evict(pod: Pod, gracePeriodSeconds?: number): StepResult {
    return this.send({ action: "evict", pod, gracePeriodSeconds, repeat: false });
  }

  /** Runs until nothing more happens, calling back before each moment. */
  settle(meanwhile?: () => void): this {
    for (let moments = 0; moments < 10_000; moments++) {
      meanwhile?.();
      const next = this.nextAt();
      if (next === undefined) return this;
      finish(this.advancing(next));
    }
    throw new Error("The simulation does not come to rest.");
  }

  /** Cordons the nodes, evicts all that budgets allow, and returns what became of each pod, by name. */
  drain(...nodes: string[]): string[] {
    for (const node of nodes) this.cordon(node);
    const pods = nodes.flatMap((node) => podsOn(this.state, node)).filter((pod) => !isDaemon(pod) && !isMirror(pod));
    pods.sort(byKey);
    this.settle(() => {
      for (const pod of pods.flatMap((one) => livePod(this.state, one) ?? [])) if (!isTerminating(pod)) this.evict(pod);
    });
    return pods.map((pod) => this.fateOf(pod));
  }

  events<T extends TraceEvent["type"]>(type: T): (TraceEvent & { type: T })[] {
    return this.trace.filter((event): event is TraceEvent & { type: T } => event.type === type);
  }

  /** The node that its replacement is Ready on, or else how far things came. */
  fateOf(pod: Pod): string {
    const isAbout = (event: TraceEvent): boolean => event.pod.uid === pod.uid;
    if (livePod(this.state, pod)) return this.events("never-terminates").findLast(isAbout)?.why.reason ?? "refused";
    const next = this.events("created").findLast(({ replaces }) => replaces?.uid === pod.uid)?.pod;
    if (!next) {
      const last =
        this.events("not-replaced").findLast(isAbout) ?? this.events("replacement-withheld").findLast(isAbout);
      return last?.why.reason ?? "gone";
    }
    const live = livePod(this.state, next);
    if (!live) return this.fateOf(next);
    return live.node === undefined ? "pending" : live.ready ? live.node : `unready on ${live.node}`;
  }
}
