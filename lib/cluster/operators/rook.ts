/**
 * github.com/rook/rook at d0c3b9ce6: design/ceph/ceph-managed-disruptionbudgets.md and
 * pkg/operator/ceph/disruption/clusterdisruption/osd.go. One budget spares one OSD. Once that is down, Rook swaps it for
 * budgets that shut every other failure domain, until the placement groups are clean again.
 */
import { listed } from "@/lib/api/common";
import { where } from "../indexes";
import type { Pod } from "../objects";
import { isServing, selecting } from "../pods";
import type { ClusterState } from "../state";
import { peersOf } from "./members";
import type { CephCluster } from "./objects";
import type { Operator, Reaction } from "./operator";

const OSD = "rook-ceph-osd";
const DAEMONS = /^rook-ceph-(osd|mon|mgr|crashcollector|exporter)$/;
const UNCLEAN = ["PG_AVAILABILITY", "PG_DEGRADED"];
const IN_TURN = "Take the nodes in turn with sluice roll, which waits until Ceph is clean between them.";

/** The pools may have a wider failure domain. They are not read, so the narrowest is assumed. */
const hostOf = ({ labels, node }: Pod): string | undefined => labels["topology-location-host"] ?? node;

const osdsDown = (state: ClusterState, pod: Pod): Pod[] =>
  peersOf(state, pod, { app: OSD }).filter((osd) => !isServing(osd));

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

function spares(state: ClusterState, pod: Pod, ceph: CephCluster, forGood: boolean): string | undefined {
  const { app = "" } = pod.labels;
  if (/crashcollector|exporter/.test(app)) return "It serves only its own node.";
  const others = peersOf(state, pod, { app }).filter((peer) => peer.node !== pod.node);
  // A budget is what keeps the others from being taken too.
  const isGuarded = selecting(state, "PodDisruptionBudget", pod).length > 0;
  const hosts = new Set(others.map(({ node }) => node)).size;
  const isSpare = isGuarded && !unclean(ceph) && others.every(isServing) && hosts >= (app === "rook-ceph-mgr" ? 1 : 2);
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
