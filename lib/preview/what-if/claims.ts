import { keyOf, type Claim, type Node, type StatefulSet, type Volume } from "@/lib/cluster/objects";
import { memberNames } from "@/lib/cluster/owners/stateful-set";
import { selectorOf } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";
import { classForNewClaim, holdersOf } from "@/lib/cluster/volumes";
import { isSupposed, supposed } from "./marks";

/** A disk stays in the zone where it was made, and a local one on its node. Shared storage is within reach of all. */
function bind(state: ClusterState, claim: Claim, node?: Node): void {
  const { key, storageClass, accessModes, bytes } = claim;
  const name = `supposed-${key.replace("/", "-")}`;
  const provisioner = state.get("StorageClass", storageClass ?? "")?.provisioner ?? "";
  const local = /no-provisioner|local|hostpath|topolvm/.test(provisioner);
  const place = local ? "kubernetes.io/hostname" : "topology.kubernetes.io/zone";
  const value = accessModes.some((mode) => mode.endsWith("Many")) ? undefined : node?.labels[place];
  const volume: Volume = {
    ...{ kind: "PersistentVolume", key: name, uid: name, namespace: "", name, labels: {}, annotations: {} },
    ...{ createdAt: 0, local, attaches: !local, storageClass, accessModes, bytes, claim: key },
    nodeAffinity: value ? [{ labels: selectorOf({ [place]: value }), fields: [] }] : undefined,
    csi: local || !provisioner ? undefined : { driver: provisioner, handle: name },
  };
  state.put(volume);
  state.put({ ...claim, volumeName: name, bound: true });
}

/** Creates a claim that is not there yet. A class that does not wait for the pod provisions it at once. */
export function provideClaim(state: ClusterState, claim: Claim): void {
  if (state.get(claim.kind, claim.key)) return;
  if (claim.volumeName) return state.put(claim);
  const storageClass = classForNewClaim(state, claim.storageClass);
  const created = supposed({ ...claim, storageClass: storageClass?.name ?? claim.storageClass });
  state.put(created);
  if (storageClass && !storageClass.waitsForConsumer) bind(state, created);
}

/** `templates` are the manifest's. Without them, a new member's claims are like the first member's. */
export function provideMemberClaims(state: ClusterState, set: StatefulSet, templates: readonly Claim[] = []): void {
  const members = memberNames(set);
  for (const template of set.claimTemplates) {
    const sibling = state.get("PersistentVolumeClaim", keyOf(set.namespace, `${template}-${members[0]}`));
    const model = templates.find(({ name }) => name === template) ?? sibling;
    for (const name of model ? members.map((member) => `${template}-${member}`) : []) {
      const key = keyOf(set.namespace, name);
      const identity = { key, uid: key, namespace: set.namespace, name, annotations: {} };
      if (model) provideClaim(state, { ...model, ...identity, volumeName: undefined, bound: false });
    }
  }
}

/** Ties each new claim's volume to where its pod has come to run. */
export function bindClaims(state: ClusterState): void {
  const claims = state.all("PersistentVolumeClaim");
  const created = claims.filter(isSupposed);
  for (const claim of created) {
    const node = state.get("Node", holdersOf(state, claim)[0]?.node ?? "");
    if (node) bind(state, claim, node);
  }
  // A snapshot that has no pod with a claim lacks nothing by holding none.
  const isKnown = (namespace: string, name: string): boolean =>
    !!state.get("PersistentVolumeClaim", keyOf(namespace, name));
  if (created.length === 0 || created.length < claims.length || state.gaps.get("PersistentVolumeClaim") !== "absent")
    return;
  if (!state.all("Pod").every(({ namespace, spec }) => spec.claims.every((name) => isKnown(namespace, name)))) return;
  state.gaps.delete("PersistentVolumeClaim");
  state.gaps.delete("PersistentVolume");
}
