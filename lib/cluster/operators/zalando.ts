/**
 * github.com/zalando/postgres-operator at a7aaad0a: pkg/controller/node.go, MigrateMasterPod in pkg/cluster/pod.go, and
 * generatePrimaryPodDisruptionBudget in pkg/cluster/k8sres.go. The labels are the defaults of its configuration.
 */
import { keyOf, type Pod } from "../objects";
import type { ClusterState } from "../state";
import { controllerOf } from "../workloads";
import { peersOf, standbyAmong } from "./members";
import type { Postgresql } from "./objects";
import type { Operator, Reaction } from "./operator";
import { noteOf } from "../cordon-note";

const ROLE = "spilo-role";

function reaction(state: ClusterState, pod: Pod, { name, hasMaintenanceWindows }: Postgresql): Reaction | undefined {
  if (pod.labels[ROLE] !== "master") return undefined;
  const byHand = {
    remedy: "Move the leader's role first, with patronictl switchover.",
    command: ["exec", "-it", pod.name, "--", "patronictl", "switchover"],
  };
  const node = state.get("Node", pod.node ?? "");
  if (node && noteOf(node)?.wasCordoned)
    return {
      step: "hold",
      says: "Zalando's operator acts when a node is cordoned, and this one was already.",
      ...byHand,
    };
  const set = controllerOf(state, pod);
  if (set?.kind === "StatefulSet" && set.replicas === 1)
    return { step: "restart", says: "Zalando's operator recreates an only instance on another node." };
  if (hasMaintenanceWindows)
    return { step: "hold", says: "Zalando's operator switches over only in a maintenance window.", ...byHand };
  const to = standbyAmong(state, peersOf(state, pod, { application: "spilo", "cluster-name": name }));
  if (to) return { step: "switch-over", to, label: ROLE, says: "Zalando's operator switches over to a replica first." };
  return {
    step: "wait",
    says: "Zalando's operator needs a Ready replica on a node that is not cordoned, to switch over to.",
    remedy: "Bring a replica to Ready on a node that stays.",
  };
}

export const zalando: Operator<Postgresql> = {
  name: "Zalando's Postgres operator",
  reads: ["postgresql"],
  manages: ({ labels }) => labels.application === "spilo" && labels["cluster-name"] !== undefined,
  objectOf: (state, { namespace, labels }) => state.get("postgresql", keyOf(namespace, labels["cluster-name"] ?? "")),
  reaction,
  // Its other states say how its last sync of the manifest went, and nothing of the database.
  unhealthy: (_state, _pod, { name, status }) =>
    status === "Creating" || status === "Updating" ? `Zalando's operator reports ${name} as ${status}` : undefined,
};
