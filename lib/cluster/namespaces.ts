import type { Labels } from "./selector";
import type { ClusterState } from "./state";

/** The API server labels every namespace with its name, so that much is known even of one that was not listed. */
export const namespaceLabels = (state: ClusterState, name: string): Labels => ({
  "kubernetes.io/metadata.name": name,
  ...state.get("Namespace", name)?.labels,
});

export const isNamespaceTerminating = (state: ClusterState, name: string): boolean =>
  state.get("Namespace", name)?.deletedAt !== undefined;
