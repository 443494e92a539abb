import { z } from "zod";
import type { WorkloadRef } from "@/lib/api/common";
import type { PodRef } from "@/lib/api/steps";
import { promisesNode } from "@/lib/cluster/node-groups/answers";
import type { PodEvent } from "@/lib/cluster/objects";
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
      source: struct({ component: text }),
      reportingComponent: text,
      reason: text,
      message: text,
      lastTimestamp: text,
      eventTime: text,
    }),
  ),
});

type Said = Pick<PodEvent, "about" | "source" | "reason" | "message" | "at">;

const ABOUT_PLACEMENT = "involvedObject.kind=Pod,source!=kubelet,reason!=Scheduled";

/** A kubelet follows the event that names an image with one that names only the state of its container. */
const ONLY_A_STATE = /^Error: \w+$/;

const isFromAutoscaler = (said: Said): boolean => promisesNode(said) !== undefined;

/** By the UID of their object. Times are whole seconds, and within one a promise counts as the earlier. */
function latestOf(all: readonly Said[]): Map<string, Said> {
  const inOrder = all.toSorted((a, b) => a.at - b.at || Number(!promisesNode(a)) - Number(!promisesNode(b)));
  return new Map(inOrder.map((said) => [said.about, said]));
}

interface Followed {
  workload: WorkloadRef;
  serving: number;
  since: number;
  dueAt: number;
  /** The keys that it has in the state. */
  noted: Set<string>;
}

/**
 * Reads the Warning events of the workloads that have lost a pod to a run and are slow to get it back, and what an
 * autoscaler says of their pods that find no node. A watch on all events would cost more than the rest of the cache together.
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
      const own = due.filter(({ workload }) => workload.namespace === namespace);
      // The scheduler's reason is in the pod's own status, for as long as it holds.
      const warnings = (await this.eventsIn(namespace, "type=Warning")).filter(
        ({ reason, message }) => reason !== "FailedScheduling" && !ONLY_A_STATE.test(message),
      );
      const lacksNode = own.some(({ workload }) => podsOfWorkload(this.state, workload).some(({ node }) => !node));
      const answers = lacksNode ? (await this.eventsIn(namespace, ABOUT_PLACEMENT)).filter(isFromAutoscaler) : [];
      for (const followed of own) {
        followed.dueAt = now + Math.min(SLOWEST_MS, (now - followed.since) / 4);
        this.note(followed, latestOf(warnings));
        this.noteAnswers(followed, latestOf(answers));
      }
    }
    this.timer = undefined;
    this.book();
  }

  private forgetIfBack({ workload, serving, since, noted }: Followed): boolean {
    const pods = podsOfWorkload(this.state, workload).filter((pod) => !isFinished(pod));
    const isBack = pods.every(isServing) && (pods.length >= serving || workload.kind === "Pod");
    if (!isBack && Date.now() - since < LONGEST_MS) return false;
    for (const key of noted) for (const kind of ["Warning", "Event"] as const) this.state.remove(kind, key);
    return this.followed.delete(workload.uid);
  }

  /** A wait has its own deadline, so a failure to read events is no error. */
  private async eventsIn(namespace: string, fieldSelector: string): Promise<Said[]> {
    const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/events`;
    const reply = await this.connection.request({ path, query: { fieldSelector } }).catch(() => undefined);
    return (events.safeParse(reply?.body).data?.items ?? []).map((event) => ({
      about: event.involvedObject?.uid ?? "",
      source: event.source?.component || event.reportingComponent || "",
      reason: event.reason ?? "",
      message: (event.message ?? "").replace(/\s+/g, " ").slice(0, LONGEST_MESSAGE),
      at: Date.parse(event.lastTimestamp || event.eventTime || "") || Date.now(),
    }));
  }

  private noteAnswers({ workload, noted }: Followed, latest: ReadonlyMap<string, Said>): void {
    for (const { uid, namespace, name } of podsOfWorkload(this.state, workload)) {
      const said = latest.get(uid);
      if (!said || this.state.get("Event", uid)?.message === said.message) continue;
      const meta = { key: uid, uid, namespace, name, labels: {}, annotations: {}, createdAt: said.at };
      this.state.put({ kind: "Event", ...meta, ...said });
      noted.add(uid);
    }
  }

  private note({ workload, since, noted }: Followed, latest: ReadonlyMap<string, Said>): void {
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
