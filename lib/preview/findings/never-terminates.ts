import { count, listed } from "@/lib/api/common";
import { distinct, groups } from "@/lib/api/group";
import { say } from "@/lib/api/message";
import { byWorkload } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import { podsNamed, roughDuration, sentence, workloadsNamed } from "./phrases";
import type { Breaches, Rule, Wording } from "./rule";

const STOP_WAITING = say`stop waiting with ${{ option: "skipWaitForDeleteTimeoutSeconds" }}`;

export const finalizers: Rule = (breaches) =>
  byWorkload(breaches.blockedBy("finalizers")).map((explains) => ({
    code: "finalizers",
    title: say`${podsNamed(explains)} will stay Terminating.`,
    detail: say`A pod is not gone until its finalizers are: ${listed(distinct(explains.flatMap(({ why }) => why.finalizers)))}. Whether a controller will remove them cannot be seen.`,
    remedy: say`Check that the controller behind them is running, or ${STOP_WAITING}.`,
    explains,
  }));

/** An eviction is no delete to admission, but the request with which the kubelet then ends the pod is one. */
export const deletionRefused: Rule = (breaches) =>
  byWorkload(breaches.blockedBy("deletion-refused")).map((explains) => ({
    code: "deletion-refused",
    title: say`${podsNamed(explains)} will stay Terminating.`,
    detail: say`Its eviction passes and stops it, but the delete that ends it is refused: ${sentence(explains[0].why.message)}`,
    remedy: "Ask whoever runs that webhook or policy to allow the delete. If it exempts kubelets already, accept this.",
    explains,
  }));

const HELD_BY = {
  "dead-node": "their node is unreachable",
  finalizers: "finalizers hold them",
  "deletion-refused": "admission refuses their deletion",
};

/** The option counts from the end of the grace period, as kubectl's does, which can make for a long wait. */
export function notAwaited(_: Breaches, { moves, options }: Prediction): Wording[] {
  const { gracePeriodSeconds: given = -1, skipWaitForDeleteTimeoutSeconds: beyond = 0 } = options;
  const lingering = moves.flatMap((move) => (move.lingers ? [{ ...move, reason: move.lingers.reason }] : []));
  return groups(lingering, ({ reason }) => reason).map((about) => {
    const grace = given >= 0 ? given : Math.max(...about.map(({ pod }) => pod.spec.gracePeriodSeconds));
    return {
      code: "not-awaited",
      cause: about[0].reason,
      title: say`The run waits ${roughDuration((grace + beyond) * 1000)} for ${count(about.length, "pod")}, then goes on.`,
      detail: say`Pods of ${workloadsNamed(about)} stay Terminating, since ${HELD_BY[about[0].reason]}. The wait is the grace period of ${grace}s and ${beyond}s more.`,
      remedy: say`A shorter ${{ option: "gracePeriodSeconds" }} shortens the wait.`,
      about,
    };
  });
}
