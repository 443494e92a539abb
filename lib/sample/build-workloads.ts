/** Builders for pods and their controllers. Every pod carries the label `app=NAME`. */
import type { Labels } from "@/lib/cluster/selector";
import { HOSTNAME, object, ZONE, type ObjectOptions } from "./build-objects";
import { merged, type Json, type Manifest, type Template } from "./manifest";
import { script } from "./script";

export interface PodOptions extends ObjectOptions {
  cpu?: string | number;
  memory?: string;
  /** On the pods and on their controller. */
  labels?: Labels;
  /** On the pods. */
  annotations?: Labels;
  /** Merged into the pod's spec. */
  spec?: Json;
  /** Merged into its one container. */
  container?: Json;
  hostPort?: number;
  /** Claims to mount. */
  claims?: readonly string[];
  /** Where an emptyDir is mounted. */
  emptyDir?: string;
  neverReady?: boolean;
  crashLoop?: boolean;
  phase?: "Pending" | "Succeeded" | "Failed";
  startMs?: number;
  stopMs?: number;
}

export interface WorkloadOptions extends PodOptions {
  /** Positions of the replicas that fall sick once everything runs. */
  unready?: readonly number[];
}

/** In a list of nodes: this replica has none. */
export const UNSCHEDULED = "";

function template(app: string, options: PodOptions): Template {
  const { cpu = "100m", memory = "64Mi", hostPort, emptyDir, neverReady, crashLoop, phase, startMs, stopMs } = options;
  const container = {
    name: "main",
    image: `example.invalid/${app}:1`,
    resources: { requests: { cpu: `${cpu}`, memory } },
    readinessProbe: { httpGet: { port: 8080 } },
    lifecycle: { preStop: { httpGet: { port: 8080 } } },
    ...(hostPort && { ports: [{ containerPort: hostPort, hostPort }] }),
    ...(emptyDir && { volumeMounts: [{ name: "scratch", mountPath: emptyDir }] }),
  };
  const volumes = [
    ...(options.claims ?? []).map((claimName) => ({ name: claimName, persistentVolumeClaim: { claimName } })),
    ...(emptyDir ? [{ name: "scratch", emptyDir: {} }] : []),
  ];
  return {
    metadata: {
      labels: { app, ...options.labels },
      annotations: { ...script({ neverReady, crashLoop, phase, startMs, stopMs }), ...options.annotations },
    },
    spec: merged(
      { containers: [merged(container, options.container)], ...(volumes.length > 0 && { volumes }) },
      options.spec,
    ),
  };
}

function workload(
  type: readonly [string, string],
  name: string,
  startOn: readonly string[],
  spec: Json,
  options: WorkloadOptions,
): Manifest {
  const body = {
    metadata: { labels: { app: name, ...options.labels }, annotations: script({ startOn, unready: options.unready }) },
    spec: merged({ template: template(name, options) }, spec),
  };
  return object(type, name, body, { namespace: "default", ...options });
}

const selecting = (app: string): Json => ({ selector: { matchLabels: { app } } });

export const deployment = (name: string, on: readonly string[], options: WorkloadOptions = {}): Manifest =>
  workload(["apps/v1", "Deployment"], name, on, { replicas: on.length, ...selecting(name) }, options);

export const replicaSet = (name: string, on: readonly string[], options: WorkloadOptions = {}): Manifest =>
  workload(["apps/v1", "ReplicaSet"], name, on, { replicas: on.length, ...selecting(name) }, options);

export const replicationController = (name: string, on: readonly string[], options: WorkloadOptions = {}): Manifest =>
  workload(["v1", "ReplicationController"], name, on, { replicas: on.length, selector: { app: name } }, options);

export interface StatefulSetOptions extends WorkloadOptions {
  parallel?: boolean;
  /** Member N mounts the claim `TEMPLATE-NAME-N`, which `volume` builds. */
  claimTemplate?: string;
}

export function statefulSet(name: string, on: readonly string[], options: StatefulSetOptions = {}): Manifest {
  const claim = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  const spec = {
    replicas: on.length,
    ...selecting(name),
    serviceName: name,
    podManagementPolicy: options.parallel ? "Parallel" : "OrderedReady",
    updateStrategy: { type: "RollingUpdate", rollingUpdate: { partition: 0 } },
    volumeClaimTemplates: options.claimTemplate && [{ metadata: { name: options.claimTemplate }, spec: claim }],
  };
  return workload(["apps/v1", "StatefulSet"], name, on, spec, options);
}

export function job(
  name: string,
  on: readonly string[],
  options: WorkloadOptions & { backoffLimit?: number } = {},
): Manifest {
  const { backoffLimit = 6 } = options;
  const spec = { parallelism: on.length, completions: on.length, backoffLimit };
  return workload(["batch/v1", "Job"], name, on, { ...spec, template: { spec: { restartPolicy: "Never" } } }, options);
}

/** It runs on every node that its `nodeSelector` and tolerations allow. */
export const daemonSet = (name: string, options: PodOptions = {}): Manifest =>
  workload(["apps/v1", "DaemonSet"], name, [], selecting(name), options);

export const pod = (name: string, node: string, options: PodOptions = {}): Manifest =>
  object(["v1", "Pod"], name, merged({ spec: { nodeName: node || undefined } }, template(name, options)), {
    namespace: "default",
    ...options,
  });

/** For `spec`: no two pods of `app` share a node, or another domain. */
export const apart = (app: string, topologyKey = HOSTNAME): Json => ({
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [{ labelSelector: { matchLabels: { app } }, topologyKey }],
    },
  },
});

/** For `spec`: the zones' counts of `app` differ by at most one. `fields` are merged into the constraint. */
export const spread = (app: string, fields?: Json): Json => ({
  topologySpreadConstraints: [
    {
      maxSkew: 1,
      topologyKey: ZONE,
      whenUnsatisfiable: "DoNotSchedule",
      labelSelector: { matchLabels: { app } },
      ...fields,
    },
  ],
});
