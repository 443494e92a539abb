/**
 * github.com/apache/spark at 0132955cac: ExecutorPodsAllocator.scala in resource-managers/kubernetes. The driver owns its
 * executors, asks for another when one goes, and runs that one's tasks again.
 */
import type { Pod } from "../objects";
import { isActive } from "../pods";
import { owningPod } from "./members";
import type { Operator } from "./operator";

export const spark: Operator<Pod> = {
  name: "Spark",
  reads: [],
  manages: ({ labels, owner }) => labels["spark-role"] === "executor" && owner?.kind === "Pod",
  objectOf: owningPod,
  ending: (driver) => (driver && isActive(driver) ? undefined : { loss: "Its driver has stopped." }),
  runsWork: true,
  scratch: /^spark-local-dir-/,
};
