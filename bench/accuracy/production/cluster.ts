/** A healthy cluster of the kind that people run. Its volumes and budgets are modelled on the usual charts'. */
import { merged, type Json, type Manifest, type Part } from "@/lib/sample/manifest";
import { script } from "@/lib/sample/script";
import {
  apart,
  budget,
  daemonSet,
  deployment,
  job,
  namespace,
  node,
  pod,
  service,
  spread,
  statefulSet,
  volume,
  type PodOptions,
} from "@/test/builders";
import type { Dice } from "@/test/random-clusters/dice";
import { MESHED } from "./mesh";

const ZONES = ["a", "b", "c"];
export const WORKERS = ZONES.flatMap((zone) => [`${zone}-1`, `${zone}-2`]);
const zoneOf = (worker: string): string => worker.slice(0, 1);

type Mount = readonly [path: string, source?: Json, readOnly?: boolean];

/** emptyDirs unless a source is given. Only those that are called `data` hold anything that matters. */
const mounting = (mounts: Record<string, Mount>): PodOptions => ({
  annotations: script({ data: "data" }),
  spec: { volumes: Object.entries(mounts).map(([name, [, source = { emptyDir: {} }]]) => ({ name, ...source })) },
  container: {
    volumeMounts: Object.entries(mounts).map(([name, [mountPath, , readOnly]]) => ({ name, mountPath, readOnly })),
  },
});

const host = (path: string): Json => ({ hostPath: { path } });
const IN_MEMORY = { emptyDir: { medium: "Memory" } };
const CRITICAL = { spec: { priorityClassName: "system-cluster-critical" } };

/** An init container fills the volume, and the application only reads it. */
const filledAtStart = (name: string): PodOptions => ({
  spec: {
    initContainers: [{ name: "setup", image: "example.invalid/setup:1", volumeMounts: [{ name, mountPath: "/out" }] }],
  },
});

const step = (name: string, worker: string, options: PodOptions = {}): Manifest => {
  const owner = { apiVersion: "tekton.dev/v1", kind: "TaskRun", name, uid: name, controller: true };
  const workspace = mounting({ workspace: ["/workspace"], home: ["/tekton/home"] });
  const own = { namespace: "ci", spec: { restartPolicy: "Never" }, patch: { metadata: { ownerReferences: [owner] } } };
  return pod(name, worker, merged(merged(workspace, own), options));
};

