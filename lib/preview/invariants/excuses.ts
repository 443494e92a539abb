/** The only way past an invariant. Each excuse is narrow, and its reason is shown. */
import { isPlaceholder } from "@/lib/cluster/application";
import { whyNoData, whyScratch } from "@/lib/cluster/local-data";
import type { Pod } from "@/lib/cluster/objects";
import { operatedBy, operatorOf, whySpared } from "@/lib/cluster/operators/list";
import { ownerOf } from "@/lib/cluster/owners/list";
import type { ClusterState } from "@/lib/cluster/state";
import type { ServiceOutage } from "../outcomes/service-outages";
import type { Simulation } from "../simulate/simulation";
import type { Breach } from "./breach";

export interface Excused {
  breach: Breach;
  reason: string;
}

export function excuseFor(breach: Breach, simulation: Simulation): string | undefined {
  const { state, options } = simulation;
  switch (breach.kind) {
    case "volume-deleted":
      return whyScratch(state, breach.pod, breach.volume);
    case "left-behind":
      return whyNoData(state, breach.pod, breach.directory);
    case "unreplaced":
      return servesOwnNode(state, breach.pod);
    case "preempted":
      return holdsRoom(breach.pod);
    case "short": {
      const [{ pod }] = breach.about;
      // An operator's word holds only where its budgets are respected.
      return (
        holdsRoom(pod) ??
        (breach.after < breach.now ? undefined : isSluice(simulation, pod)) ??
        servesOwnNode(state, pod) ??
        (options.disableEviction
          ? undefined
          : whySpared(state, pod, { forGood: breach.after < breach.now, after: simulation.after }))
      );
    }
    case "no-endpoint":
      if (breach.backends.every(({ pod }) => isSluice(simulation, pod))) return SLUICE_ITSELF;
      return namesOneMember(breach) ? "It is one member's own address, and the other members keep serving." : undefined;
    default:
      return undefined;
  }
}

const SLUICE_ITSELF = "It is Sluice itself, which goes on with the roll once it is back.";

/** Else a standing policy would have to accept every outage. That its pod finds no node is a breach of its own. */
function isSluice({ state, options, config }: Simulation, pod: Pod): string | undefined {
  const own = options.jobFrom && config.ownPod ? state.get("Pod", config.ownPod) : undefined;
  return own?.owner && own.owner.uid === pod.owner?.uid ? SLUICE_ITSELF : undefined;
}

const holdsRoom = (pod: Pod): string | undefined =>
  isPlaceholder(pod) ? "Its pods only hold room for others, and are meant to give way." : undefined;

function servesOwnNode(state: ClusterState, pod: Pod): string | undefined {
  const ending = operatorOf(pod)?.ending?.(operatedBy(state, pod));
  return ending && !ending.loss ? "It serves only its own node." : undefined;
}

const namesOneMember = ({ service, backends }: ServiceOutage): boolean =>
  backends.every(({ workload }) => ownerOf(workload).keepsNames) &&
  backends.length === 1 &&
  !!service.selector?.some(
    ({ key, values }) => key.endsWith("/pod-index") || values.includes(backends[0]?.pod.name ?? ""),
  );
