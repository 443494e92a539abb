import { conditionOf, type Manifest } from "@/lib/sample/manifest";
import type { Api } from "@/sandbox/api";
import { PROBE_NAMESPACE } from "@/sandbox/catch-up";
import { PODS } from "@/sandbox/paths";
import { appOf, isFinished, isServing, isTerminating } from "@/sandbox/pods";
import { until } from "@/sandbox/until";
import { uidOf, type Listener, type Watch } from "@/sandbox/watch";

export interface SeenPod {
  uid: string;
  namespace: string;
  name: string;
  app: string;
  node?: string;
  /** It was there when the observer began. */
  original: boolean;
  /** Set once its deletion has begun. */
  removal?: { by: "eviction" | "preemption" | "deletion"; at: number; wasFinished: boolean };
  /** The API server no longer has it. */
  gone: boolean;
  /** As last seen. */
  object: Manifest;
}

interface Serving {
  ready: Set<string>;
  atFirst: number;
  lowest: number;
  outageMs: number;
  downSince?: number;
}

const REMOVERS: Record<string, "eviction" | "preemption"> = {
  EvictionByEvictionAPI: "eviction",
  PreemptionByScheduler: "preemption",
};

/** Watches the API server by itself, so that no test has to take Sluice's word. Apps are told apart by their `app` label. */
export class Observer {
  /** How many changes to pods it has seen. */
  changes = 0;
  /** By `performance.now()`, as are all its times. */
  changedAt = 0;
  private readonly seen = new Map<string, SeenPod>();
  private readonly serving = new Map<string, Serving>();
  private watch?: Watch;

  private constructor(private readonly api: Api) {}

  static async start({ api }: { api: Api }): Promise<Observer> {
    const observer = new Observer(api);
    observer.watch = await api.watch(PODS, (pod, change) => observer.take(pod, change));
    return observer;
  }

  /** Every pod that it ever saw, in the order in which they appeared. */
  get pods(): SeenPod[] {
    return [...this.seen.values()];
  }

  /** Pods whose deletion has begun, in that order. */
  get removed(): SeenPod[] {
    return this.pods.filter((pod) => pod.removal).sort((a, b) => (a.removal?.at ?? 0) - (b.removal?.at ?? 0));
  }

  /** Pods that were created since it began. */
  get replacements(): SeenPod[] {
    return this.pods.filter((pod) => !pod.original);
  }

  /** Apps that were serving at first and then had no Ready pod at some time. */
  get appsAtZero(): string[] {
    return [...this.serving].flatMap(([app, { atFirst, lowest }]) => (atFirst > 0 && lowest === 0 ? app : [])).sort();
  }

  readyAtFirst(app: string): number {
    return this.of(app).atFirst;
  }

  /** A terminating pod does not count. */
  readyNow(app: string): number {
    return this.of(app).ready.size;
  }

  lowestReady(app: string): number {
    return this.of(app).lowest;
  }

  /** Time without a Ready pod, up to now: of one app, or summed over all. */
  outageSeconds(app?: string): number {
    const apps = app === undefined ? [...this.serving.values()] : [this.of(app)];
    const now = performance.now();
    return apps.reduce((sum, { outageMs, downSince = now }) => sum + outageMs + now - downSince, 0) / 1000;
  }

  /** A watch lags: call this before reading, to have seen all that has happened. */
  async catchUp(): Promise<void> {
    const versions = (pods: Manifest[]): string =>
      pods
        .map(({ metadata }) => metadata.resourceVersion)
        .sort()
        .join();
    await until("the observer", async () => versions(await this.api.list(PODS)) === versions(this.watch?.items ?? []));
  }

  stop(): void {
    this.watch?.stop();
  }

  private of(app: string): Serving {
    const serving = this.serving.get(app);
    if (!serving) throw new Error(`The observer has seen no pod of ${app}`);
    return serving;
  }

  private take(object: Manifest, change: Parameters<Listener>[1]): void {
    const { namespace = "", name } = object.metadata;
    if (namespace === PROBE_NAMESPACE) return;
    const [uid, app, gone, now] = [uidOf(object), appOf(object), change === "DELETED", performance.now()];
    const pod = this.seen.get(uid) ?? { uid, namespace, name, app, original: !this.watch, gone, object };
    if (gone || isTerminating(object)) {
      const by = REMOVERS[conditionOf(object, "DisruptionTarget")?.reason ?? ""] ?? "deletion";
      pod.removal ??= { by, at: now, wasFinished: isFinished(pod.object) };
    }
    this.seen.set(uid, Object.assign(pod, { node: object.spec?.nodeName, gone, object }));
    this.changes += 1;
    this.changedAt = now;

    const serving = this.serving.get(app) ?? { ready: new Set(), atFirst: 0, lowest: 0, outageMs: 0 };
    this.serving.set(app, serving);
    const wasUp = serving.ready.size > 0;
    if (!gone && isServing(object)) serving.ready.add(uid);
    else serving.ready.delete(uid);
    const { size } = serving.ready;
    if (!this.watch) serving.atFirst = serving.lowest = size;
    serving.lowest = Math.min(serving.lowest, size);
    if (wasUp && size === 0) serving.downSince = now;
    if (size > 0 && serving.downSince !== undefined) {
      serving.outageMs += now - serving.downSince;
      serving.downSince = undefined;
    }
  }
}
