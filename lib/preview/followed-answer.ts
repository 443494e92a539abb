import { withSize } from "@/lib/api/acceptance";
import { byKey } from "@/lib/cluster/objects";
import { isDaemon, isServing, podsOn, selecting } from "@/lib/cluster/pods";
import { Reads, Writes, type Sources } from "@/lib/cluster/reads";
import type { Change, ClusterState } from "@/lib/cluster/state";
import { allWebhooks } from "@/lib/cluster/webhooks";
import { podsOfWorkload, workloadOf } from "@/lib/cluster/workloads";
import { assess } from "./assess";
import { ruleOf } from "./findings/phrases";
import { alarms, idOf } from "./findings/rule-finding";
import { scenarioOf, type PreviewConfig, type Scenario } from "./scenario";

/** Follows the answer about some nodes through a changing cluster, so that a page knows when to preview again. */
export class FollowedAnswer {
  private writes = new Writes();
  private known?: { facts: string; sources: Sources; gaps: string };

  constructor(private readonly request: Pick<Scenario, "nodes" | "options">) {}

  notice(change: Change): void {
    this.writes.note(change);
  }

  /** A text that stays the same for as long as no new preview is called for. `state` is as the noticed changes left it. */
  *current(state: ClusterState, config: PreviewConfig): Generator<void, string> {
    const gaps = [...state.gaps].join();
    if (this.known) this.writes.review(this.known.sources, state);
    this.writes = new Writes();
    if (this.known?.gaps === gaps && !this.known.sources.outdated) return this.known.facts;

    const reads = new Reads(new Map());
    const view = reads.viewOf(state);
    const { options } = this.request;
    const nodes = this.request.nodes.filter((name) => view.get("Node", name));
    // The server's dry run depends on the webhooks. Planning a whole roll would cost as much as its preview.
    const facts: unknown[] = [gaps, allWebhooks(view), nodes.map((name) => shownOf(view, name))];
    for (const away of options.roll ? nodes.map((name) => [name]) : [nodes]) {
      const { findings } = yield* assess(view, scenarioOf({ nodes: away, options }, { ...config, verdictOnly: true }));
      facts.push(alarms(findings).map((finding) => withSize(idOf(finding), finding.size)));
    }
    this.known = { facts: JSON.stringify(facts), sources: reads.finish(), gaps };
    return this.known.facts;
  }
}

/** What a preview lists of a node whatever its verdict: its pods, with their replicas and budgets. */
const shownOf = (state: ClusterState, name: string): unknown[] => [
  state.get("Node", name)?.unschedulable,
  podsOn(state, name)
    .toSorted(byKey)
    .map((pod) => [
      pod.uid,
      isServing(pod),
      isDaemon(pod) || podsOfWorkload(state, workloadOf(state, pod)).filter(isServing).length,
      selecting(state, "PodDisruptionBudget", pod).map((budget) => [budget.name, ruleOf(budget)]),
    ]),
];
