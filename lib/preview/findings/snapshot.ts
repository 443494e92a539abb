import { listed } from "@/lib/api/common";
import { say } from "@/lib/api/message";
import type { Prediction } from "../outcomes/prediction";
import type { Rule } from "./rule";

const KINDS = "nodes,pods,pdb,deploy,rs,sts,ds,jobs,svc,pvc,pv,ns";

/** kubectl lists one namespace unless it is told otherwise, and a node without its pods looks safe to drain. */
export const partialSnapshot: Rule<Prediction> = (breaches) =>
  breaches.of("partial-snapshot").map((breach) => ({
    code: "partial-snapshot",
    title: say`The snapshot holds ${breach.namespaces.length > 0 ? `the pods of ${listed(breach.namespaces)} only` : "no pods"}.`,
    detail: "The preview cannot see what else runs on the nodes, or how much room the others really have.",
    remedy: "Take it again with sluice snapshot, or with kubectl get -A.",
    command: `kubectl get ${KINDS} -A -o json > cluster.json`,
    explains: [breach],
  }));
