/**
 * github.com/zalando/postgres-operator at a7aaad0a: pkg/controller/node.go, MigrateMasterPod in pkg/cluster/pod.go,
 * isInMaintenanceWindow in pkg/cluster/util.go, and nodeAffinity and generatePrimaryPodDisruptionBudget in pkg/cluster/k8sres.go.
 * The labels are the defaults of its configuration. It acts once, at the cordon, and does not try again.
 */
import { noteOf } from "../cordon-note";
import { keyOf, type Node, type Pod } from "../objects";
import { wantedBy } from "../owners/list";
import { matches, selectorOf } from "../selector";
import type { ClusterState } from "../state";
import { controllerOf } from "../workloads";
import { peersOf, standbyAmong } from "./members";
import type { Postgresql } from "./objects";
import type { Operator, Reaction } from "./operator";

const ROLE = "spilo-role";

const DAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

/** A window is `Sat:01:00-06:00`, or `01:00-06:00` for every day. The operator's clock is taken to be on UTC. */
function isWithin(window: string, date: Date): boolean {
  const [, day, from = "", to = ""] = /^(?:(\w{3}):)?(\d\d:\d\d)-(\d\d:\d\d)$/.exec(window) ?? [];
  const time = date.toISOString().slice(11, 16);
  return (!day || day === DAYS[date.getUTCDay()]) && from <= time && time <= to;
}

function isOutsideWindows(state: ClusterState, { maintenanceWindows: own }: Postgresql, at: number): boolean {
  const configurations = state.all("OperatorConfiguration");
  const heeding = configurations.filter(({ ignoresWindows }) => !ignoresWindows);
  if (configurations.length > 0 && heeding.length === 0) return false;
  const windows = own.length > 0 ? own : heeding.flatMap(({ maintenanceWindows }) => maintenanceWindows);
  return windows.length > 0 && !windows.some((window) => isWithin(window, new Date(at)));
}

/**
 * The label with which a cordoned node still counts as ready. Where the operator is configured by a ConfigMap, its
 * `node_readiness_label` shows as node affinity that the cluster's manifest did not ask for.
 */
function readinessLabel(
  state: ClusterState,
  { spec }: Pod,
  { affinityKeys }: Postgresql,
  node: Node,
): string | undefined {
  const added = (spec.nodeAffinity.required ?? []).map(({ labels }) =>
    labels.filter(({ key }) => !affinityKeys.includes(key)),
  );
  const configured = state.all("OperatorConfiguration").map(({ readinessLabel }) => selectorOf(readinessLabel));
  return [selectorOf({ master: "true" }), ...(configured.length > 0 ? configured : added)].find(
    (selector) => selector.length > 0 && matches(selector, node.labels),
  )?.[0]?.key;
}

function reaction(state: ClusterState, pod: Pod, cluster: Postgresql): Reaction | undefined {
  const node = state.get("Node", pod.node ?? "");
  if (pod.labels[ROLE] !== "master" || !node) return undefined;
  const byHand = (says: string): Reaction => ({
    step: "hold",
    says: `Zalando's operator ${says}`,
    remedy: "Move the leader's role first, with patronictl switchover to a Ready replica on a node that stays.",
    command: ["exec", "-it", pod.name, "--", "patronictl", "switchover"],
  });
  const note = noteOf(node);
  if (note?.wasCordoned) return byHand("acts when a node is cordoned, and this one was already.");
  const label = readinessLabel(state, pod, cluster, node);
  if (label) return byHand(`takes a node that has the label ${label} for ready, and does not act on its cordon.`);
  const set = controllerOf(state, pod);
  if (set && wantedBy(set) === 1)
    return { step: "restart", says: "Zalando's operator recreates an only instance on another node." };
  const cordonedAt = Date.parse(note?.at ?? "") || undefined;
  if (cordonedAt && isOutsideWindows(state, cluster, cordonedAt))
    return byHand("puts the switchover off until the next maintenance window.");
  const replicas = peersOf(state, pod, { application: "spilo", "cluster-name": cluster.name });
  const to = standbyAmong(
    state,
    replicas.filter(({ readyAt = 0 }) => readyAt <= (cordonedAt ?? Infinity)),
  );
  if (to) return { step: "switch-over", to, label: ROLE, says: "Zalando's operator switches over to a replica first." };
  return byHand("tries one switchover, at the cordon, and no replica is Ready then on a node that stays.");
}

export const zalando: Operator<Postgresql> = {
  name: "Zalando's Postgres operator",
  reads: ["postgresql", "OperatorConfiguration"],
  manages: ({ labels }) => labels.application === "spilo" && labels["cluster-name"] !== undefined,
  objectOf: (state, { namespace, labels }) => state.get("postgresql", keyOf(namespace, labels["cluster-name"] ?? "")),
  reaction,
  // Its other states say how its last sync of the manifest went, and nothing of the database.
  unhealthy: (_state, _pod, { name, status }) =>
    status === "Creating" || status === "Updating" ? `Zalando's operator reports ${name} as ${status}` : undefined,
};
