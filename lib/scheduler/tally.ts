import type { Node, Pod } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { BARRIER_FILTERS, Fit } from "./filters";
import { phrases, type Rejection } from "./rejection";
import { surveyOf } from "./survey";

export interface Reason {
  phrase: string;
  nodes: number;
  /** That of one such node. */
  rejection: Rejection;
}

/** Why the nodes turn a pod away. Each counts under the first filter that rejects it, as in the scheduler's message. */
export class Tally {
  private readonly byPhrase = new Map<string, Reason>();
  private total = 0;

  get nodes(): number {
    return this.total;
  }

  add(rejection: Rejection, nodes = 1): void {
    this.total += nodes;
    for (const phrase of phrases(rejection)) {
      const reason = this.byPhrase.get(phrase);
      if (reason) reason.nodes += nodes;
      else this.byPhrase.set(phrase, { phrase, nodes, rejection });
    }
  }

  /** Adds all nodes but these, which are those that the pod's node selector and affinity admit, without visiting any. */
  addAllBut(wanted: readonly Node[], state: ClusterState, pod: Pod): void {
    const survey = surveyOf(state);
    if (wanted.length === survey.layout().names.length) return;
    const fit = new Fit(state, pod, BARRIER_FILTERS);
    const others = survey.barriers().after(wanted.map((before) => ({ before })));
    for (const { like, nodes } of others.all())
      this.add(
        fit.firstRejection({ node: like, residents: [], supposed: false }) ?? { reason: "node-affinity" },
        nodes,
      );
  }

  /** Commonest first. */
  reasons(): Reason[] {
    return [...this.byPhrase.values()].sort((a, b) => b.nodes - a.nodes || (a.phrase < b.phrase ? -1 : 1));
  }

  /** In the form of the scheduler's own. */
  message(): string {
    const reasons = this.reasons().map(({ phrase, nodes }) => `${phrase} (${nodes})`);
    return `0/${this.total} nodes are available: ${reasons.join(", ")}.`;
  }
}
