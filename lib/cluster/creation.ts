import { listed } from "@/lib/api/common";
import { limitRangeRefusal } from "./limit-ranges";
import { namespaceLabels } from "./namespaces";
import type { Pod } from "./objects";
import { answerFor } from "./replacement";
import type { ClusterState } from "./state";
import { controllerOf } from "./workloads";

export interface CreationRefusal {
  /** Who says so: the API server's dry run, the controller's status, or Sluice's reading of the namespace's rules. */
  source: "dry-run" | "controller" | "rules";
  message: string;
}

const ENFORCE = "pod-security.kubernetes.io/enforce";

function podSecurityRefusal(state: ClusterState, { namespace, spec }: Pod): string | undefined {
  if (spec.securityViolations.length === 0) return undefined;
  const { [ENFORCE]: enforced, [`${ENFORCE}-version`]: version = "latest" } = namespaceLabels(state, namespace);
  if (enforced !== "baseline" && enforced !== "restricted") return undefined;
  const minor = Number(/^v1\.(\d+)$/.exec(version)?.[1] ?? Infinity);
  const failed = spec.securityViolations
    .filter(({ level, since }) => since <= minor && (level === "baseline" || level === enforced))
    .map(({ check }) => check);
  if (failed.length === 0) return undefined;
  return `it violates PodSecurity "${enforced}:${version}" in ${listed(failed, failed.length)}`;
}

/** Why admission would refuse this new pod, quotas aside. The server's answer settles it, where there is one. */
export function creationRefusal(state: ClusterState, pod: Pod): CreationRefusal | undefined {
  const controller = controllerOf(state, pod);
  const answer = controller && answerFor(state, controller, pod.name);
  if (answer) return answer.refusal === undefined ? undefined : { source: "dry-run", message: answer.refusal };
  const reported = controller && "creationFailure" in controller ? controller.creationFailure : undefined;
  // An evicted pod frees its share of a quota, and the simulation counts that.
  if (reported && !(reported.includes("exceeded quota") && !state.gaps.has("ResourceQuota")))
    return { source: "controller", message: reported };
  const message = podSecurityRefusal(state, pod) ?? limitRangeRefusal(state, pod.namespace, pod.spec);
  return message === undefined ? undefined : { source: "rules", message };
}
