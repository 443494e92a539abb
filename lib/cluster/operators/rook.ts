/**
 * github.com/rook/rook at d0c3b9ce6: design/ceph/ceph-managed-disruptionbudgets.md and
 * pkg/operator/ceph/disruption/clusterdisruption/osd.go. One budget spares one OSD. Once that is down, Rook swaps it for
 * budgets that shut every other failure domain, until the placement groups are clean again.
 */
import { listed } from "@/lib/api/common";
import { where } from "../indexes";
import { keyOf, type Pod } from "../objects";
import { isServing, selecting } from "../pods";
import { matches } from "../selector";
import type { ClusterState } from "../state";
import { peersOf } from "./members";
import type { CephCluster } from "./objects";
import type { Absence, Operator, Reaction } from "./operator";

const OSD = "rook-ceph-osd";
const DAEMONS = /^rook-ceph-(osd|mon|crashcollector|exporter)$/;
const UNCLEAN = ["PG_AVAILABILITY", "PG_DEGRADED"];
const IN_TURN = "Take the nodes in turn with sluice roll, which waits until Ceph is clean between them.";

/** The pools may have a wider failure domain. They are not read, so the narrowest is assumed. */
const hostOf = ({ labels, node }: Pod): string | undefined => labels["topology-location-host"] ?? node;

/** Once Ceph has healed around a dead OSD, Rook leaves that out of its budget, and drains go on. */
function isWrittenOff(state: ClusterState, pod: Pod): boolean {
  const budget = state.get("PodDisruptionBudget", keyOf(pod.namespace, OSD));
  return pod.labels.app === OSD && budget !== undefined && !matches(budget.selector, pod.labels);
}

const osdsDown = (state: ClusterState, pod: Pod): Pod[] =>
  peersOf(state, pod, { app: OSD }).filter((osd) => !isServing(osd) && !isWrittenOff(state, osd));

const isShut = (state: ClusterState, pod: Pod): boolean =>
  selecting(state, "PodDisruptionBudget", pod).some(({ name }) => name.startsWith(`${OSD}-`));

function unclean({ health, checks }: CephCluster): string | undefined {
  const failing = checks.filter((check) => UNCLEAN.includes(check));
  if (failing.length > 0) return `Ceph reports ${listed(failing)}`;
  return health === "HEALTH_OK" || health === "HEALTH_WARN" ? undefined : `Ceph reports ${health ?? "no health"}`;
}

function reaction(state: ClusterState, pod: Pod): Reaction {
  const hold = { step: "hold", remedy: IN_TURN, command: ["get", "cephcluster"] } as const;
  if (pod.labels.app !== OSD) return { ...hold, says: "Rook lets go only as many of these as Ceph can spare." };
  const down = osdsDown(state, pod);
  if (isShut(state, pod) || down.some((osd) => hostOf(osd) !== hostOf(pod)))
    return { ...hold, says: "Rook lets one failure domain go at a time, and another is not back and clean." };
  if (!selecting(state, "PodDisruptionBudget", pod).some(({ name }) => name === OSD))
    return { ...hold, says: "Rook does not lift a budget that is not its own." };
  return {
    step: down.length > 0 ? "release" : "wait",
    says: "Once one OSD of a host is down, Rook lets the others there go, and holds those of every other host.",
    remedy: IN_TURN,
  };
}

function unhealthy(state: ClusterState, pod: Pod, ceph: CephCluster): string | undefined {
  if (pod.labels.app !== OSD) return undefined;
  if (isShut(state, pod)) return "Rook holds this failure domain until another is back and clean";
  // Ceph is degraded from a host's first OSD until that host is back.
  return osdsDown(state, pod).some((osd) => hostOf(osd) === hostOf(pod)) ? undefined : unclean(ceph);
}

function spares(state: ClusterState, pod: Pod, ceph: CephCluster, { forGood }: Absence): string | undefined {
  const { app = "", rook_file_system } = pod.labels;
  if (/crashcollector|exporter/.test(app)) return "It serves only its own node.";
  const peers = peersOf(state, pod, { app, ...(rook_file_system && { rook_file_system }) });
  const others = peers.filter((peer) => peer.node !== pod.node && !isWrittenOff(state, peer));
  const hosts = new Set(others.map(({ node }) => node)).size;
  // Each active metadata server has one standby, and one manager is active.
  const isEnough =
    app === "rook-ceph-mds" ? 2 * others.length > peers.length : hosts >= (app === "rook-ceph-mgr" ? 1 : 2);
  // A budget is what keeps the others from being taken too.
  const isGuarded = selecting(state, "PodDisruptionBudget", pod).length > 0;
  const isSpare = isGuarded && isEnough && !unclean(ceph) && others.every(isServing);
  return isSpare && !forGood ? "Ceph is clean, and serves from its other hosts meanwhile." : undefined;
}

export const rook: Operator<CephCluster> = {
  name: "Rook",
  reads: ["CephCluster"],
  manages: ({ labels }) => labels.rook_cluster !== undefined && DAEMONS.test(labels.app ?? ""),
  objectOf: (state, { namespace }) => state.find("CephCluster", where.namespace(namespace))[0],
  reaction,
  unhealthy,
  spares,
  whilePending: ({ spec }) =>
    "kubernetes.io/hostname" in spec.nodeSelector
      ? `Rook ties it to its node, and it starts again once that is uncordoned. ${IN_TURN}`
      : undefined,
  scratch: /^(rook-ceph-(log|crash)|ceph-daemons-sock-dir|.*-bridge)$/,
};

/** The callers of NewStatelessDaemonDataPathMap in pkg/operator/ceph/config/datapath.go: their data is in Ceph. */
export const rookStateless: Operator<CephCluster> = {
  ...rook,
  manages: ({ labels }) => labels.rook_cluster !== undefined && /^rook-ceph-(mgr|mds|rgw)$/.test(labels.app ?? ""),
  // A gateway is one Deployment, whose own replicas say whether it serves.
  spares: (state, pod, ...rest) => (pod.labels.app === "rook-ceph-rgw" ? undefined : spares(state, pod, ...rest)),
  scratch: /^(rook-ceph-(log|crash)|ceph-daemons-sock-dir|ceph-daemon-data)$/,
};
