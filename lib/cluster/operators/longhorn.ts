/**
 * github.com/longhorn/longhorn-manager at 5ddaa369f: syncInstanceManagerPDB and canDeleteInstanceManagerPDB in
 * controller/instance_manager_controller.go. On a cordon it deletes the budget of the node's instance manager, once no
 * volume is attached there and its node drain policy allows.
 */
import { listed } from "@/lib/api/common";
import { where } from "../indexes";
import { keyOf, type Pod } from "../objects";
import { isFinished, isServing, podsOn } from "../pods";
import type { ClusterState } from "../state";
import { claimsOf, volumeOf } from "../volumes";
import { isOwnedBy } from "./members";
import type { LonghornReplica, LonghornSetting, LonghornVolume } from "./objects";
import type { Operator, Reaction } from "./operator";

const manages = (pod: Pod): boolean => isOwnedBy(pod, "longhorn.io", "InstanceManager");

const servesShare = (pod: Pod): boolean => isOwnedBy(pod, "longhorn.io", "ShareManager");

const replicasIn = (state: ClusterState, { namespace }: Pod): readonly LonghornReplica[] =>
  state.find("Replica", where.namespace(namespace));

const mountsVolume = (state: ClusterState, pod: Pod): boolean =>
  !isFinished(pod) &&
  (servesShare(pod) ||
    claimsOf(state, pod).some((claim) => volumeOf(state, claim)?.csi?.driver === "driver.longhorn.io"));

function isInService(state: ClusterState, name = ""): boolean {
  const node = state.get("Node", name);
  return (
    node?.ready === "True" && (!node.unschedulable || podsOn(state, name).some((pod) => manages(pod) && isServing(pod)))
  );
}

function reaction(state: ClusterState, pod: Pod, { value: policy }: LonghornSetting): Reaction {
  const replicas = replicasIn(state, pod);
  const here = replicas.filter(({ node }) => node === pod.node);
  const copied = new Set(
    replicas.flatMap(({ node, health, volume }) =>
      node !== pod.node && health === "healthy" && isInService(state, node) ? volume : [],
    ),
  );
  const last = here
    .filter(({ volume, health }) => health !== "unused" && !copied.has(volume))
    .filter(({ stopped }) => policy !== "always-allow" && !(policy === "allow-if-replica-is-stopped" && stopped));
  const command = ["get", "replicas.longhorn.io"];
  if (policy === "block-for-eviction" ? here.length > 0 : policy?.startsWith("block-for-eviction") && last.length > 0) {
    return {
      step: "hold",
      says: "Longhorn first copies the node's replicas elsewhere, and whether they find room is not checked.",
      remedy: "If other nodes have the disk space, accept the blocker: the run keeps asking.",
      command,
    };
  }
  if (last.length > 0) {
    return {
      step: "hold",
      says: `The node has the last healthy replica of ${listed(last.map(({ volume }) => volume).sort())}, so Longhorn keeps it.`,
      remedy: "Give each of those volumes a replica on a node that stays, or change Longhorn's node drain policy.",
      command,
    };
  }
  const says = "Longhorn lets it go once no volume is attached to the node.";
  const isInUse = podsOn(state, pod.node ?? "").some((other) => mountsVolume(state, other));
  return { step: isInUse ? "wait" : "release", says, remedy: "Move the pods that mount its volumes there first." };
}

function unhealthy(state: ClusterState, pod: Pod): string | undefined {
  const degraded = replicasIn(state, pod)
    .filter(({ node, health }) => node === pod.node && health === "healthy")
    .flatMap(({ volume }) => state.get("Volume", keyOf(pod.namespace, volume)) ?? [])
    .filter(({ robustness }) => robustness === "degraded");
  return degraded.length > 0
    ? `Longhorn reports ${listed(degraded.map(({ name }) => name).sort())} as degraded`
    : undefined;
}

export const longhorn: Operator<LonghornSetting> = {
  name: "Longhorn",
  reads: ["Setting", "Replica", "Volume"],
  manages,
  objectOf: (state, { namespace }) => state.get("Setting", keyOf(namespace, "node-drain-policy")),
  reaction,
  unhealthy,
  // An instance manager serves only its own node.
  ending: () => ({}),
  scratch: /./,
};

/** syncShareManagerPod in controller/share_manager_controller.go: a shared volume's NFS server is made again when it goes. */
export const longhornShares: Operator<LonghornVolume> = {
  name: "Longhorn",
  reads: ["Volume"],
  manages: servesShare,
  objectOf: (state, { namespace, owner }) => state.get("Volume", keyOf(namespace, owner?.name ?? "")),
};
