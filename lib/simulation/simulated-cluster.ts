import { mergedInto, metadataOf, OUT_OF_SERVICE, taintsWith } from "@/lib/api/marks";
import type { Refusal, Step, StepResult } from "@/lib/api/steps";
import { judgeEviction } from "@/lib/cluster/budgets";
import { annotationsOf } from "@/lib/cluster/cordon-note";
import type { Node, Pod } from "@/lib/cluster/objects";
import type { Controller } from "@/lib/cluster/owners/owner";
import { isDaemon, isLeftover, isMirror, isTerminating, livePod, podsOn } from "@/lib/cluster/pods";
import type { Change, ClusterState } from "@/lib/cluster/state";
import { CORDON_TAINT, OUT_OF_SERVICE_TAINT, tolerates } from "@/lib/cluster/taints";
import { podsOfWorkload } from "@/lib/cluster/workloads";
import { surveyOf } from "@/lib/scheduler/survey";
import { Admission } from "./admission";
import { Autoscaler } from "./autoscaler";
import { Clock } from "./clock";
import { ControllerManager } from "./controllers/manager";
import { restart } from "./controllers/restart";
import { DisruptionController } from "./disruption-controller";
import { simulatedHeartbeats } from "./heartbeats";
import { Kubelets } from "./kubelets";
import { afterOperator } from "./operators";
import { SchedulingQueue } from "./scheduling-queue";
import { estimatedTiming, type Timing } from "./timing";
import type { TraceEvent } from "./trace";
import { VolumeDetacher } from "./volume-detacher";
import { World, type Actor } from "./world";

export interface SimulationSettings {
  now: number;
  /** Settles ties and races. With 0 they go by name. */
  seed?: number;
  timing?: Timing;
  /** How long an autoscaler takes to add a node. Without it, as estimated for each group. */
  nodeStartMs?: number;
  /** Admission's answers to a dry run, by pod UID. Those evictions are always refused. */
  refusals?: ReadonlyMap<string, Refusal>;
}

type StepOf<A extends Step["action"]> = Step & { action: A };

const DONE: StepResult = { outcome: "done" };
const GONE: StepResult = { outcome: "gone" };
const NAMESPACE_CLEANUP_MS = 1000;

const refused = (refusal: Refusal): StepResult => ({ outcome: "refused", ...refusal });

/** A control plane with its own clock. It writes to the state that it is given, so give it a fork. */
export class SimulatedCluster {
  private readonly world: World;
  private readonly refusals?: ReadonlyMap<string, Refusal>;
  private readonly admission: Admission;
  private readonly budgets: DisruptionController;
  private readonly controllers: ControllerManager;
  private readonly queue: SchedulingQueue;
  private readonly actors: readonly Actor[];

  constructor(
    readonly state: ClusterState,
    { now, seed = 0, timing = estimatedTiming(state), nodeStartMs, refusals }: SimulationSettings,
  ) {
    // Asked before any cordon, it is the base's and costs nothing.
    surveyOf(state).layout();
    const world = (this.world = new World(state, new Clock(now), seed, timing));
    state.heartbeats = simulatedHeartbeats(state, () => this.now);
    this.refusals = refusals;
    this.admission = new Admission(state);
    this.budgets = new DisruptionController(world);
    this.controllers = new ControllerManager(world, this.admission);
    this.queue = new SchedulingQueue(world);
    this.actors = [
      this.admission,
      this.budgets,
      this.controllers,
      this.queue,
      new Kubelets(world),
      new VolumeDetacher(world),
      new Autoscaler(world, nodeStartMs),
    ];
    state.subscribe((change) => this.announce(change));
  }

  get now(): number {
    return this.world.clock.now;
  }

  /** What has happened and why, oldest first. */
  get trace(): readonly TraceEvent[] {
    return this.world.trace;
  }

  /** When something may next happen by itself. Undefined: nothing will. */
  nextAt(): number | undefined {
    return this.world.clock.nextAt();
  }

  /** Advances in short slices of work, so that a caller can stay responsive while a whole zone is drained. */
  *advancing(time: number): Generator<void> {
    const { clock } = this.world;
    for (let next = clock.nextAt(); next !== undefined && next <= time; next = clock.nextAt()) {
      clock.tick();
      this.budgets.catchUp();
      yield;
    }
    clock.now = Math.max(clock.now, time);
  }

  /** Lets everything happen that will by itself. */
  *settling(): Generator<void> {
    for (let next = this.nextAt(); next !== undefined; next = this.nextAt()) yield* this.advancing(next);
  }

  /** Has a controller act on an object that was created or changed from outside. */
  reconcile(controller: Controller, old?: Controller): void {
    this.controllers.apply(controller, old);
  }

  send(step: Step): StepResult {
    const result = this.carryOut(step);
    this.budgets.catchUp();
    return result;
  }

