import { requestedOn } from "@/lib/cluster/nodes";
import type { Resources } from "@/lib/cluster/pod-spec";
import { isDaemon, isFinished, podsOn } from "@/lib/cluster/pods";
import { merged, type Manifest, type Part } from "@/lib/sample/manifest";
import * as build from "../builders";
import type { Dice } from "./dice";

/** Every app tolerates this taint, unless its rule is about it. */
export const RESERVED = "example.com/reserved";
export const GPU = "example.com/gpu";

const AMPLE: Resources = { cpu: 16_000, memory: 2 ** 36, pods: 40, "ephemeral-storage": 2 ** 37, [GPU]: 8 };

/**
 * One rule of Kubernetes, put to the test by one app. With `crosses` the app is just over the rule's edge,
 * and without it just short of it: a near miss.
 */
export type Rule = (builder: ClusterBuilder, app: string, crosses: boolean) => void;

/** Given what the pods that leave request in all, how much a remaining node has free. */
type Room = (node: string, leaving: number) => number;

export const quantity = (resource: string, amount: number): string => `${amount}${resource === "cpu" ? "m" : ""}`;

/** A random cluster while its rules are being added. They share its nodes, and so they interact. */
export class ClusterBuilder {
  readonly drained: string[];
  /** Nodes that remain and are not cordoned. */
  readonly others: string[];
  private readonly nodes = new Map<string, build.NodeOptions>();
  private readonly parts: Part[] = [];
  private readonly rooms = new Map<string, Room>();

  constructor(readonly dice: Dice) {
    const names = [..."abcdefg"].map((letter) => `node-${letter}`);
    const shuffled = dice.shuffled(names);
    this.drained = shuffled.splice(0, dice.chance(25) ? 2 : 1);
    this.others = shuffled.splice(0, dice.between(2, 4));
    const zones = ["east", "west", "north"].slice(0, dice.between(2, 3));
    // Each zone has a node that remains, so that only a rule's own choices strand a pod.
    this.others.forEach((name, index) => this.nodes.set(name, { zone: zones[index % zones.length] }));
    for (const name of this.drained) this.nodes.set(name, { zone: this.zoneOf(dice.pick(this.others)) });
    if (dice.chance(25))
      this.nodes.set(shuffled[0] as string, { zone: this.zoneOf(dice.pick(this.others)), unschedulable: true });
  }

  zoneOf(node: string): string {
    return this.nodes.get(node)?.zone ?? "";
  }

  here(count = 1): string[] {
    return this.dice.picks(this.drained, count);
  }

  elsewhere(count = this.dice.between(1, 2)): string[] {
    return this.dice.picks(this.others, count);
  }

  /** Some replicas that leave and some that keep the app serving, in any order. */
  usual(): string[] {
    return this.dice.shuffled([...this.here(this.dice.pick([1, 1, 2])), ...this.elsewhere()]);
  }

  /** All the nodes that remain, less one for a near miss. */
  othersBarOne(crosses: boolean): string[] {
    return this.dice.shuffled(this.others).slice(crosses ? 0 : 1);
  }

  add(...parts: Part[]): void {
    this.parts.push(parts);
  }

  change(node: string, options: build.NodeOptions): void {
    const present = this.nodes.get(node) ?? {};
    const taints = [...(present.taints ?? []), ...(options.taints ?? [])];
    this.nodes.set(
      node,
      merged(present, {
        ...options,
        taints: [...new Map(taints.map((taint) => [taint.key + taint.effect, taint])).values()],
      }),
    );
  }

  limit(resource: string, room: Room): void {
    this.rooms.set(resource, room);
  }

  /** Small random requests and the common toleration, under `options`. */
  options(options?: build.StatefulSetOptions): build.StatefulSetOptions {
    const [cpu, memory] = [`${this.dice.between(1, 6) * 25}m`, `${this.dice.between(1, 8) * 32}Mi`];
    return merged({ cpu, memory, spec: { tolerations: [{ key: RESERVED, operator: "Exists" }] } }, options);
  }

  /** Replicas under a controller of any kind. */
  replicas(app: string, on: readonly string[], options: build.StatefulSetOptions = {}): void {
    const { deployment, replicaSet, replicationController, statefulSet } = build;
    const kind = this.dice.pick([
      deployment,
      deployment,
      deployment,
      statefulSet,
      statefulSet,
      replicaSet,
      replicationController,
    ]);
    this.add(kind(app, on, this.options({ parallel: this.dice.chance(50), ...options })));
  }

  /** Replicas that may have a budget which only paces them. */
  app(app: string, on: readonly string[], options: build.StatefulSetOptions = {}): void {
    this.replicas(app, on, options);
    if (!this.dice.chance(30)) return;
    const rule = this.dice.pick([{ maxUnavailable: 1 }, { maxUnavailable: "50%" }, { minAvailable: on.length - 1 }]);
    this.add(build.budget(app, rule, { namespace: options.namespace ?? "default" }));
  }

  /** Sizes the nodes around what runs on them. */
  finish(): Manifest[] {
    const state = build.cluster(
      [...this.nodes].map(([name, options]) => build.node(name, options)),
      this.parts,
    );
    const leaving = this.drained
      .flatMap((node) => podsOn(state, node))
      .filter((pod) => !isDaemon(pod) && !isFinished(pod));
    const nodes = [...this.nodes].map(([name, options]) => {
      const sizes = Object.entries(AMPLE).map(([resource, ample]) => {
        const moving = leaving.reduce(
          (sum, { spec }) => sum + (resource === "pods" ? 1 : (spec.requests[resource] ?? 0)),
          0,
        );
        const room = this.others.includes(name) ? this.rooms.get(resource)?.(name, moving) : undefined;
        return [resource, quantity(resource, (requestedOn(state, name)[resource] ?? 0) + (room ?? ample))] as const;
      });
      return build.node(name, { ...options, resources: Object.fromEntries(sizes) });
    });
    return build.manifests(nodes, this.parts);
  }
}
