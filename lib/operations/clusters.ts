import { basename, resolve } from "node:path";
import { SluiceError } from "@/lib/api/errors";
import type { ClusterState } from "@/lib/cluster/state";
import { loadKubeconfig, type Kubeconfig } from "@/lib/kube/config/load";
import type { Connection } from "@/lib/kube/connection";
import { stateOf } from "@/lib/kube/objects/convert";
import { readSnapshot } from "@/lib/kube/snapshot/read";
import { placeManifests } from "@/lib/preview/what-if/snapshot-manifests";
import type { Cluster } from "@/lib/runs/cluster";
import { openLiveCluster } from "@/lib/runs/live-cluster";
import { openRehearsal } from "@/lib/runs/rehearsal";
import { sampleObjects } from "@/lib/sample/sample";
import { inSlices } from "./waiting";

export interface ClusterSettings {
  kubeconfig?: string;
  context?: string;
  /** Files or folders, or `-` for stdin. */
  snapshot?: string | string[];
  /** Fall back to the built-in sample where there is no cluster at all. */
  allowSample?: boolean;
  chunkSize?: number;
  /** Schedulers that filter like the default one. */
  schedulers?: string[];
  /** Names and mount paths of emptyDirs that hold nothing of value. */
  scratch?: string[];
  /** Pools that an autoscaler grows which Sluice cannot see. */
  autoscaled?: ClusterState["autoscaling"]["pools"];
  onProgress?(done: number, total: number): void;
}

function configured(
  state: ClusterState,
  { schedulers = [], scratch = [], autoscaled = [] }: ClusterSettings,
): ClusterState {
  state.schedulers = [...new Set([...state.schedulers, ...schedulers])];
  state.scratch = scratch;
  state.autoscaling = { pools: autoscaled };
  return state;
}

/** The clusters that one Sluice can reach. Each is opened once, when it is first asked for. */
export class Clusters {
  private readonly connections = new Map<string, Connection>();
  private readonly opening = new Map<string, Promise<Cluster>>();
  private readonly filled = new Map<string, Cluster>();
  private readonly closed = new AbortController();

  private constructor(
    private readonly settings: ClusterSettings,
    readonly kind: "live" | "snapshot" | "sample",
    readonly current: string,
    /** Absent in a rehearsal, which therefore cannot reach a real cluster. */
    private readonly kubeconfig?: Kubeconfig,
  ) {}

  static async find(settings: ClusterSettings): Promise<Clusters> {
    const { snapshot, context, allowSample, onProgress } = settings;
    const paths = [snapshot || []].flat();
    if (paths.length > 0) {
      const name = paths.map((path) => (path === "-" ? "stdin" : basename(resolve(path)))).join("+");
      const written = configured(await readSnapshot(paths, onProgress), settings);
      return Clusters.rehearsing(settings, "snapshot", name, await inSlices(placeManifests(written, Date.now())));
    }
    const kubeconfig = await loadKubeconfig({ path: settings.kubeconfig });
    if (kubeconfig) {
      const connection = kubeconfig.connect(context);
      const clusters = new Clusters(settings, "live", connection.context, kubeconfig);
      clusters.connections.set(connection.context, connection);
      return clusters;
    }
    if (allowSample && !context)
      return Clusters.rehearsing(settings, "sample", "sample", stateOf(sampleObjects(Date.now())));
    throw new SluiceError(
      "invalid",
      "There is no kubeconfig and no in-cluster credential: set KUBECONFIG, or give --kubeconfig or --snapshot.",
    );
  }

  private static rehearsing(
    settings: ClusterSettings,
    kind: "snapshot" | "sample",
    name: string,
    state: ClusterState,
  ): Clusters {
    const clusters = new Clusters(settings, kind, name);
    clusters.keep(openRehearsal(name, state));
    return clusters;
  }

  get contexts(): string[] {
    return this.kubeconfig?.contexts ?? [this.current];
  }

  get opened(): Cluster[] {
    return [...this.filled.values()];
  }

  /** Undefined in a rehearsal. Throws for a context that does not exist. */
  connection(context = this.current): Connection | undefined {
    return !this.kubeconfig && context === this.current ? undefined : this.connect(context);
  }

  /** The cluster, if its cache is filled already. */
  peek(context = this.current): Cluster | undefined {
    return this.filled.get(context);
  }

  async open(context = this.current): Promise<Cluster> {
    const known = this.peek(context) ?? this.opening.get(context);
    if (known) return known;
    const connection = this.connect(context);
    const opening = openLiveCluster(connection, { chunkSize: this.settings.chunkSize, signal: this.closed.signal })
      .then((cluster) => this.keep(cluster))
      .finally(() => this.opening.delete(context));
    this.opening.set(context, opening);
    return opening;
  }

  close(): void {
    this.closed.abort();
    for (const cluster of this.filled.values()) cluster.close();
    for (const connection of this.connections.values()) connection.close();
  }

  private connect(context: string): Connection {
    const connection = this.connections.get(context) ?? this.kubeconfig?.connect(context);
    if (!connection)
      throw new SluiceError("invalid", `There is no context "${context}": this is a rehearsal on ${this.current}.`);
    this.connections.set(context, connection);
    return connection;
  }

  private keep(cluster: Cluster): Cluster {
    configured(cluster.state, this.settings);
    this.filled.set(cluster.context, cluster);
    return cluster;
  }
}
