import { budgetStatus, judgeEviction } from "@/lib/cluster/budgets";
import { runsToCompletion } from "@/lib/cluster/completion";
import type { Pod } from "@/lib/cluster/objects";
import { reactionTo } from "@/lib/cluster/operators/list";
import { movesIt } from "@/lib/cluster/operators/operator";
import { ownerOf } from "@/lib/cluster/owners/list";
import { isActive, livePod } from "@/lib/cluster/pods";
import { workloadOf } from "@/lib/cluster/workloads";
import { selectPods, type Selection } from "@/lib/drain/pods/selection";
import { refusalOf } from "@/lib/drain/policy-input";
import { attemptAt } from "@/lib/drain/run";
import { explain, type Explanation } from "@/lib/scheduler/explain";
import type { Timing } from "@/lib/simulation/timing";
import type { StuckTerminating } from "@/lib/simulation/trace";
import { cordonRefusal, standingRefusal, type Question } from "../scenario";
import type { SimulatedRun } from "../simulate/simulated-run";
import type { Fate, Lateness, Move, WhyBlocked } from "./moves";
import { PodHistories } from "./pod-histories";
import { gapsThatMatter, unknownsAbout } from "./unknowns";

/** Its containers are restarted when they exit, and its controller never retires it. */
const isKeptRunning = (pod: Pod): boolean => ownerOf(pod.owner).cachedAs !== undefined && !runsToCompletion(pod);

/** Reads what has become of the pods on the nodes from a simulation that has come to rest. */
export class Fates {
  private readonly histories: PodHistories;
  private readonly explanations = new Map<string, Explanation>();

  constructor(
    private readonly question: Question,
    private readonly simulatedRun: SimulatedRun,
    private readonly timing: Timing,
    /** By UID, the pods that were lost with their node at its deadline. */
    private readonly late: ReadonlyMap<string, Lateness>,
  ) {
    this.histories = new PodHistories(simulatedRun.cluster.trace);
  }

  *read(): Generator<void, Move[]> {
    const { state, nodes, options, config } = this.question;
    const moves: Move[] = [];
    for (const node of nodes) {
      for (const selection of selectPods(state, node, options, config.now)) {
        moves.push(this.moveOf(selection, node));
        yield;
      }
    }
    return moves;
  }

  private moveOf(selection: Selection, node: string): Move {
    const { question, histories } = this;
    const { pod } = selection;
    const history = histories.of(pod);
    const surge = this.simulatedRun.run.pods.get(pod.uid)?.surge;
    const late = this.late.get(pod.uid) ?? this.late.get(history.successor?.uid ?? "");
    const waitedFor = !selection.stays && selection.waitedFor === true && !late;
    const isLeft = selection.stays || waitedFor;
    const fate: Fate = selection.stays ? { outcome: "stays", why: selection.stays } : this.fateOf(pod, node, waitedFor);
    const { state } = this.simulatedRun.cluster;
    const goesAway = question.how !== "drained" || Boolean(question.options.deadlineSeconds);
    const answer = history["operator-answers"]?.reaction;
    const held = fate.outcome === "blocked" ? livePod(state, pod) : undefined;
    return {
      pod,
      node,
      workload: workloadOf(question.state, pod),
      fate,
      needs: selection.stays ? [] : selection.needs,
      lacks: selection.stays ? [] : selection.needs.filter((need) => !question.options[need]),
      unknowns: isLeft ? [] : unknownsAbout(question, pod),
      gaps: isLeft ? [] : gapsThatMatter(question, pod),
      startMs: selection.stays ? 0 : this.timing.startMs(pod),
      taken: !selection.stays && history.deleted !== undefined,
      stopped: goesAway && isActive(pod) && fate.outcome === "stays" && fate.why !== "serves-roll",
      late,
      lingers: this.lingering(pod),
      surged: surge !== undefined && !surge.abandoned,
      waitedFor,
      operatorSays: answer && movesIt(answer) ? answer.says : undefined,
      reaction: held && (answer ?? reactionTo(state, held)),
      successor: history.successor && histories.lastOf(pod).uid,
      untilNodeReturns: false,
    };
  }

  private fateOf(pod: Pod, node: string, waitedFor: boolean): Fate {
    const refusal = cordonRefusal(this.question.config, node);
    if (refusal) return { outcome: "blocked", why: { reason: "cordon", refusal } };
    if (waitedFor)
      return isKeptRunning(pod) ? { outcome: "blocked", why: { reason: "never-finishes" } } : { outcome: "gone" };
    const live = livePod(this.simulatedRun.cluster.state, pod);
    const history = this.histories.of(pod);
    if (live && !this.lingering(pod))
      return { outcome: "blocked", why: history["never-terminates"]?.why ?? this.blockOf(live) };
    if (!isActive(pod)) return { outcome: "gone" };
    if (live && !history.successor && !history["not-replaced"] && !history["replacement-withheld"])
      return { outcome: "pending", why: { reason: "name-taken" } };
    return this.replacementFate(this.histories.lastOf(pod));
  }

  /** Why a pod that the run has stopped waiting for is still there. */
  private lingering(pod: Pod): StuckTerminating | undefined {
    const { run, cluster } = this.simulatedRun;
    const isLeft = run.pods.get(pod.uid)?.notAwaited && livePod(cluster.state, pod);
    return isLeft ? this.histories.of(pod)["never-terminates"]?.why : undefined;
  }

  private replacementFate(last: Pod): Fate {
    const { cluster, run } = this.simulatedRun;
    const cordoned = run.nodes;
    const landsOn = (node: string): Fate => ({ outcome: cordoned.has(node) ? "returns" : "moves", node });
    const history = this.histories.of(last);
    const live = history.deleted ? undefined : livePod(cluster.state, last);
    const [ending, obstacle] = [history["not-replaced"], history["replacement-withheld"]];
    if (live && !obstacle) {
      if (live.node) return landsOn(live.node);
      return { outcome: "pending", why: { reason: "no-node", explanation: this.explain(live) } };
    }
    if (!obstacle || (ending && ending.at >= obstacle.at))
      return { outcome: "gone", why: ending?.why ?? { reason: "not-wanted" } };
    const { why } = obstacle;
    const triesAgain = why.reason === "kubelet" && cordoned.has(why.node) && this.question.how !== "lost";
    return triesAgain ? landsOn(why.node) : { outcome: "pending", why };
  }

  /** Replicas without volumes of their own meet the same obstacles. */
  private explain(pod: Pod): Explanation {
    const alike = [pod.owner?.uid, ...pod.spec.claims].join();
    const explanation = this.explanations.get(alike) ?? explain(this.simulatedRun.cluster.state, pod);
    this.explanations.set(alike, explanation);
    return explanation;
  }

  /** The server's reasons come before the pace's, since no other pace would lift them. */
  private blockOf(pod: Pod): WhyBlocked {
    const { cluster, run } = this.simulatedRun;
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
