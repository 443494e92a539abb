import type { ReplicationController } from "../objects";
import type { Owner } from "./owner";

export const replicationController: Owner<ReplicationController> = {
  apiVersion: "v1",
  kind: "ReplicationController",
  cachedAs: "ReplicationController",
  spreadsReplicas: true,
  wanted: ({ replicas }) => replicas,
  keptTemplate: ({ generation }) => generation <= 1,
};
