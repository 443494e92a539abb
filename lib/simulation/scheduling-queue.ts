import { where } from "@/lib/cluster/indexes";
import type { Node, Pod } from "@/lib/cluster/objects";
import { isActive, isTerminating } from "@/lib/cluster/pods";
import { matches } from "@/lib/cluster/selector";
import { byChance } from "@/lib/scheduler/draw";
import { schedulerMessage } from "@/lib/scheduler/explain";
import { clashesBetween } from "@/lib/scheduler/filters/pod-anti-affinity";
import { awaitsVictims, type Preemption } from "@/lib/scheduler/preemption";
import { schedule } from "@/lib/scheduler/schedule";
import { hasLeftNode, type Actor, type World } from "./world";

const DELAY_MS = 1;
/** Keeps each moment short for the caller when a whole zone is drained at once. */
const PODS_AT_A_TIME = 100;
/** A victim whose template names its node keeps coming back, and the real fight over that node never ends. */
const MOST_PREEMPTIONS = 5;

/** Tries each new pod once, and an unschedulable one again whenever something changes that could help it. */
export class SchedulingQueue implements Actor {
  /** By key, as are `line` and `parked`. */
  private readonly due = new Set<string>();
  private line: string[] = [];
  private readonly parked = new Map<string, Pod>();
  private readonly roomierNodes = new Set<string>();
  private readonly preemptions = new Map<string, number>();
  private readonly wake: () => void;

  constructor(private readonly world: World) {
    const { state, clock } = world;
    this.wake = clock.debounced(DELAY_MS, () => this.work());
    for (const pod of state.find("Pod", where.unscheduled)) {
      // These wait for something that is not modelled, so they must not take room that they would never get.
      if (!isActive(pod) || pod.spec.usesDeviceClaims || !state.schedulers.includes(pod.spec.schedulerName)) continue;
      if (pod.unschedulable === undefined) this.enqueue(pod);
      else this.parked.set(pod.key, pod);
    }
  }

  podChanged(before: Pod | undefined, after: Pod | undefined): void {
    const pod = after ?? before;
    if (!pod) return;
    if (!before && pod.node === undefined) this.enqueue(pod);
    if (!after || !isActive(after)) this.parked.delete(pod.key);
    if (before?.nominatedNode && before.nominatedNode !== after?.nominatedNode) this.roomOn(before.nominatedNode);
    const left = hasLeftNode(before, after);
    if (left) this.roomOn(before.node);
    if (pod.node !== undefined && (left || before?.node !== after?.node || before?.deletedAt !== after?.deletedAt))
      this.retry((waiting) => this.dependsOn(waiting, pod));
  }

  nodeChanged(before: Node | undefined, after: Node | undefined): void {
    if (after && (!after.unschedulable || before?.unschedulable)) this.roomOn(after.name);
    if (before?.taints !== after?.taints) this.retry(({ spec }) => spec.spread.some(({ required }) => required));
  }

  private enqueue({ key }: Pod): void {
    this.parked.delete(key);
    this.due.add(key);
    this.wake();
  }

  private retry(mayFitNow: (pod: Pod) => boolean): void {
    for (const pod of this.parked.values()) if (mayFitNow(pod)) this.enqueue(pod);
  }

  private roomOn(node: string): void {
    if (this.parked.size === 0) return;
    this.roomierNodes.add(node);
    this.wake();
  }

  /** Whether the other pod's coming or going matters beyond its own node. */
  private dependsOn(pod: Pod, other: Pod): boolean {
    const { spread, podAffinity, claims } = pod.spec;
    return (
      [...spread, ...podAffinity.required].some(({ selector }) => matches(selector, other.labels)) ||
      claims.some((claim) => other.spec.claims.includes(claim)) ||
      clashesBetween(this.world.state, pod, other).length > 0
    );
  }

  private work(): void {
    const { state, seed } = this.world;
    const roomier = [...this.roomierNodes].sort();
    this.roomierNodes.clear();
    if (roomier.length > 0) {
      this.retry((pod) => {
        const decision = schedule(state, pod, seed, roomier);
        return decision.outcome === "placed" || decision.preemption !== undefined || pod.nominatedNode !== undefined;
      });
    }
    if (this.line.length === 0) this.line = this.lineUp();
    for (const key of this.line.splice(0, PODS_AT_A_TIME)) {
      const pod = state.get("Pod", key);
      if (pod && pod.node === undefined && isActive(pod)) this.attempt(pod);
    }
    if (this.line.length + this.due.size > 0) this.wake();
  }

  /** Waiting pods go by priority and age. New ones arrive one by one, faster than priority can reorder them. */
  private lineUp(): string[] {
    const pods = [...this.due].flatMap((key) => this.world.state.get("Pod", key) ?? []).sort(byChance(this.world.seed));
    this.due.clear();
    const waiting = pods
      .filter(({ unschedulable }) => unschedulable !== undefined)
      .sort((a, b) => b.spec.priority - a.spec.priority || a.createdAt - b.createdAt);
    return [...new Set([...waiting, ...pods])].map(({ key }) => key);
  }

  private attempt(pod: Pod): void {
    const { state, clock, seed } = this.world;
    this.parked.delete(pod.key);
    const decision = schedule(state, pod, seed);
    if (decision.outcome === "placed") {
      const { node, feasible, tied } = decision;
      const bound: Pod = { ...pod, node, scheduledAt: clock.now, nominatedNode: undefined, unschedulable: undefined };
      state.put(bound);
      return this.world.record({ type: "placed", pod: bound, node, feasible, tied });
    }
    const preemption = (this.preemptions.get(pod.uid) ?? 0) < MOST_PREEMPTIONS ? decision.preemption : undefined;
    const nominatedNode = preemption?.node ?? (awaitsVictims(state, pod) ? pod.nominatedNode : undefined);
    const waiting: Pod = { ...pod, nominatedNode, unschedulable: schedulerMessage(decision.rejections) };
    state.put(waiting);
    this.parked.set(pod.key, waiting);
    if (pod.unschedulable === undefined) this.world.record({ type: "unschedulable", pod: waiting });
    if (preemption) this.preempt(waiting, preemption);
  }

  private preempt(pod: Pod, { node, victims, tied }: Preemption): void {
    const { state } = this.world;
    this.preemptions.set(pod.uid, (this.preemptions.get(pod.uid) ?? 0) + 1);
    const living = victims.filter((victim) => !isTerminating(victim));
    if (living.length > 0) this.world.record({ type: "preempts", pod, node, victims: living, tied });
    for (const victim of living) this.world.deletePod(victim, "preempted");
    for (const other of state.find("Pod", where.nominated)) {
      if (other.nominatedNode !== node || other.spec.priority >= pod.spec.priority) continue;
      state.put({ ...other, nominatedNode: undefined });
      this.enqueue(other);
    }
  }
}
