import { isDeepStrictEqual } from "node:util";
import { where } from "@/lib/cluster/indexes";
import { keyOf, type OwnerRef } from "@/lib/cluster/objects";
import { isServing } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import type { CustomOwners } from "../custom-owners";
import { scales } from "../objects/custom";

const SOONEST_MS = 500;
const SLOWEST_MS = 30_000;

interface Followed {
  namespace: string;
  owner: OwnerRef;
  changedAt: number;
  dueAt: number;
  timer?: NodeJS.Timeout;
}

/**
 * Keeps the scales of custom owners in the state. A scale cannot be watched, so it is read when the owner's pods change,
 * and again while they fall short of it.
 */
export class Scales {
  /** The first reads of the owners that are new. */
  readonly reading = new Set<Promise<void>>();
  private readonly followed = new Map<string, Followed>();
  private isStopped = false;

  constructor(
    private readonly owners: CustomOwners,
    private readonly state: ClusterState,
  ) {}

  changed(namespace: string, owner: OwnerRef): void {
    const known = this.followed.get(owner.uid);
    if (known) return this.book(Object.assign(known, { changedAt: Date.now() }));
    const followed = { namespace, owner, changedAt: Date.now(), dueAt: Infinity };
    this.followed.set(owner.uid, followed);
    const first: Promise<void> = this.read(followed).finally(() => this.reading.delete(first));
    this.reading.add(first);
  }

  stop(): void {
    this.isStopped = true;
    for (const { timer } of this.followed.values()) clearTimeout(timer);
  }

  private book(followed: Followed): void {
    const delay = Math.min(SLOWEST_MS, Math.max(SOONEST_MS, (Date.now() - followed.changedAt) / 4));
    if (this.isStopped || followed.dueAt <= Date.now() + delay) return;
    clearTimeout(followed.timer);
    followed.dueAt = Date.now() + delay;
    followed.timer = setTimeout(() => void this.read(followed), delay).unref();
  }

  private async read(followed: Followed): Promise<void> {
    const { state } = this;
    const { namespace, owner } = followed;
    const key = keyOf(namespace, owner.uid);
    followed.dueAt = Infinity;
    const raw = await this.owners.scaleOf(namespace, owner);
    const fresh = raw && scales.convert(raw);
    if (fresh && !isDeepStrictEqual(state.get("Scale", key), fresh)) state.put(fresh);
    const wanted = state.get("Scale", key)?.replicas ?? 0;
    const pods = state.find("Pod", where.owner(owner.uid));
    if (pods.filter(isServing).length < wanted) this.book(followed);
    // A scale of none stays, since a run may still have to learn that nothing is wanted.
    else if (pods.length === 0 && followed.dueAt === Infinity) this.followed.delete(owner.uid);
  }
}
