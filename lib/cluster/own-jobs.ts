import type { Pod } from "./objects";

/** On the pods of Jobs that serve a roll: `maintenance` on a node's, `policy` on the chart's client that follows it. */
export const ROLE_LABEL = "sluice/role";

/** Such a pod is no workload. A roll with Jobs leaves it on its node. */
export const servesRoll = ({ owner, labels }: Pod): boolean => owner?.kind === "Job" && ROLE_LABEL in labels;

export const isMaintenancePod = (pod: Pod): boolean => servesRoll(pod) && pod.labels[ROLE_LABEL] === "maintenance";
