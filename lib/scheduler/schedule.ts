import type { Pod } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { draw, inChanceOrder } from "./draw";
import { Fit } from "./filters";
import type { Site } from "./plugin";
import { awaitsVictims, isCurable, preempt, type Preemption } from "./preemption";
import { isLasting, type Rejection } from "./rejection";
import { bestNodes } from "./scores";
import { surveyOf } from "./survey";
import { Tally } from "./tally";

export type Decision =
  | { outcome: "placed"; node: string; feasible: number; tied: boolean }
  /** `hopeless`: no node would take it, wherever other pods went. */
  | { outcome: "unschedulable"; tally: Tally; hopeless: boolean; preemption?: Preemption };

/** Beyond this many nodes the real scheduler scores a sample from a start that nobody can know, so a small one will do. */
const FULLY_SEARCHED = 100;
const SAMPLE = 10;

/** What the scheduler would do with the pod now. The seed settles what the real one leaves to chance. */
export function schedule(state: ClusterState, pod: Pod, seed = 0, among?: readonly string[]): Decision {
  const survey = surveyOf(state);
  const fit = new Fit(state, pod);
  const nominated = pod.nominatedNode === undefined ? undefined : survey.site(pod.nominatedNode);
  if (nominated && !fit.firstRejection(nominated))
    return { outcome: "placed", node: nominated.node.name, feasible: 1, tied: false };

  const all = among ?? survey.layout().names;
  const sampled = all.length > FULLY_SEARCHED;
  const first = sampled ? draw(seed, pod.key) % all.length : 0;
  const wanted = among ? undefined : survey.layout().wantedBy(pod);
  const names = wanted?.names ?? all;
  const start = wanted?.positionOf(all[first] ?? "") ?? first;
  const feasible: Site[] = [];
  const rejected: { site: Site; rejection: Rejection }[] = [];
  for (let step = 0; step < names.length && !(sampled && feasible.length === SAMPLE); step++) {
    const site = survey.site(names[(start + step) % names.length] ?? "");
    if (!site) continue;
    const rejection = fit.firstRejection(site);
    if (rejection) rejected.push({ site, rejection });
    else feasible.push(site);
  }

  const [best, equal] = inChanceOrder(bestNodes(state, pod, feasible), seed, pod.key);
  if (best) return { outcome: "placed", node: best.name, feasible: feasible.length, tied: equal !== undefined };

  const tally = new Tally();
  for (const { rejection } of rejected) tally.add(rejection);
  if (wanted)
    tally.addAllBut(
      rejected.map(({ site }) => site.node),
      state,
      pod,
    );
  const crowded = rejected.filter(({ rejection }) => isCurable(rejection)).map(({ site }) => site);
  const preemption = awaitsVictims(state, pod) ? undefined : preempt(state, pod, fit, crowded, seed);
  const hopeless = rejected.every(
    ({ site, rejection }) => isLasting(rejection) || fit.allRejections(site).some(isLasting),
  );
  return { outcome: "unschedulable", tally, hopeless, preemption };
}

/** Whether some node outside `avoid` would take the pod as things stand, without preemption. */
export function fitsSomewhere(state: ClusterState, pod: Pod, avoid?: ReadonlySet<string>): boolean {
  if (pod.node !== undefined) return !avoid?.has(pod.node);
  const survey = surveyOf(state);
  const fit = new Fit(state, pod);
  return survey
    .layout()
    .wantedBy(pod)
    .names.some((name) => {
      const site = avoid?.has(name) ? undefined : survey.site(name);
      return site !== undefined && !fit.firstRejection(site);
    });
}
