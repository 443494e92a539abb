import { groupBy } from "@/lib/api/group";
import type { OwnerRef } from "../meta";
import type { ClusterObject } from "../objects";
import { catalogSource } from "./catalog-source";
import { daemonSet } from "./daemon-set";
import { deployment } from "./deployment";
import { job } from "./job";
import { namedMembers } from "./named-members";
import type { Controller, ControllerKind, Owner } from "./owner";
import { replicaSet } from "./replica-set";
import { replicationController } from "./replication-controller";
import { statefulSet } from "./stateful-set";

const OWNERS: readonly Owner[] = [
  replicaSet,
  deployment,
  statefulSet,
  daemonSet,
  job,
  replicationController,
  catalogSource,
  ...namedMembers,
];

const BY_KIND = groupBy(OWNERS, ({ kind }) => kind);

/** Operators reuse names such as StatefulSet for kinds of their own, which resemble the built-in one and no more. */
export function ownerOf(ref: Pick<OwnerRef, "apiVersion" | "kind"> | undefined): Partial<Owner> {
  const namesakes = ref && BY_KIND.get(ref.kind);
  if (!namesakes) return {};
  const known = namesakes.find(({ apiVersion }) => apiVersion === ref.apiVersion);
  if (known) return known;
  const [namesake] = namesakes;
  // "Cluster" is too common a name to say anything.
  const { keepsNames, runsToCompletion, staysOnNode } = namesake;
  return namesake.kind === "Cluster" ? {} : { keepsNames, runsToCompletion, staysOnNode };
}

export const ownerFor = ({ kind }: Pick<Controller, "kind">): Partial<Owner> =>
  OWNERS.find(({ cachedAs }) => cachedAs === kind) ?? {};

export const CONTROLLER_KINDS: readonly ControllerKind[] = OWNERS.flatMap(({ cachedAs }) => cachedAs ?? []);

export const isController = (object: ClusterObject): object is Controller =>
  CONTROLLER_KINDS.some((kind) => kind === object.kind);

/** How many pods it wants. A DaemonSet goes by its nodes, and counts as none. */
export const wantedBy = (controller: Controller): number => ownerFor(controller).wanted?.(controller) ?? 0;
