import { affinityTerms, where } from "./indexes";
import { memo } from "./memo";
import { byKey, type Pod, type Quota } from "./objects";
import type { PodSpec } from "./pod-spec";
import { isFinished } from "./pods";
import { matches, type Labels } from "./selector";
import type { ClusterState } from "./state";

export interface QuotaRefusal {
  quota: Quota;
  /** As the quota names it, such as `requests.cpu`. */
  resource: string;
  needed: number;
  used: number;
  hard: number;
  /** The quota covers this resource and a container does not state it, so no amount of room would help. */
  unstated: boolean;
}

/** Why creating this pod now would be refused. A terminating pod is charged until it is gone. */
export function quotaRefusal(state: ClusterState, pod: Pod): QuotaRefusal | undefined {
  const inNamespace = where.namespace(pod.namespace);
  for (const quota of state.find("ResourceQuota", inNamespace).toSorted(byKey)) {
    if (!covers(quota, pod)) continue;
    const charged = state.find("Pod", inNamespace).filter((other) => covers(quota, other));
    for (const [resource, hard] of Object.entries(quota.hard)) {
      const needed = charge(pod, resource);
      const unstated = leavesUnstated(pod.spec, resource);
      if (needed === 0 && !unstated) continue;
      const used = charged.reduce((sum, other) => sum + charge(other, resource), 0);
      if (unstated || used + needed > hard) return { quota, resource, needed, used, hard, unstated };
    }
  }
  return undefined;
}

const covers = ({ scopes }: Quota, pod: Pod): boolean => scopes.length === 0 || matches(scopes, scopesOf(pod.spec));

const scopesOf = memo((spec: PodSpec): Labels => {
  const bestEffort = [spec.requests, spec.limits].every(({ cpu, memory }) => !cpu && !memory);
  const reachesOut = affinityTerms(spec).some((term) => term.namespaces.length > 0 || term.namespaceSelector);
  return {
    [spec.deadlineSeconds !== undefined ? "Terminating" : "NotTerminating"]: "",
    [bestEffort ? "BestEffort" : "NotBestEffort"]: "",
    ...(spec.priorityClassName && { PriorityClass: spec.priorityClassName }),
    ...(reachesOut && { CrossNamespacePodAffinity: "" }),
  };
});

const chargesOf = memo(({ requests, limits }: PodSpec): ReadonlyMap<string, number> => {
  const charges = new Map([["pods", 1]]);
  for (const [name, amount] of Object.entries(requests)) {
    charges.set(`requests.${name}`, amount);
    if (!name.includes("/")) charges.set(name, amount);
  }
  for (const name of ["cpu", "memory", "ephemeral-storage"]) charges.set(`limits.${name}`, limits[name] ?? 0);
  return charges;
});

function charge(pod: Pod, resource: string): number {
  if (resource === "count/pods") return 1;
  return isFinished(pod) ? 0 : (chargesOf(pod.spec).get(resource) ?? 0);
}

/** A quota on CPU or memory makes every container state it, unless the pod is sized as a whole. */
function leavesUnstated({ containers, podLevel }: PodSpec, resource: string): boolean {
  const [, prefix, name] = /^(requests\.|limits\.)?(cpu|memory)$/.exec(resource) ?? [];
  if (!name || Object.keys({ ...podLevel.requests, ...podLevel.limits }).length > 0) return false;
  return containers.some((container) => !(name in (prefix === "limits." ? container.limits : container.requests)));
}
