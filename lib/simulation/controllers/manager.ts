import { where } from "@/lib/cluster/indexes";
import { byKey, keyOf, type Pod } from "@/lib/cluster/objects";
import { podsRestartedWith } from "@/lib/cluster/operators/list";
import { ownerFor } from "@/lib/cluster/owners/list";
import type { Controller } from "@/lib/cluster/owners/owner";
import { isActive, isFinished, isServing, isTerminating, livePod } from "@/lib/cluster/pods";
import { podOf, replacementFor } from "@/lib/cluster/replacement";
import type { Labels } from "@/lib/cluster/selector";
import { controllerOf, topController } from "@/lib/cluster/workloads";
import { inChanceOrder } from "@/lib/scheduler/draw";
import type { Admission } from "../admission";
import type { Actor, World } from "../world";
import { renamed, syncLikeForLike } from "./like-for-like";
import { controlOf } from "./list";
import type { Sync } from "./sync";
import { Vacancies } from "./vacancies";

const DELAY_MS = 2;
const WORKLOADS_AT_A_TIME = 30;

interface Workload extends Sync {
  /** Only for ordering. */
  key: string;
  /** Any pod of it, by which its controller is found. */
  member: Pod;
}

/** Other controllers replaced a pod when it began to terminate, so for them nothing is left to do. */
const waitsUntilStopped = (controller: Controller | undefined): boolean =>
  controller !== undefined && ownerFor(controller).waitsUntilStopped?.(controller) === true;

/** Runs the controllers of the workloads whose pods change, and of no others. */
export class ControllerManager implements Actor {
  private readonly workloads = new Map<string, Workload>();
  private readonly due = new Set<Workload>();
  private readonly refused = new Set<Workload>();
  private readonly wake: () => void;

  constructor(
    private readonly world: World,
    private readonly admission: Admission,
  ) {
    const { state, clock } = world;
    this.wake = clock.debounced(DELAY_MS, () => this.work());
    for (const pod of state.find("Pod", where.inTransit).toSorted(byKey))
      if (isTerminating(pod) && !isFinished(pod) && waitsUntilStopped(controllerOf(state, pod)))
        this.workloadOf(pod).vacancies.add(pod);
  }

  podChanged(before: Pod | undefined, after: Pod | undefined): void {
    if (!before) return;
    const hasLeft = isActive(before) && !(after && isActive(after));
    const hasStopped = !after || isFinished(after);
    const turnedReady = after !== undefined && isServing(after) && !isServing(before);
    if (hasLeft) this.workloadOf(before).vacancies.add(before);
    if (hasLeft && this.world.causeOfDeletion(before) !== "rolled")
      this.stop(podsRestartedWith(this.world.state, before));
    // The garbage collector takes the pods that a pod owns.
    if (!after) this.stop(this.world.state.find("Pod", where.owner(before.uid)));
    if (hasLeft || hasStopped || turnedReady) this.notify(before);
    if (hasStopped || turnedReady) for (const workload of this.refused) this.enqueue(workload);
  }

  /** Stores a controller that was created or changed from outside, and has it act. */
  apply(controller: Controller, old?: Controller): void {
    const { world } = this;
    world.state.put(controller);
    controlOf(controller).applied?.(world, controller, old);
    this.notify(podOf(world.state, controller, controller.name));
  }

  /** Has the controller of this pod look at its workload. */
  notify(pod: Pod): void {
    this.enqueue(this.workloadOf(pod));
  }

  /** Has the pod's replacement created while it still runs, and says whether that serves yet. */
  startSuccessor(pod: Pod, nodeSelector: Labels): boolean {
    const { world } = this;
    const { vacancies } = this.workloadOf(pod);
    const next = vacancies.hasSuccessor(pod) ? undefined : replacementFor(world.state, pod);
    const spec = next && { ...next.spec, nodeSelector: { ...next.spec.nodeSelector, ...nodeSelector } };
    if (spec) vacancies.fill(renamed(world, { ...next, spec }), pod);
    const successor = vacancies.successorOf(pod);
    return successor !== undefined && isServing(successor);
  }

  private stop(pods: readonly Pod[]): void {
    const { world } = this;
    for (const pod of pods.toSorted(byKey))
      world.clock.at(world.clock.now, () => {
        const live = livePod(world.state, pod);
        if (live && isActive(live)) world.deletePod(live, "rolled");
      });
  }

  private enqueue(workload: Workload): void {
    this.due.add(workload);
    this.wake();
  }

  private workloadOf(member: Pod): Workload {
    const { world } = this;
    const { uid, name } = topController(world.state, member) ?? member.owner ?? member;
    const known = this.workloads.get(uid);
    if (known) return known;
    const workload: Workload = {
      key: `${keyOf(member.namespace, name)} ${member.owner?.kind}`,
      member,
      world,
      vacancies: new Vacancies(world, this.admission),
      reached: (time) => {
        if (time > world.clock.now) world.clock.at(time, () => this.enqueue(workload));
        return time <= world.clock.now;
      },
    };
    this.workloads.set(uid, workload);
    return workload;
  }

  private work(): void {
    const due = inChanceOrder([...this.due], this.world.seed);
    this.due.clear();
    this.syncInTurn(due);
  }

  private syncInTurn(line: Workload[]): void {
    const { clock } = this.world;
    for (const workload of line.splice(0, WORKLOADS_AT_A_TIME)) {
      workload.vacancies.refused = false;
      this.sync(workload);
      if (workload.vacancies.refused) this.refused.add(workload);
      else this.refused.delete(workload);
    }
    if (line.length > 0) clock.at(clock.now, () => this.syncInTurn(line));
  }

  private sync(workload: Workload): void {
    const controller = topController(this.world.state, workload.member);
    if (controller?.deletedAt !== undefined) return workload.vacancies.close({ reason: "no-owner" });
    if (controller) controlOf(controller).sync(workload, controller);
    else syncLikeForLike(workload);
  }
}
