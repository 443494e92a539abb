/** Every workload and Service that served keeps as many serving replicas as it needs, and ends with as many as it had. */
import { distinct, groups } from "@/lib/api/group";
import { LOAD_BALANCER_LABEL } from "@/lib/api/marks";
import { budgetStatus, judgeEviction } from "@/lib/cluster/budgets";
import type { Pod } from "@/lib/cluster/objects";
import { isDaemon, isMirror, isServing, podsMatching, podsOn, selecting } from "@/lib/cluster/pods";
import { breachesOf } from "@/lib/cluster/serving";
import type { Impact } from "../outcomes/impacts";
import { interrupted, subjectOf } from "../outcomes/moves";
import { goesDown } from "../outcomes/readiness";
import type { ServiceOutage } from "../outcomes/service-outages";
import { startFailuresOf } from "../outcomes/start-failures";
import type { Simulation } from "../simulate/simulation";
import { breaches, type Breach, type BreachFacts } from "./breach";

export const losesMajority = ({ now, lowest, minimum }: Impact): boolean =>
  minimum !== undefined && now >= minimum.ready && lowest < minimum.ready;

const fallsShort = (impact: Impact): boolean =>
  breachesOf({ had: impact.now, lowest: impact.lowest, endsWith: impact.after }).length > 0 || losesMajority(impact);

/** A Service that only goes down with a workload adds nothing to that workload's breach. */
export const followsWorkload = ({ backends }: ServiceOutage, impacts: Iterable<Impact>): boolean =>
  [...impacts].some(
    (impact) => goesDown(impact) && backends.some(({ workload }) => workload.uid === impact.workload.uid),
  );

export const isServedByDaemons = ({ backends }: ServiceOutage): boolean =>
  backends.every(({ pod }) => isDaemon(pod) || isMirror(pod));

export function everythingKeepsServing(simulation: Simulation): Breach[] {
  const { impacts, serviceOutages, moves, histories } = simulation;
  const short = [...impacts.values()].filter(fallsShort);
  return [
    ...breaches("short", short),
    ...breaches(
      "no-endpoint",
      serviceOutages.flatMap((outage) => (followsWorkload(outage, short) ? [] : { ...outage, about: outage.backends })),
    ),
    ...breaches(
      "fails-over",
      moves.filter(({ pod }) => histories.of(pod)["fails-over"]),
    ),
    ...breaches(
      "cannot-start",
      startFailuresOf(simulation).filter(({ pod }) => pod.ready),
    ),
    ...breaches("unbalanced", leftByLoadBalancers(simulation)),
    ...breaches("over-budget", budgetsPassed(simulation)),
  ];
}

/** A budget would have held where it refuses now, or where the drain takes more at once than it spares. */
function budgetsPassed({ state, how, options, moves, impacts }: Simulation): BreachFacts["over-budget"][] {
  if (!options.disableEviction || how === "lost") return [];
  const covered = interrupted(moves).flatMap((move) =>
    selecting(state, "PodDisruptionBudget", move.pod).map((budget) => ({ ...move, budget })),
  );
  return groups(covered, ({ budget }) => budget.key).flatMap((about) => {
    const [{ budget }] = about;
    const { allowed } = budgetStatus(state, budget);
    const affected = distinct(about.flatMap(({ workload }) => impacts.get(workload.uid) ?? []));
    const away = affected.reduce((sum, { now, lowest }) => sum + now - lowest, 0);
    return away <= allowed && about.every(({ pod }) => judgeEviction(state, pod).allowed)
      ? []
      : { budget, allowed, about };
  });
}

/** The nodes leave their load balancers at the cordon, long before a replacement serves. */
function leftByLoadBalancers({ state, nodes, options }: Simulation): BreachFacts["unbalanced"][] {
  if (options.leaveLoadBalancersSeconds === undefined) return [];
  const isBalanced = ({ node = "" }: Pod): boolean => !(LOAD_BALANCER_LABEL in (state.get("Node", node)?.labels ?? {}));
  const pods = nodes.flatMap((node) => podsOn(state, node));
  return distinct(pods.flatMap((pod) => selecting(state, "Service", pod))).flatMap((service) => {
    const backends = service.balancesLocally
      ? podsMatching(state, service.namespace, service.selector).filter((pod) => isServing(pod) && isBalanced(pod))
      : [];
    const isCutOff = backends.length > 0 && backends.every(({ node = "" }) => nodes.includes(node));
    return isCutOff ? { service, about: backends.map((pod) => subjectOf(state, pod)) } : [];
  });
}
