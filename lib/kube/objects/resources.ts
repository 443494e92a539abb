import { autoscalerStatus, nodePools } from "./autoscalers";
import { OPERATOR_RESOURCES, scales } from "./custom";
import { jobs } from "./jobs";
import { nodes } from "./nodes";
import { mountFailures } from "./pod-needs";
import { pods } from "./pods";
import { budgets, limitRanges, namespaces, priorityClasses, quotas, services } from "./policies";
import type { Resource } from "./resource";
import { claims, csiNodes, storageClasses, volumeAttachments, volumes } from "./storage";
import { mutatingWebhooks, validatingWebhooks } from "./webhooks";
import {
  controllerRevisions,
  daemonSets,
  deployments,
  replicaSets,
  replicationControllers,
  statefulSets,
} from "./workloads";

/** What Sluice reads from every cluster. */
export const RESOURCES: readonly Resource[] = [
  nodes,
  pods,
  budgets,
  namespaces,
  deployments,
  replicaSets,
  replicationControllers,
  statefulSets,
  controllerRevisions,
  daemonSets,
  jobs,
  services,
  quotas,
  limitRanges,
  priorityClasses,
  claims,
  volumes,
  storageClasses,
  csiNodes,
  volumeAttachments,
  validatingWebhooks,
  mutatingWebhooks,
  mountFailures,
  autoscalerStatus,
  nodePools,
];

const KNOWN = [...RESOURCES, ...OPERATOR_RESOURCES, scales];

export const groupOf = (apiVersion: string): string => apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));

/** Operators reuse names such as Node and Service, so the group counts. */
export const resourceFor = ({ kind, apiVersion }: { kind?: unknown; apiVersion?: unknown }): Resource | undefined =>
  KNOWN.find(
    (resource) =>
      (resource.servedAs ?? resource.kind) === kind &&
      (apiVersion === resource.apiVersion ||
        typeof apiVersion !== "string" ||
        groupOf(apiVersion) === groupOf(resource.apiVersion)),
  );
