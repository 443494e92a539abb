import { budgetStatus, judgeEviction } from "@/lib/cluster/budgets";
import type { Pod } from "@/lib/cluster/objects";
import { isActive, livePod } from "@/lib/cluster/pods";
import { workloadOf } from "@/lib/cluster/workloads";
import { refusalOf } from "@/lib/drain/moment";
import { attemptAt } from "@/lib/drain/run";
import { selectPods, type Selection } from "@/lib/drain/selection";
import { explain, type Explanation } from "@/lib/scheduler/explain";
import type { Timing } from "@/lib/simulation/timing";
import { doubtsAbout, gapsThatMatter } from "./doubts";
import { Lives } from "./lives";
import type { Block, Fate, Move } from "./moves";
import { cordonRefusal, standingRefusal, type Question } from "./setting";
import type { Simulation } from "./simulate";

/** Reads what has become of the pods on the nodes from a simulation that has come to rest. */
export class Fates {
  private readonly lives: Lives;
  private readonly explanations = new Map<string, Explanation>();

  constructor(
    private readonly question: Question,
    private readonly simulation: Simulation,
    private readonly timing: Timing,
  ) {
    this.lives = new Lives(simulation.cluster.trace);
  }

  *read(): Generator<void, Move[]> {
    const { state, nodes, options, setting } = this.question;
    const moves: Move[] = [];
    for (const node of nodes) {
      for (const selection of selectPods(state, node, options, setting.now)) {
        moves.push(this.moveOf(selection, node));
        yield;
      }
    }
    return moves;
  }

  private moveOf(selection: Selection, node: string): Move {
    const { question, lives } = this;
    const { pod } = selection;
    const life = lives.of(pod);
    const surge = this.simulation.run.pods.get(pod.uid)?.surge;
    const fate: Fate = selection.stays ? { outcome: "stays", why: selection.stays } : this.fateOf(pod, node);
    return {
      pod,
      node,
      workload: workloadOf(question.state, pod),
      fate,
      lacks: selection.stays ? [] : selection.needs.filter((need) => !question.options[need]),
      doubts: selection.stays ? [] : doubtsAbout(question, pod),
      gaps: selection.stays ? [] : gapsThatMatter(question, pod),
      startMs: selection.stays ? 0 : this.timing.startMs(pod),
      taken: !selection.stays && life.deleted !== undefined,
      surged: surge !== undefined && !surge.abandoned,
      successor: life.successor && lives.lastOf(pod).uid,
      untilNodeReturns: false,
    };
  }

  private fateOf(pod: Pod, node: string): Fate {
    const refusal = cordonRefusal(this.question.setting, node);
    if (refusal) return { outcome: "blocked", why: { reason: "cordon", refusal } };
    const live = livePod(this.simulation.cluster.state, pod);
    if (live) return { outcome: "blocked", why: this.lives.of(pod)["never-terminates"]?.why ?? this.blockOf(live) };
    return isActive(pod) ? this.replacementFate(this.lives.lastOf(pod)) : { outcome: "gone" };
  }

  private replacementFate(last: Pod): Fate {
    const { cluster, run } = this.simulation;
    const landsOn = (node: string): Fate => ({ outcome: run.nodes.has(node) ? "returns" : "moves", node });
    const life = this.lives.of(last);
    const live = life.deleted ? undefined : livePod(cluster.state, last);
    const [ending, obstacle] = [life["not-replaced"], life["replacement-withheld"]];
    if (live && !obstacle) {
      if (live.node) return landsOn(live.node);
      return { outcome: "pending", why: { reason: "no-node", explanation: this.explain(live) } };
    }
    if (!obstacle || (ending && ending.at >= obstacle.at))
      return { outcome: "gone", why: ending?.why ?? { reason: "not-wanted" } };
    const { why } = obstacle;
    return why.reason === "kubelet" && run.nodes.has(why.node) ? landsOn(why.node) : { outcome: "pending", why };
  }

  /** Replicas without volumes of their own meet the same obstacles. */
  private explain(pod: Pod): Explanation {
    const alike = [pod.owner?.uid, ...pod.spec.claims].join();
    const explanation = this.explanations.get(alike) ?? explain(this.simulation.cluster.state, pod);
    this.explanations.set(alike, explanation);
    return explanation;
  }

  /** The server's reasons come before the pace's, since no other pace would lift them. */
  private blockOf(pod: Pod): Block {
    const { cluster, run } = this.simulation;
    const standing = standingRefusal(this.question, pod.uid);
    const verdict = run.plan.options.disableEviction ? undefined : judgeEviction(cluster.state, pod);
    const [budget, ...others] = verdict?.allowed === false ? verdict.budgets : [];
    if (budget && others.length > 0 && (standing?.cause ?? "budgets-overlap") === "budgets-overlap") {
      return { reason: "budgets-overlap", budgets: [budget, ...others] };
    }
    const last = refusalOf(attemptAt(run, "evict", pod.uid));
    const refusal = standing ?? (last?.cause === "budget" ? undefined : last);
    if (refusal) return { reason: "refused", refusal };
    if (budget) return { reason: "budget", budget, status: budgetStatus(cluster.state, budget) };
    return { reason: "pace", message: run.pods.get(pod.uid)?.wait?.message ?? "Its turn never comes." };
  }
}
