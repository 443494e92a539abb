import type { OwnerRef } from "../objects";
import { daemonSet } from "./daemon-set";
import { deployment } from "./deployment";
import { job } from "./job";
import type { Controller, Owner } from "./owner";
import { replicaSet } from "./replica-set";
import { replicationController } from "./replication-controller";
import { statefulSet } from "./stateful-set";
import { namedMembers } from "./named-members";

const OWNERS: readonly Owner[] = [
  replicaSet,
  deployment,
  statefulSet,
  daemonSet,
  job,
  replicationController,
  ...namedMembers,
];

/** Operators reuse names such as StatefulSet for kinds of their own, which resemble the built-in one and no more. */
export function ownerOf(ref: Pick<OwnerRef, "apiVersion" | "kind"> | undefined): Partial<Owner> {
  if (!ref) return {};
  const known = OWNERS.find(({ apiVersion, kind }) => kind === ref.kind && apiVersion === ref.apiVersion);
  const namesake = known ? undefined : OWNERS.find(({ kind }) => kind === ref.kind);
  if (known || !namesake) return known ?? {};
  // "Cluster" is too common a name to say anything.
  const { keepsNames, runsToCompletion, staysOnNode } = namesake;
  return namesake.kind === "Cluster" ? {} : { keepsNames, runsToCompletion, staysOnNode };
}

export const ownerFor = ({ kind }: Controller): Partial<Owner> =>
  OWNERS.find(({ cachedAs }) => cachedAs === kind) ?? {};
