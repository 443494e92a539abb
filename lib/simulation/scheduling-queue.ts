import { where } from "@/lib/cluster/indexes";
import { runsOnFargate } from "@/lib/cluster/node-groups/fargate";
import type { Node, Pod } from "@/lib/cluster/objects";
import { isActive, isTerminating, livePod, podWith } from "@/lib/cluster/pods";
import { CORDON_TAINT, tolerates } from "@/lib/cluster/taints";
import { AlikeScheduler } from "@/lib/scheduler/alike-scheduler";
import { inChanceOrder } from "@/lib/scheduler/draw";
import { addNode, growthFor, type Growth } from "@/lib/scheduler/new-nodes";
import { awaitsVictims, type Preemption } from "@/lib/scheduler/preemption";
import { ParkedPods } from "./parked-pods";
import { hasLeftNode, type Actor, type World } from "./world";

const DELAY_MS = 1;
/** In nodes examined. It keeps each moment short for the caller when a whole zone is drained at once. */
const EFFORT_AT_A_TIME = 8000;
const EFFORT_OF_A_POD = 200;
/** A victim whose template names its node keeps coming back, and the real fight over that node never ends. */
const MOST_PREEMPTIONS = 5;
/** After this long the scheduler tries a pod again as a matter of routine. */
const FORGOTTEN_MS = 5 * 60_000;

const isSettled = (pod: Pod | undefined): boolean => pod?.node !== undefined && isActive(pod);

/** Tries each new pod once, and an unschedulable one again whenever something changes that could help it. */
export class SchedulingQueue implements Actor {
  /** By key, as is `line`. */
  private readonly due = new Set<string>();
  private line: string[] = [];
  private readonly parked = new ParkedPods();
  private readonly roomierNodes = new Set<string>();
  private readonly preemptions = new Map<string, number>();
  private readonly wake: () => void;

  constructor(private readonly world: World) {
    const { state, clock } = world;
    this.wake = clock.debounced(DELAY_MS, () => this.work());
    for (const pod of state.find("Pod", where.unscheduled)) {
      // These wait for something that is not modelled, so they must not take room that they would never get.
      if (!isActive(pod) || pod.spec.usesDeviceClaims || !state.schedulers.includes(pod.spec.schedulerName)) continue;
      if (pod.unschedulable === undefined) this.enqueue([pod]);
      else this.parked.add(pod);
    }
  }

  podChanged(before: Pod | undefined, after: Pod | undefined): void {
    const pod = after ?? before;
    if (!pod) return;
    if (!before && pod.node === undefined) this.enqueue([pod]);
    if (pod.node === undefined && !(after && isActive(after))) this.parked.remove(pod);
    if (this.parked.isEmpty) return;
    if (before?.nominatedNode && before.nominatedNode !== after?.nominatedNode) this.roomOn(before.nominatedNode);
    if (hasLeftNode(before, after)) {
      this.roomOn(before.node);
      this.enqueue(this.parked.releasedBy(before));
      const { clock } = this.world;
      for (const waiting of this.parked.overlookedAfter(before))
        clock.at(clock.now + FORGOTTEN_MS, () => this.enqueue([waiting].filter((one) => this.parked.has(one))));
    }
    if (isSettled(before) !== isSettled(after)) this.enqueue(this.parked.swayedBy(pod));
  }

  nodeChanged(before: Node | undefined, after: Node | undefined): void {
    if (after && !this.parked.isEmpty) this.roomOn(after.name);
    if (before?.taints !== after?.taints) this.enqueue(this.parked.spreading());
  }

  private enqueue(pods: readonly Pod[]): void {
    for (const pod of pods) {
      this.parked.remove(pod);
      this.due.add(pod.key);
      this.wake();
    }
  }

  private roomOn(node: string): void {
    this.roomierNodes.add(node);
    this.wake();
  }

  private work(): void {
    if (this.line.length === 0) {
      this.offerRoom();
      this.line = this.lineUp();
    }
    const scheduler = new AlikeScheduler(this.world.state, this.world.seed);
    for (let effort = 0; effort < EFFORT_AT_A_TIME && this.line.length > 0;) {
      const pod = this.world.state.get("Pod", this.line.shift() ?? "");
      if (pod && pod.node === undefined && isActive(pod)) effort += this.attempt(pod, scheduler);
    }
    if (this.line.length + this.due.size + this.roomierNodes.size > 0) this.wake();
  }

