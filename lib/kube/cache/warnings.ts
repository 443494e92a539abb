import { z } from "zod";
import type { WorkloadRef } from "@/lib/api/common";
import type { PodRef } from "@/lib/api/steps";
import { isFinished, isServing, livePod } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { podsOfWorkload, workloadOf } from "@/lib/cluster/workloads";
import type { Connection } from "../connection";
import { struct, text } from "../objects/fields";

const EVERY_MS = 2000;
const SLOWEST_MS = 30_000;
const LONGEST_MS = 2 * 3600_000;
const LONGEST_MESSAGE = 500;

const events = z.object({
  items: z.array(
    struct({
      involvedObject: struct({ uid: text }),
      reason: text,
      message: text,
      lastTimestamp: text,
      eventTime: text,
    }),
  ),
});

interface Followed {
  workload: WorkloadRef;
  serving: number;
  since: number;
  dueAt: number;
  /** The keys that it has in the state. */
  noted: Set<string>;
}

/**
 * Reads the Warning events of the workloads that have lost a pod to a run and are slow to get it back. A watch on all
 * events would cost more than the rest of the cache together.
 */
export class Warnings {
  private readonly followed = new Map<string, Followed>();
  private timer?: NodeJS.Timeout;
  private isStopped = false;

  constructor(
    private readonly connection: Connection,
    private readonly state: ClusterState,
  ) {}

  /** Call it before the pod is taken. */
  follow(ref: PodRef): void {
    const pod = livePod(this.state, ref);
    if (!pod) return;
    const workload = workloadOf(this.state, pod);
    const { serving = 0, noted = new Set<string>() } = this.followed.get(workload.uid) ?? {};
    const now = podsOfWorkload(this.state, workload).filter(isServing).length;
    const since = Date.now();
    this.followed.set(workload.uid, {
      workload,
      serving: Math.max(serving, now),
      since,
      dueAt: since + EVERY_MS,
      noted,
    });
    this.book();
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  private book(): void {
    if (!this.isStopped && this.followed.size > 0) this.timer ??= setTimeout(() => void this.look(), EVERY_MS).unref();
  }

  private async look(): Promise<void> {
    const now = Date.now();
    const due = [...this.followed.values()].filter((followed) => followed.dueAt <= now && !this.forgetIfBack(followed));
    for (const namespace of new Set(due.map(({ workload }) => workload.namespace))) {
      const latest = await this.latestIn(namespace);
      for (const followed of due.filter(({ workload }) => workload.namespace === namespace)) {
        followed.dueAt = now + Math.min(SLOWEST_MS, (now - followed.since) / 4);
        this.note(followed, latest);
      }
    }
    this.timer = undefined;
    this.book();
  }

  private forgetIfBack({ workload, serving, since, noted }: Followed): boolean {
    const pods = podsOfWorkload(this.state, workload).filter((pod) => !isFinished(pod));
    const isBack = pods.every(isServing) && (pods.length >= serving || workload.kind === "Pod");
    if (!isBack && Date.now() - since < LONGEST_MS) return false;
    for (const key of noted) this.state.remove("Warning", key);
    return this.followed.delete(workload.uid);
  }

  /** By the UID of their object. Events only add words to a wait, so a failure to read them is no error. */
  private async latestIn(namespace: string): Promise<Map<string, { reason: string; message: string; at: number }>> {
    const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/events`;
    const reply = await this.connection
      .request({ path, query: { fieldSelector: "type=Warning" } })
      .catch(() => undefined);
    const all = (events.safeParse(reply?.body).data?.items ?? []).map((event) => ({
      uid: event.involvedObject?.uid ?? "",
      reason: event.reason ?? "",
      message: (event.message ?? "").replace(/\s+/g, " ").slice(0, LONGEST_MESSAGE),
      at: Date.parse(event.lastTimestamp || event.eventTime || "") || Date.now(),
    }));
    // The scheduler's reason is in the pod's own status, for as long as it holds.
    const kept = all.filter(({ reason }) => reason !== "FailedScheduling");
    return new Map(kept.sort((a, b) => a.at - b.at).map(({ uid, ...event }) => [uid, event]));
  }

  private note({ workload, since, noted }: Followed, latest: Awaited<ReturnType<Warnings["latestIn"]>>): void {
    for (const { uid, namespace, name } of [workload, ...podsOfWorkload(this.state, workload)]) {
      const event = latest.get(uid);
      const isOld = !event || event.at < since - SLOWEST_MS;
      if (isOld || this.state.get("Warning", uid)?.message === event.message) continue;
      const { reason, message, at: createdAt } = event;
      const meta = { key: uid, uid, namespace, name, labels: {}, annotations: {}, createdAt };
      this.state.put({ kind: "Warning", ...meta, reason, message });
      noted.add(uid);
    }
  }
}
