/**
 * github.com/openkruise/kruise at 07169cfac: cleanupPVCs in pkg/controller/cloneset/cloneset_controller.go. A CloneSet
 * that has no claims of its own is an owner like any other with a scale.
 */
import { keyOf, type Pod } from "../objects";
import { isOwnedBy } from "./members";
import type { CloneSet } from "./objects";
import type { Operator } from "./operator";

/** A claim from a template is named for its pod. */
const isItsOwn = ({ name }: Pod, claim: string): boolean => claim.endsWith(`-${name}`);

export const openKruise: Operator<CloneSet> = {
  name: "OpenKruise",
  reads: ["CloneSet"],
  manages: (pod) =>
    isOwnedBy(pod, "apps.kruise.io", "CloneSet") && pod.spec.claims.some((claim) => isItsOwn(pod, claim)),
  objectOf: (state, { namespace, owner }) => state.get("CloneSet", keyOf(namespace, owner?.name ?? "")),
  deletesClaim: (pod, { name }, { reusesClaims }) => !reusesClaims && isItsOwn(pod, name),
};
