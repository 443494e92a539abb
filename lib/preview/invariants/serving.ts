/** Every workload and Service that served keeps as many serving replicas as it needs, and ends with as many as it had. */
import { distinct, groups } from "@/lib/api/group";
import { budgetStatus, judgeEviction } from "@/lib/cluster/budgets";
import { isDaemon, isMirror, selecting } from "@/lib/cluster/pods";
import { breachesOf } from "@/lib/cluster/serving";
import type { Impact } from "../outcomes/impacts";
import { interrupted } from "../outcomes/moves";
import { goesDown } from "../outcomes/readiness";
import type { ServiceOutage } from "../outcomes/service-outages";
import type { Simulation } from "../simulate/simulation";
import { breaches, type Breach, type BreachFacts } from "./breach";

export const losesMajority = ({ now, lowest, needed }: Impact): boolean =>
  needed > 1 && now >= needed && lowest < needed;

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
