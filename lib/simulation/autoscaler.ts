import { where } from "@/lib/cluster/indexes";
import { runsOnFargate } from "@/lib/cluster/node-groups/fargate";
import { nodeGroups } from "@/lib/cluster/node-groups/list";
import { byKey, type Pod } from "@/lib/cluster/objects";
import { isActive, podWith } from "@/lib/cluster/pods";
import { addNode, fitsOn, growthFor, type Growth } from "@/lib/scheduler/new-nodes";
import type { Actor, World } from "./world";

/** cluster-autoscaler's scan interval, and the longest that Karpenter gathers pods. */
const SCAN_MS = 10_000;
/** A pod whose new nodes keep going to others is given up, so that a group without a limit stops growing. */
const MOST_NODES_FOR_A_POD = 3;

const lacksNode = (pod: Pod | undefined): boolean =>
  pod?.unschedulable !== undefined &&
  pod.node === undefined &&
  pod.nominatedNode === undefined &&
  isActive(pod) &&
  !runsOnFargate(pod);

/** Orders nodes for the pods that find none, as many as those pods fill. It never removes one. */
export class Autoscaler implements Actor {
  /** By the name that each will have. */
  private readonly ordered = new Map<string, Growth>();
  private readonly attempts = new Map<string, number>();
  private readonly wake: () => void;

  /** With `nodeStartMs`, every group is that quick. */
  constructor(
    private readonly world: World,
    private readonly nodeStartMs?: number,
  ) {
    this.wake = world.clock.debounced(Math.min(SCAN_MS, (nodeStartMs ?? Infinity) / 4), () => this.scan());
  }

  podChanged(before: Pod | undefined, after: Pod | undefined): void {
    if (lacksNode(after) && !lacksNode(before) && nodeGroups(this.world.state).length > 0) this.wake();
  }

  /** Packs the waiting pods onto the nodes that are on their way, and orders one more for each that is left over. */
  private scan(): void {
    const { state, clock } = this.world;
    const expected = state.fork();
    for (const [name, { group, model }] of this.ordered) addNode(expected, model, group.name, clock.now, name);
    for (const pod of state.find("Pod", where.unscheduled).filter(lacksNode).sort(byKey)) {
      let node = [...this.ordered.keys()].find((name) => fitsOn(expected, pod, name));
      const attempts = this.attempts.get(pod.uid) ?? 0;
      const growth = node || attempts >= MOST_NODES_FOR_A_POD ? undefined : growthFor(expected, pod);
      if (growth) {
        node = addNode(expected, growth.model, growth.group.name, clock.now).name;
        this.attempts.set(pod.uid, attempts + 1);
        this.order(node, growth);
      }
      if (node) expected.put(podWith(pod, { node }));
    }
  }

  private order(name: string, growth: Growth): void {
    const { state, clock } = this.world;
    this.ordered.set(name, growth);
    clock.at(clock.now + (this.nodeStartMs ?? growth.group.startMs), () => {
      this.ordered.delete(name);
      addNode(state, growth.model, growth.group.name, clock.now, name);
      this.wake();
    });
  }
}
