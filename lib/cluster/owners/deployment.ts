import type { Deployment } from "../objects";
import type { Owner } from "./owner";

export const deployment: Owner<Deployment> = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  cachedAs: "Deployment",
  hasRevisions: true,
  rollsPods: true,
  wanted: ({ replicas }) => replicas,
};
