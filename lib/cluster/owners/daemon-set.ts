import type { DaemonSet } from "../objects";
import type { Owner } from "./owner";

export const daemonSet: Owner<DaemonSet> = {
  apiVersion: "apps/v1",
  kind: "DaemonSet",
  cachedAs: "DaemonSet",
  staysOnNode: true,
  rollsPods: true,
  waitsUntilStopped: () => true,
  keptTemplate: () => true,
};