  /** Trying only the nodes that have changed spares each waiting pod a search of the cluster. */
  private offerRoom(): void {
    const { state, seed } = this.world;
    if (this.roomierNodes.size === 0) return;
    const all = [...this.roomierNodes].sort();
    const open = all.filter((name) => !state.get("Node", name)?.unschedulable);
    this.roomierNodes.clear();
    const scheduler = new AlikeScheduler(state, seed);
    const helped = this.parked.all().filter((pod) => {
      const among = tolerates(pod.spec.tolerations, CORDON_TAINT) ? all : open;
      if (pod.nominatedNode !== undefined) return true;
      if (among.length === 0) return false;
      const decision = scheduler.decide(pod, among);
      return decision.outcome === "placed" || decision.preemption !== undefined;
    });
    this.enqueue(helped);
  }

  /** Waiting pods go by priority and age. New ones arrive one by one, faster than priority can reorder them. */
  private lineUp(): string[] {
    const due = [...this.due].map((key) => this.world.state.get("Pod", key)).filter((pod) => pod !== undefined);
    const pods = inChanceOrder(due, this.world.seed);
    this.due.clear();
    const waiting = pods
      .filter(({ unschedulable }) => unschedulable !== undefined)
      .sort((a, b) => b.spec.priority - a.spec.priority || a.createdAt - b.createdAt);
    return [...new Set([...waiting, ...pods])].map(({ key }) => key);
  }

  /** Returns the effort that it took. */
  private attempt(pod: Pod, scheduler: AlikeScheduler): number {
    const { state, clock } = this.world;
    this.parked.remove(pod);
    const ownNode = runsOnFargate(pod) ? growthFor(state, pod) : undefined;
    if (ownNode) {
      clock.at(clock.now + ownNode.group.startMs, () => this.giveNode(pod, ownNode));
      return EFFORT_OF_A_POD;
    }
    const decision = scheduler.decide(pod);
    if (decision.outcome === "placed") {
      this.bind(pod, decision);
      return EFFORT_OF_A_POD;
    }
    const preemption = (this.preemptions.get(pod.uid) ?? 0) < MOST_PREEMPTIONS ? decision.preemption : undefined;
    const nominatedNode = preemption?.node ?? (awaitsVictims(state, pod) ? pod.nominatedNode : undefined);
    const waiting = podWith(pod, { nominatedNode, unschedulable: decision.tally.message() });
    state.put(waiting);
    this.parked.add(waiting);
    if (pod.unschedulable === undefined)
      this.world.record({ type: "unschedulable", pod: waiting, hopeless: decision.hopeless });
    if (preemption) this.preempt(waiting, preemption);
    return EFFORT_OF_A_POD + decision.tally.nodes;
  }

  private giveNode(pod: Pod, { group, model }: Growth): void {
    const { state, clock } = this.world;
    const live = livePod(state, pod);
    if (live) this.bind(live, { node: addNode(state, model, group.name, clock.now).name, feasible: 1, tied: false });
  }

  private bind(pod: Pod, { node, feasible, tied }: { node: string; feasible: number; tied: boolean }): void {
    const { state, clock } = this.world;
    const bound = podWith(pod, { node, scheduledAt: clock.now, nominatedNode: undefined, unschedulable: undefined });
    state.put(bound);
    this.world.record({ type: "placed", pod: bound, node, feasible, tied });
  }

  private preempt(pod: Pod, { node, victims, tied }: Preemption): void {
    const { state } = this.world;
    this.preemptions.set(pod.uid, (this.preemptions.get(pod.uid) ?? 0) + 1);
    const living = victims.filter((victim) => !isTerminating(victim));
    if (living.length > 0) this.world.record({ type: "preempts", pod, node, victims: living, tied });
    for (const victim of living) this.world.deletePod(victim, "preempted");
    for (const other of state.find("Pod", where.nominated)) {
      if (other.nominatedNode !== node || other.spec.priority >= pod.spec.priority) continue;
      state.put(podWith(other, { nominatedNode: undefined }));
      this.enqueue([other]);
    }
  }
}
