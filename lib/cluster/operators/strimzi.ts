/**
 * github.com/strimzi/drain-cleaner at 81dbda4: README.md and ValidatingWebhook.java. The Drain Cleaner marks a pod whose
 * eviction is asked for, and the operator restarts it when no partition would fall short of in-sync replicas.
 */
import { keyOf, type Pod } from "../objects";
import { isServing } from "../pods";
import type { ClusterState } from "../state";
import { allWebhooks, intercepts } from "../webhooks";
import { isOwnedBy, peersOf } from "./members";
import type { Kafka } from "./objects";
import type { Operator, Reaction } from "./operator";

const [CLUSTER, COMPONENT] = ["strimzi.io/cluster", "strimzi.io/name"];

function reaction(state: ClusterState, pod: Pod): Reaction {
  const hasCleaner = allWebhooks(state).some(
    (webhook) => webhook.name.includes("drain-cleaner") && intercepts(state, webhook, pod, "evictions"),
  );
  if (!hasCleaner) {
    return {
      step: "hold",
      says: "Strimzi sets this budget from its Kafka resource, and no Drain Cleaner hands the eviction to it.",
      remedy: "With the node cordoned and the other brokers Ready, have Strimzi restart the pod.",
      command: ["annotate", "pod", pod.name, "strimzi.io/manual-rolling-update=true"],
    };
  }
  const absent = peersOf(state, pod, { [COMPONENT]: pod.labels[COMPONENT] ?? "" }).find((peer) => !isServing(peer));
  if (!absent) return { step: "restart", says: "Strimzi restarts it on another node, once its partitions allow." };
  return {
    step: "wait",
    says: `Strimzi restarts one pod at a time, and ${absent.name} is not Ready.`,
    remedy: `Get ${absent.name} to Ready first.`,
  };
}

export const strimzi: Operator<Kafka> = {
  name: "Strimzi",
  reads: ["Kafka"],
  manages: (pod) => isOwnedBy(pod, "core.strimzi.io", "StrimziPodSet") && pod.labels["strimzi.io/kind"] === "Kafka",
  objectOf: (state, { namespace, labels }) => state.get("Kafka", keyOf(namespace, labels[CLUSTER] ?? "")),
  reaction,
  unhealthy: (_state, _pod, { name, notReady }) => notReady && `Strimzi reports ${name} as not Ready (${notReady})`,
  signal: /rolled by the Strimzi/,
};
