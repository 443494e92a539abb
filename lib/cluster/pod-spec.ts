import { parseQuantity, toUnits } from "./quantity";
import type { Labels, NodeSelector, NodeSelectorTerm, Selector } from "./selector";
import type { Toleration } from "./taints";

/** Amounts by resource name: CPU in millicores, everything else in whole units. */
export type Resources = Readonly<Record<string, number>>;
/** Amounts as Kubernetes writes them. They stay exact until a pod's have been summed. */
export type Quantities = Readonly<Record<string, string>>;

export interface Container {
  name: string;
  /** Only the last part of its name, such as `etcd`. The API server's keeps its tag. */
  image: string;
  /** It has a readiness or a startup probe. */
  probed: boolean;
  hasPreStop: boolean;
  role: "app" | "init" | "sidecar";
  requests: Quantities;
  limits: Quantities;
}

export type Reference = `${"ConfigMap" | "Secret"} ${string}`;

/** Proxies and agents that run beside an application. Their volumes hold what they fetch again. */
export const isSidecar = (container: string): boolean =>
  /^(istio-(proxy|init|validation)|linkerd-(proxy|init)|consul-(dataplane|connect-inject-init)|kuma-(sidecar|init)|vault-agent(-init)?|daprd|cloud-?sql-proxy)$/.test(
    container,
  );

export interface HostPort {
  port: number;
  protocol: string;
  ip: string;
}

export interface PodAffinityTerm {
  /** Absent matches no pod. */
  selector?: Selector;
  topologyKey: string;
  namespaces: readonly string[];
  namespaceSelector?: Selector;
  matchLabelKeys: readonly string[];
  mismatchLabelKeys: readonly string[];
}

/** It is about its pod's own namespace alone. */
export const isLocal = (term: PodAffinityTerm): boolean => term.namespaces.length === 0 && !term.namespaceSelector;

export interface PodAffinity {
  required: readonly PodAffinityTerm[];
  preferred: readonly { weight: number; term: PodAffinityTerm }[];
}

export interface SpreadConstraint {
  selector?: Selector;
  topologyKey: string;
  maxSkew: number;
  minDomains: number;
  /** `DoNotSchedule`. */
  required: boolean;
  honorsNodeAffinity: boolean;
  honorsTaints: boolean;
  matchLabelKeys: readonly string[];
}

export interface Mount {
  container: string;
  path: string;
  readOnly: boolean;
}

export interface MountedVolume {
  name: string;
  mounts: readonly Mount[];
}

export interface EmptyDir extends MountedVolume {
  inMemory: boolean;
}

export interface HostPath extends MountedVolume {
  path: string;
  /** Directory, Socket, BlockDevice and so on. Empty where it is not checked. */
  type: string;
}

export interface EphemeralVolume extends MountedVolume {
  storageClass?: string;
}

/** A check of the Pod Security Standards that a pod fails. */
export interface SecurityViolation {
  check: string;
  level: "baseline" | "restricted";
  /** The minor version of Kubernetes that introduced the check. */
  since: number;
}

export interface InlineDisk {
  type: "awsElasticBlockStore" | "gcePersistentDisk" | "iscsi" | "rbd";
  id: string;
  readOnly: boolean;
}

export interface PodSpecFields {
  /** Init containers and sidecars first, in their order. */
  containers: readonly Container[];
  /** `spec.resources`. */
  podLevel: { requests: Quantities; limits: Quantities };
  overhead: Quantities;
  hostPorts: readonly HostPort[];
  nodeSelector: Labels;
  nodeAffinity: { required?: NodeSelector; preferred: readonly { weight: number; term: NodeSelectorTerm }[] };
  podAffinity: PodAffinity;
  podAntiAffinity: PodAffinity;
  spread: readonly SpreadConstraint[];
  tolerations: readonly Toleration[];
  /** Zero in a template: admission resolves the class. */
  priority: number;
  priorityClassName?: string;
  neverPreempts: boolean;
  schedulerName: string;
  schedulingGates: readonly string[];
  /** They prepare it to stop on an EvictionRequest, which the eviction subresource does not make. */
  evictionResponders: readonly string[];
  usesDeviceClaims: boolean;
  /** Names of the claims that it mounts. */
  claims: readonly string[];
  /** Those of them that it cannot write to. */
  readOnlyClaims: readonly string[];
  /** Generic ephemeral volumes. A pod's claim for one is called `POD-NAME`. */
  ephemeralVolumes: readonly EphemeralVolume[];
  inlineDisks: readonly InlineDisk[];
  emptyDirs: readonly EmptyDir[];
  hostPaths: readonly HostPath[];
  /** The servers of its inline NFS volumes. */
  nfsServers: readonly string[];
  /** What it cannot start without. */
  references: readonly Reference[];
  /** Its images with `imagePullPolicy: Never`, as `etcd:v3.5`. */
  localImages: readonly string[];
  /** The longest `sleep` among its preStop hooks. */
  preStopSeconds: number;
  securityViolations: readonly SecurityViolation[];
  /** Fields that bear on scheduling in a newer Kubernetes, and that the model ignores. */
  unmodelled: readonly string[];
  /** `restartPolicy` is Never or OnFailure. */
  ends: boolean;
  gracePeriodSeconds: number;
  /** `activeDeadlineSeconds`, which puts it in a quota's Terminating scope. */
  deadlineSeconds?: number;
}

export interface PodSpec extends PodSpecFields {
  /** What the scheduler and quotas count. */
  requests: Resources;
  limits: Resources;
  /** The requests as LeastAllocated scores them: a container that names none counts as 100m and 200Mi. */
  scoredRequests: Resources;
}

type Sizing = Pick<PodSpecFields, "containers" | "podLevel" | "overhead">;

const SCORING_DEFAULTS: Quantities = { cpu: "100m", memory: "200Mi" };

export function podSpec(fields: PodSpecFields): PodSpec {
  // Node 20 gives a hidden class of its own to each object that begins with a spread and adds to it.
  const spec = { requests: {}, limits: {}, scoredRequests: {}, ...fields };
  spec.requests = podTotal(fields, "requests");
  spec.limits = podTotal(fields, "limits");
  spec.scoredRequests = podTotal(fields, "requests", SCORING_DEFAULTS);
  return spec;
}

/** The larger of what runs together and of the hungriest step of initialisation, plus overhead. */
export function podTotal(pod: Sizing, side: "requests" | "limits", defaults: Quantities = {}): Resources {
  const lists = [defaults, pod.podLevel[side], ...pod.containers.map((container) => container[side])];
  // Overhead raises a limit only where there is one.
  if (side === "requests") lists.push(pod.overhead);
  const names = Object.keys(Object.assign({}, ...lists) as Quantities);
  return Object.fromEntries(
    names.map((name) => {
      const podLevel = pod.podLevel[side][name];
      const own = podLevel
        ? parseQuantity(podLevel)
        : peak(pod.containers, (container) => parseQuantity(container[side][name] ?? defaults[name] ?? "0"));
      return [name, toUnits(name, own + parseQuantity(pod.overhead[name] ?? "0"))];
    }),
  );
}

function peak(containers: readonly Container[], amountOf: (container: Container) => bigint): bigint {
  let running = 0n;
  let sidecars = 0n;
  let initialising = 0n;
  for (const container of containers) {
    const amount = amountOf(container);
    if (container.role === "sidecar") sidecars += amount;
    if (container.role !== "init") running += amount;
    else if (sidecars + amount > initialising) initialising = sidecars + amount;
  }
  return running > initialising ? running : initialising;
}
