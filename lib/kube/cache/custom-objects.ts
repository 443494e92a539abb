import type { Kind } from "@/lib/cluster/objects";
import type { Change } from "@/lib/cluster/state";
import { builtInKind } from "@/lib/cluster/workloads";
import { customOwnerOf, CustomOwners, operatorResourcesFor } from "../custom-owners";
import type { Resource } from "../objects/resource";
import { Reflector, type Surroundings } from "./reflector";
import { Scales } from "./scales";

/**
 * Reads operators' resources and custom owners' scales, from when a pod first calls for them. A kind that falls behind
 * is a gap and does not make the cache stale, since a drain may well have stopped the webhook that converts it.
 */
export class CustomObjects {
  private readonly owners: CustomOwners;
  private readonly scales: Scales;
  /** By kind: its first list has ended, one way or another. */
  private readonly firstLists = new Map<Kind, Promise<void>>();
  private readonly reflectors: Reflector[] = [];
  private readonly unsubscribe: () => void;
  private isStopped = false;

  constructor(private readonly surroundings: Omit<Surroundings, "onFailure">) {
    this.owners = new CustomOwners(surroundings.connection);
    this.scales = new Scales(this.owners, surroundings.state);
    this.unsubscribe = surroundings.state.subscribe((change) => this.notice(change));
  }

  /** Resolves once all that the known pods call for has been asked for once. */
  async settled(): Promise<void> {
    await Promise.all([...this.firstLists.values(), ...this.scales.reading]);
  }

  relist(reason: string): void {
    for (const reflector of this.reflectors) reflector.relist(reason);
  }

  stop(): void {
    this.isStopped = true;
    this.unsubscribe();
    this.scales.stop();
    for (const reflector of this.reflectors) reflector.stop();
  }

  private notice({ before, after }: Change): void {
    const object = after ?? before;
    // While an owner has ReplicaSets, they say what it wants.
    if (!after && object?.kind === "ReplicaSet" && object.owner && !builtInKind(object.owner))
      this.scales.changed(object.namespace, object.owner);
    if (object?.kind !== "Pod") return;
    const owner = customOwnerOf(object);
    if (owner) this.scales.changed(object.namespace, owner);
    for (const resource of operatorResourcesFor(object))
      if (!this.firstLists.has(resource.kind)) this.firstLists.set(resource.kind, this.follow(resource));
  }

  private async follow(known: Resource): Promise<void> {
    const { state } = this.surroundings;
    state.gaps.set(known.kind, "forbidden");
    const resource = await this.owners.asServed(known);
    if (!resource || this.isStopped) {
      state.gaps.delete(known.kind);
      return void this.firstLists.delete(known.kind);
    }
    await new Promise<void>((resolve) => {
      const onChange = (): void => {
        if (reflector.behind) state.gaps.set(known.kind, "forbidden");
        this.surroundings.onChange();
        resolve();
      };
      const reflector = new Reflector(resource, { ...this.surroundings, onChange, onFailure: onChange });
      this.reflectors.push(reflector);
      void reflector.run();
    });
  }
}
