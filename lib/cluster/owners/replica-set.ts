import type { ReplicaSet } from "../objects";
import type { Owner } from "./owner";

export const replicaSet: Owner<ReplicaSet> = {
  apiVersion: "apps/v1",
  kind: "ReplicaSet",
  cachedAs: "ReplicaSet",
  spreadsReplicas: true,
  isRevision: true,
  wanted: ({ replicas }) => replicas,
  // A Deployment makes a new ReplicaSet for each template.
  keptTemplate: ({ generation, owner }) => generation <= 1 || owner !== undefined,
};
