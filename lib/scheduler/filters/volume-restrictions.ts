import type { InlineDisk } from "@/lib/cluster/pod-spec";
import { isFinished } from "@/lib/cluster/pods";
import { claimsOf, holdersOf } from "@/lib/cluster/volumes";
import type { Filter } from "../plugin";

const conflicts = (a: InlineDisk, b: InlineDisk): boolean =>
  a.type === b.type && a.id === b.id && (a.type === "awsElasticBlockStore" || !(a.readOnly && b.readOnly));

/** A ReadWriteOncePod claim has one user in the cluster, and an inline disk one writer on a node. */
export const volumeRestrictions: Filter = (pod, state) => {
  const { inlineDisks } = pod.spec;
  const held = claimsOf(state, pod)
    .filter(({ accessModes }) => accessModes.includes("ReadWriteOncePod"))
    .flatMap((claim) => holdersOf(state, claim).map((holder) => ({ claim, holder })));
  if (held.length + inlineDisks.length === 0) return undefined;
  return ({ node, residents }) => {
    const disk = inlineDisks.find((wanted) =>
      residents.some((other) => !isFinished(other) && other.spec.inlineDisks.some((used) => conflicts(wanted, used))),
    );
    if (disk) return { reason: "disk-in-use", disk };
    const use = held.find(({ holder }) => holder.node !== node.name || residents.includes(holder));
    return use && { reason: "claim-in-use", claim: use.claim.name, by: use.holder.key };
  };
};
