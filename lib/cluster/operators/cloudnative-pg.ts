/**
 * github.com/cloudnative-pg/cloudnative-pg at a95a534db: setPrimaryOnSchedulableNode in internal/controller/replicas.go,
 * pkg/specs/poddisruptionbudget.go and docs/src/kubernetes_upgrade.md. The volume `plugins` holds a socket:
 * github.com/cloudnative-pg/plugin-barman-cloud at 9967e2c, internal/cnpgi/operator/lifecycle.go.
 */
import { count } from "@/lib/api/common";
import { keyOf, type Pod } from "../objects";
import { isServing } from "../pods";
import type { ClusterState } from "../state";
import { isOwnedBy, peersOf, standbyAmong } from "./members";
import type { PostgresCluster } from "./objects";
import type { Operator, Reaction } from "./operator";

const ROLE = "cnpg.io/instanceRole";
/** In the last two, every instance serves and an update is put off. */
const HEALTHY = ["Cluster in healthy state", "Waiting for user action", "Cluster upgrade delayed"];

function reaction(state: ClusterState, pod: Pod, { name, instances }: PostgresCluster): Reaction {
  const command = ["get", "clusters.postgresql.cnpg.io", name];
  const remedy = "Bring its other instances back to Ready, on nodes that stay.";
  if (pod.labels[ROLE] !== "primary")
    return { step: "hold", says: "CloudNativePG lets one standby go at a time.", remedy, command };
  if (instances === 1) {
    return {
      step: "hold",
      says: `It is the only instance of ${name}, so CloudNativePG has no standby to switch over to.`,
      remedy: "Raise the Cluster's instances to 2, or set its enablePDB to false and accept the outage.",
      command: ["patch", "clusters.postgresql.cnpg.io", name, "--type", "merge", "-p", '{"spec":{"instances":2}}'],
    };
  }
  const standbys = peersOf(state, pod, { "cnpg.io/cluster": name }).filter(
    (peer) => isServing(peer) && peer.node !== pod.node && peer.owner?.uid === pod.owner?.uid,
  );
  if (standbys.length < instances - 1) {
    const says = `CloudNativePG switches over once every standby is Ready on another node: ${standbys.length} of ${count(instances - 1, "standby")}.`;
    return { step: "wait", says, remedy, command };
  }
  const to = standbyAmong(state, standbys);
  if (to) return { step: "switch-over", to, label: ROLE, says: "CloudNativePG switches over to a standby first." };
  return {
    step: "hold",
    says: "Every standby is on a cordoned node, so CloudNativePG does not switch over.",
    remedy: "Drain a standby's node first, or leave one out of this drain.",
  };
}

export const cloudNativePg: Operator<PostgresCluster> = {
  name: "CloudNativePG",
  reads: ["Cluster"],
  manages: (pod) => isOwnedBy(pod, "postgresql.cnpg.io", "Cluster"),
  objectOf: (state, { namespace, owner }) => state.get("Cluster", keyOf(namespace, owner?.name ?? "")),
  reaction,
  unhealthy: (_state, _pod, { name, phase }) =>
    HEALTHY.includes(phase ?? "")
      ? undefined
      : `CloudNativePG reports ${phase ? `"${phase}"` : "no phase"} for ${name}`,
  scratch: /^(scratch-data|shm|plugins)$/,
};
