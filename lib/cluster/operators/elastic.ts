/**
 * github.com/elastic/cloud-on-k8s at 7b93383d8: pkg/controller/elasticsearch/pdb/reconcile_default.go and
 * reconcile_with_roles.go. It does nothing on a cordon, and opens its budgets by the cluster's health.
 */
import { keyOf, type Pod } from "../objects";
import { peersOf } from "./members";
import type { Elasticsearch } from "./objects";
import type { Operator } from "./operator";

const CLUSTER = "elasticsearch.k8s.elastic.co/cluster-name";

/** Yellow is about copies of shards, so it has no bearing on a node that is known to hold none. */
function isWellEnough({ labels }: Pod, health: string): boolean {
  const roles = Object.entries(labels).filter(([key]) => key.startsWith("elasticsearch.k8s.elastic.co/node-data"));
  return health === "green" || (health === "yellow" && roles.length > 0 && roles.every(([, has]) => has === "false"));
}

export const elastic: Operator<Elasticsearch> = {
  name: "ECK",
  reads: ["Elasticsearch"],
  manages: ({ labels }) => labels[CLUSTER] !== undefined && labels["common.k8s.elastic.co/type"] === "elasticsearch",
  objectOf: (state, { namespace, labels }) => state.get("Elasticsearch", keyOf(namespace, labels[CLUSTER] ?? "")),
  reaction: (_state, pod, { name, health }) => ({
    step: "hold",
    command: ["get", "elasticsearch", name],
    ...(health === "green"
      ? {
          says: "ECK spares one node at a time, and none while the cluster has only one master, data or ingest node.",
          remedy:
            "Have every node Ready and two of each role, or set podDisruptionBudget in the Elasticsearch resource.",
        }
      : {
          says: `ECK spares a node only while the cluster is green, and ${name} is ${health}.`,
          remedy: "Get its shards assigned, and ECK opens the budget by itself.",
        }),
  }),
  // A single node has nowhere to put replicas, so it may never be green.
  unhealthy: (state, pod, { name, health }) =>
    isWellEnough(pod, health) || peersOf(state, pod, { [CLUSTER]: name }).length === 0
      ? undefined
      : `ECK reports ${name} as ${health}`,
  scratch: /^(elastic-internal-.*|elasticsearch-logs)$/,
};
