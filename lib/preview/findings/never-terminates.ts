import { count, listed } from "@/lib/api/common";
import { distinct, groups } from "@/lib/api/group";
import { blockedBy } from "../outcomes/moves";
import type { Prediction } from "../prediction";
import type { Simulation } from "../simulate/simulation";
import { kubectl, podsNamed, roughDuration, sentence, workloadsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

/** Only a kubelet confirms that a pod has stopped. */
export const deadNode = (simulation: Simulation): RuleFinding[] =>
  groups(blockedBy(simulation.moves, "dead-node"), ({ node }) => node).map((about) => {
    const [{ node }] = about;
    return {
      code: "dead-node",
      severity: "blocker",
      cause: node,
      title: `${count(about.length, "pod")} will stay Terminating on ${node}.`,
      detail: `The node is unreachable, so no kubelet confirms the end of ${workloadsNamed(about)}.`,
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
      detail: `A pod is not gone until its finalizers are: ${listed(names)}. Whether a controller will remove them cannot be seen.`,
      remedy: "Check that the controller behind them is running, or stop waiting with --skip-wait-for-delete-timeout.",
      about,
    };
  });

/** An eviction is no delete to admission, but the request with which the kubelet then ends the pod is one. */
export const deletionRefused = ({ moves }: Simulation): RuleFinding[] =>
  byWorkload(blockedBy(moves, "deletion-refused")).map((about) => ({
    code: "deletion-refused",
    severity: "blocker",
    title: `${podsNamed(about)} will stay Terminating.`,
    detail: `Its eviction passes and stops it, but the delete that ends it is refused: ${sentence(about[0].block.message)}`,
    remedy: "Ask whoever runs that webhook or policy to allow the delete. If it exempts kubelets already, accept this.",
    about,
  }));

const HELD_BY = {
  "dead-node": "their node is unreachable",
  finalizers: "finalizers hold them",
  "deletion-refused": "admission refuses their deletion",
};

/** The option counts from the end of the grace period, as kubectl's does, which can make for a long wait. */
export function notAwaited({ moves, options }: Prediction): RuleFinding[] {
  const { gracePeriodSeconds: given = -1, skipWaitForDeleteTimeoutSeconds: beyond = 0 } = options;
  const lingering = moves.flatMap((move) => (move.lingers ? [{ ...move, reason: move.lingers.reason }] : []));
  return groups(lingering, ({ reason }) => reason).map((about) => {
    const grace = given >= 0 ? given : Math.max(...about.map(({ pod }) => pod.spec.gracePeriodSeconds));
    return {
      code: "not-awaited",
      severity: "info",
      cause: about[0].reason,
      title: `The run waits ${roughDuration((grace + beyond) * 1000)} for ${count(about.length, "pod")}, then goes on.`,
      detail: `Pods of ${workloadsNamed(about)} stay Terminating, since ${HELD_BY[about[0].reason]}. The wait is the grace period of ${grace}s and ${beyond}s more.`,
      remedy: "A shorter --grace-period shortens the wait.",
      about,
    };
  });
}