  private announce({ before, after }: Change): void {
    const kind = (before ?? after)?.kind;
    if (kind === "Node") this.queue.nodeChanged(before as Node | undefined, after as Node | undefined);
    if (kind !== "Pod") return;
    for (const actor of this.actors) actor.podChanged(before as Pod | undefined, after as Pod | undefined);
  }

  private carryOut(step: Step): StepResult {
    switch (step.action) {
      case "patch-node":
        return this.patchNode(step);
      case "evict":
      case "delete":
        return this.remove(step);
      case "surge":
      case "restore":
        return this.restart(step);
      // Its template is not known here, so whoever plays the maintenance adds the Job.
      case "create-job":
        return DONE;
      case "delete-job":
        this.state.remove("Job", `${step.job.namespace}/${step.job.name}`);
        return DONE;
      case "confirm-empty": {
        const left = podsOn(this.state, step.node).filter((pod) => isLeftover(pod, step.staying));
        return left.length === 0 ? DONE : refused({ cause: "conflict", message: `${step.node} still holds pods.` });
      }
    }
  }

  /** As the garbage collector removes a pod in the stead of a kubelet that is gone. */
  collect(pod: Pod): void {
    const live = livePod(this.state, pod);
    if (live) this.world.deletePod(live, "deleted", 0);
  }

  /** The taint deletes the pods that do not tolerate it, whatever their budgets say. Daemon pods are left out. */
  private takeOutOfService(node: string): void {
    for (const pod of podsOn(this.state, node)) {
      const stays = isDaemon(pod) || isMirror(pod) || tolerates(pod.spec.tolerations, OUT_OF_SERVICE_TAINT);
      if (!stays && !isTerminating(pod)) this.world.deletePod(pod, "deleted");
      else if (isTerminating(pod)) this.collect(pod);
    }
  }

  private patchNode(step: StepOf<"patch-node">): StepResult {
    const { node: name, resourceVersion, unschedulable, marks } = step;
    const node = this.state.get("Node", name);
    if (!node) return GONE;
    if (node.resourceVersion !== resourceVersion)
      return refused({ cause: "conflict", message: `Node ${name} has been modified.` });
    const patch = metadataOf(marks);
    const annotations = mergedInto(node.annotations, annotationsOf(step));
    const labels = patch.labels ? mergedInto(node.labels, patch.labels) : node.labels;
    const taints = taintsWith(node.taints, marks)
      .filter(({ key }) => key !== CORDON_TAINT.key)
      .concat(unschedulable ? CORDON_TAINT : []);
    this.world.updateNode(node, { unschedulable, labels, annotations, taints });
    if (marks?.[OUT_OF_SERVICE]) this.takeOutOfService(name);
    this.budgets.verify(podsOn(this.state, name));
    return DONE;
  }

  private remove({ action, pod: ref, gracePeriodSeconds }: StepOf<"evict" | "delete">): StepResult {
    const pod = livePod(this.state, ref);
    if (!pod) return GONE;
    const refusal =
      action === "evict"
        ? afterOperator(this.world, this.controllers, pod, this.admissionRefusal(pod) ?? this.evictionRefusal(pod))
        : this.refusals?.get(pod.uid);
    if (refusal?.cause === "namespace-terminating") this.cleanUp(pod);
    if (refusal) return refused(refusal);
    this.world.deletePod(pod, action === "evict" ? "evicted" : "deleted", gracePeriodSeconds);
    return DONE;
  }

  private admissionRefusal(pod: Pod): Refusal | undefined {
    const webhook = this.admission.webhookDown(pod, "evictions");
    const message = `failed calling webhook "${webhook?.name}": no endpoints available`;
    return this.refusals?.get(pod.uid) ?? (webhook && { cause: "admission", message });
  }

  private evictionRefusal(pod: Pod): Refusal | undefined {
    this.budgets.verify([pod]);
    const verdict = judgeEviction(this.state, pod);
    return verdict.allowed ? undefined : verdict.refusal;
  }

  /** The namespace controller deletes what cannot be evicted. Pods that nobody asked about are left out of the trace. */
  private cleanUp(pod: Pod): void {
    this.world.clock.at(this.now + NAMESPACE_CLEANUP_MS, () => {
      const live = livePod(this.state, pod);
      if (live) this.world.deletePod(live, "namespace-terminating");
    });
  }

  private restart(step: StepOf<"surge" | "restore">): StepResult {
    const deployment = this.state.get("Deployment", step.deployment.key);
    const pod = livePod(this.state, step.pod);
    if (step.action === "surge" && !pod) return GONE;
    if (deployment?.uid !== step.deployment.uid) {
      return step.action === "restore"
        ? GONE
        : refused({ cause: "rejected", message: `The Deployment ${step.deployment.key} no longer exists.` });
    }
    const refusal = step.action === "surge" && pod ? this.admissionRefusal(pod) : undefined;
    if (refusal) return refused(refusal);
    restart(this.world, deployment, step.restartedAt);
    for (const member of podsOfWorkload(this.state, { ...deployment, apiVersion: "apps/v1" }))
      this.controllers.notify(member);
    return DONE;
  }
}
