/** What a workload needs, beyond one Ready replica, for its application to work. */
import type { WorkloadRef } from "@/lib/api/common";
import { ANNOTATIONS } from "./annotations";
import { budgetStatus } from "./budgets";
import { runsToCompletion } from "./completion";
import { where } from "./indexes";
import type { Budget, Pod, Service } from "./objects";
import { wantedByContract } from "./owners/by-contract";
import { ownerOf } from "./owners/list";
import { isSidecar, type Container } from "./pod-spec";
import { isActive, isServing, selecting } from "./pods";
import type { ClusterState } from "./state";
import { holdersOf } from "./volumes";
import { controllerOf, podsOfWorkload, workloadController, workloadOf } from "./workloads";

/** They stop without a majority, even of two. */
const CONSENSUS = /^(etcd|(cp-)?zookeeper|consul(-enterprise)?|clickhouse-keeper|pd|rqlite)$/;
/** With three members or more they are run for a majority. Two are a primary and its standby. */
const CLUSTERED =
  /^(vault(-enterprise)?|openbao|cockroach|nats|rabbitmq|mongo(db)?(-community-server)?|percona-(server-mongodb|xtradb-cluster)|mariadb-galera|redis-sentinel|redpanda|typesense|yugabyte)$/;
const OTHER_STORES =
  /^(postgres(ql)?|mysql|mariadb|redis|valkey|cassandra|kafka|elasticsearch|opensearch|clickhouse-server|minio|influxdb|prometheus)$/;
/** How Strimzi, Bitnami's Kafka and ECK mark the members that vote. */
const VOTER_LABELS = {
  "strimzi.io/controller-role": "true",
  "app.kubernetes.io/component": "controller-eligible",
  "elasticsearch.k8s.elastic.co/node-master": "true",
};

export const isStore = (image: string): boolean =>
  [CONSENSUS, CLUSTERED, OTHER_STORES].some((kind) => kind.test(image));

export const ownContainers = ({ spec }: Pod): Container[] =>
  spec.containers.filter(({ role, name }) => role === "app" && !isSidecar(name));

export const majorityOf = (members: number): number => Math.floor(members / 2) + 1;

/** How many replicas the workload asks for, as far as that is known. */
function sizeOfWorkload(state: ClusterState, workload: WorkloadRef): number {
  const controller = workloadController(state, workload);
  const wanted = controller ? ownerOf(workload).wanted?.(controller) : wantedByContract(state, workload);
  return wanted ?? podsOfWorkload(state, workload).filter(isActive).length;
}

export interface Minimum {
  ready: number;
  /** How that is known, to follow "It needs so many Ready replicas,". */
  because: string;
}

/** Where the application needs more than one Ready replica. `pod` is any of the workload's. */
export function minimumOf(state: ClusterState, workload: WorkloadRef, pod: Pod): Minimum | undefined {
  const declared = (
    workloadController(state, workload)?.annotations[ANNOTATIONS.minReady] ?? pod.annotations[ANNOTATIONS.minReady]
  )?.trim();
  if (declared !== undefined) {
    // A slip in the value must not switch the protection off.
    const ready = /^\d+$/.test(declared) ? Number(declared) : majorityOf(sizeOfWorkload(state, workload));
    return ready > 1 ? { ready, because: `by its annotation ${ANNOTATIONS.minReady}=${declared}` } : undefined;
  }
  if (!ownerOf(workload).keepsNames) return undefined;
  const members = sizeOfWorkload(state, workload);
  const program = ownContainers(pod).find(
    ({ image }) => (CONSENSUS.test(image) && members > 1) || (CLUSTERED.test(image) && members > 2),
  );
  const votes = members > 1 && Object.entries(VOTER_LABELS).some(([key, value]) => pod.labels[key] === value);
  const because = program ? `as ${program.image} needs a majority` : votes && "as its members vote";
  return because ? { ready: majorityOf(members), because } : undefined;
}

/** The application has no Ready member to spare. A budget that keeps the majority of three or more shows that it needs that. */
export function guardsMajority(state: ClusterState, budget: Budget, pod: Pod): boolean {
  const workload = workloadOf(state, pod);
  const members = sizeOfWorkload(state, workload);
  const { desiredHealthy } = budgetStatus(state, budget);
  const isGuard = ownerOf(workload).keepsNames && members > 2 && desiredHealthy >= majorityOf(members);
  const needed = minimumOf(state, workload, pod)?.ready ?? (isGuard ? majorityOf(members) : 0);
  return podsOfWorkload(state, workload).filter(isServing).length === needed;
}

/** The Services that send it requests. A headless one only names it. */
const isBehindService = (state: ClusterState, pod: Pod): boolean =>
  selecting(state, "Service", pod).some(({ clusterIp }) => clusterIp !== "None");

/** Behind a Service, none of its own containers has this. A container without an image is from a snapshot that kept neither. */
export function lacks(state: ClusterState, pod: Pod, what: "probed" | "hasPreStop"): boolean {
  const own = ownContainers(pod);
  return own.length > 0 && own.every((container) => container.image && !container[what]) && isBehindService(state, pod);
}

/** Without a probe a pod is Ready before it listens, and nothing tells when it does. */
const UNPROBED_MS = 15_000;

/** How long a pod has to have been Ready before it counts as serving. */
export function settlingMs(state: ClusterState, pod: Pod): number {
  const controller = workloadController(state, workloadOf(state, pod)) ?? controllerOf(state, pod);
  const stated = controller && "minReadySeconds" in controller ? controller.minReadySeconds * 1000 : 0;
  return stated || (!runsToCompletion(pod) && lacks(state, pod, "probed") ? UNPROBED_MS : 0);
}

/** It only holds room, so that other pods need not wait for a new node. */
export const isPlaceholder = ({ name, spec }: Pod): boolean =>
  spec.priority < 0 &&
  spec.claims.length === 0 &&
  (spec.containers.every(({ image }) => /^pause(-\w+)?$/.test(image)) ||
    /overprovision|placeholder|balloon/.test(`${name} ${spec.priorityClassName}`));

/** The pods that mount a volume which this Service serves. */
export function mountersOf(state: ClusterState, { namespace, name, clusterIp = "" }: Service): Pod[] {
  const addresses = [clusterIp, `${name}.${namespace}`, name];
  const volumes = addresses.flatMap((address) => state.find("PersistentVolume", where.server(address)));
  const claims = volumes.flatMap(({ claim }) => state.get("PersistentVolumeClaim", claim ?? "") ?? []);
  return [
    ...claims.flatMap((claim) => holdersOf(state, claim)),
    ...addresses.flatMap((address) => state.find("Pod", where.server(address))),
  ].filter((pod) => isActive(pod) && pod.node !== undefined);
}