export function productionCluster(dice: Dice): Part[] {
  const anywhere = (count: number): string[] => dice.shuffled(WORKERS).slice(0, count);
  const inEachZone = (): string[] => ZONES.map((zone) => `${zone}-${dice.between(1, 2)}`);
  const options = (space: string, all: readonly PodOptions[]): PodOptions =>
    all.reduce<PodOptions>(merged, { namespace: space, annotations: script({ data: "none" }) });
  const stateless = (space: string, name: string, on: string[], rule?: Json, ...more: PodOptions[]): Part => [
    deployment(name, on, options(space, more)),
    service(name, { namespace: space }),
    rule ? budget(name, rule, { namespace: space }) : [],
  ];
  const stateful = (space: string, name: string, on: string[], rule?: Json, ...more: PodOptions[]): Part => [
    on.map((worker, member) => volume(`disk-${name}-${member}`, { namespace: space, zone: zoneOf(worker) })),
    statefulSet(name, on, { ...options(space, more), claimTemplate: "disk", parallel: dice.chance(50) }),
    rule ? budget(name, rule, { namespace: space }) : [],
  ];
  const agent = (space: string, name: string, mounts: Record<string, Mount>): Part =>
    daemonSet(name, options(space, [mounting(mounts), { spec: { tolerations: [{ operator: "Exists" }] } }]));
  const oneAway = { maxUnavailable: 1 };
  return [
    WORKERS.map((name) => node(name, { cpu: 8, memory: "32Gi", zone: zoneOf(name), labels: { pool: "general" } })),
    namespace("shop", MESHED),
    stateless("kube-system", "coredns", anywhere(2), oneAway, CRITICAL),
    stateless("kube-system", "metrics-server", anywhere(2), undefined, CRITICAL, mounting({ tmp: ["/tmp"] })),
    stateless(
      "kube-system",
      "csi-controller",
      anywhere(2),
      oneAway,
      mounting({ "socket-dir": ["/var/lib/csi/sockets/pluginproxy/"] }),
    ),
    stateless(
      "mesh",
      "istiod",
      anywhere(2),
      { minAvailable: 1 },
      mounting({ "local-certs": ["/var/run/secrets/istio-dns", IN_MEMORY] }),
    ),
    stateless(
      "ingress",
      "nginx",
      inEachZone(),
      { minAvailable: "50%" },
      { spec: apart("nginx"), hostPort: 443 },
      mounting({ etc: ["/tmp/nginx"], cache: ["/var/cache/nginx"] }),
    ),
    agent("monitoring", "node-exporter", { root: ["/host/root", host("/"), true] }),
    agent("monitoring", "fluent-bit", {
      logs: ["/var/log", host("/var/log")],
      state: ["/state", host("/var/fluent-bit")],
    }),
    stateful(
      "monitoring",
      "prometheus",
      anywhere(2),
      undefined,
      mounting({ "config-out": ["/etc/prometheus/config_out", IN_MEMORY] }),
    ),
    stateless(
      "monitoring",
      "grafana",
      anywhere(2),
      undefined,
      mounting({ plugins: ["/var/lib/grafana/plugins", undefined, true] }),
      filledAtStart("plugins"),
    ),
    stateless(
      "gitops",
      "repo-server",
      anywhere(2),
      undefined,
      mounting({ tmp: ["/tmp"], "helm-working-dir": ["/helm-working-dir"], "gpg-keyring": ["/app/config/gpg/keys"] }),
    ),
    stateful(
      "databases",
      "postgres",
      inEachZone(),
      oneAway,
      { cpu: 1 },
      mounting({ shm: ["/dev/shm", IN_MEMORY], run: ["/var/run/postgresql"] }),
    ),
    stateful(
      "databases",
      "kafka",
      inEachZone(),
      { minAvailable: 2 },
      { cpu: 1, spec: apart("kafka") },
      mounting({ tmp: ["/tmp"] }),
    ),
    stateless(
      "shop",
      "web",
      [...inEachZone(), ...anywhere(1)],
      { maxUnavailable: "25%" },
      { cpu: "500m", spec: spread("web") },
    ),
    stateless("shop", "api", anywhere(3), { minAvailable: 2 }, { cpu: "500m" }, mounting({ tmp: ["/tmp"] })),
    stateless("shop", "worker", dice.picks(WORKERS, 3)),
    stateless(
      "ci",
      "runner",
      anywhere(2),
      undefined,
      mounting({ docker: ["/var/run/docker.sock", host("/var/run/docker.sock")] }),
    ),
    job("nightly", anywhere(1), { namespace: "ci", phase: "Succeeded" }),
    anywhere(2).map((worker, index) =>
      step(`built-${index}`, worker, { phase: dice.pick(["Succeeded", "Failed"] as const) }),
    ),
  ];
}

/** The one thing on a node that a drain does harm. */
export function hazard(dice: Dice, worker: string): Part {
  const name = `hazard-${worker}`;
  const both = [worker, dice.pick(WORKERS.filter((other) => other !== worker))];
  return dice.pick([
    step(name, worker),
    job(name, [worker], { namespace: "ci" }),
    deployment(name, [worker], { namespace: "shop" }),
    statefulSet(name, both, { namespace: "databases", ...mounting({ data: ["/tmp/kafka-logs"] }) }),
    deployment(name, both, { namespace: "shop", ...mounting({ data: ["/var/lib/uploads"] }) }),
  ]);
}
