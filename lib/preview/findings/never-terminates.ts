import { count, listed } from "@/lib/api/common";
import { distinct, groups } from "../group";
import { blockedBy } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";
import { kubectl, podsNamed, workloadsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

const unawaited = ({ options }: Simulation): string =>
  options.skipWaitForDeleteTimeoutSeconds
    ? ` The run stops waiting ${options.skipWaitForDeleteTimeoutSeconds}s after the grace period.`
    : "";

/** Only a kubelet confirms that a pod has stopped. */
export const deadNode = (simulation: Simulation): RuleFinding[] =>
  groups(blockedBy(simulation.moves, "dead-node"), ({ node }) => node).map((about) => {
    const [{ node }] = about;
    return {
      code: "dead-node",
      severity: "blocker",
      cause: node,
      title: `${count(about.length, "pod")} will stay Terminating on ${node}.`,
      detail: `The node is unreachable, so no kubelet confirms the end of ${workloadsNamed(about)}.${unawaited(simulation)}`,
      remedy:
        "Bring the node back, or stop waiting with --skip-wait-for-delete-timeout. If the machine is certainly off, mark it out of service, and Kubernetes removes its pods.",
      command: kubectl(
        { namespace: "" },
        "taint",
        "node",
        node,
        "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute",
      ),
      about,
    };
  });

export const finalizers = (simulation: Simulation): RuleFinding[] =>
  byWorkload(blockedBy(simulation.moves, "finalizers")).map((about) => {
    const names = distinct(about.flatMap(({ block }) => block.finalizers));
    return {
      code: "finalizers",
      severity: "blocker",
      title: `${podsNamed(about)} will stay Terminating.`,
      detail: `A pod is not gone until its finalizers are: ${listed(names)}. Whether a controller will remove them cannot be seen.${unawaited(simulation)}`,
      remedy: "Check that the controller behind them is running, or stop waiting with --skip-wait-for-delete-timeout.",
      about,
    };
  });
