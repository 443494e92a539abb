import { count } from "@/lib/api/common";
import { budgetStatus } from "@/lib/cluster/budgets";
import type { Budget, BudgetStatus, Pod } from "@/lib/cluster/objects";
import { blockedBy, type Move } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";
import { kubectl, podsNamed, sentence } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";
import type { ClusterState } from "@/lib/cluster/state";
import { originOf } from "@/lib/cluster/replacement";
import { matches } from "@/lib/cluster/selector";
import { builtInKind, podsOfWorkload, workloadOf } from "@/lib/cluster/workloads";
import { operatorOf } from "@/lib/cluster/operators/list";

export function ruleOf({ minAvailable, maxUnavailable }: Budget): string {
  if (maxUnavailable !== undefined) return `maxUnavailable ${maxUnavailable}`;
  return minAvailable === undefined ? "neither minAvailable nor maxUnavailable" : `minAvailable ${minAvailable}`;
}

const patch = (budget: Budget, spec: object): string =>
  kubectl(budget, "patch", "pdb", budget.name, "--type", "merge", "-p", JSON.stringify({ spec }));

/** A budget that still refuses once nothing more can happen. */
export const budgetBlocks = (simulation: Simulation): RuleFinding[] =>
  byWorkload(blockedBy(simulation.moves, "budget")).map((moves) => {
    const [{ block, workload }] = moves;
    const { budget } = block;
    const { state } = simulation;
    const general = diagnose(budget, budgetStatus(state, budget), block.status, moves);
    const { detail, ...diagnosis } =
      byRole(state, budget, moves[0].pod, general) ?? byOwner(budget, moves[0].pod, general);
    const said = moves
      .map(({ pod }) => simulation.config.refusals?.pods.get(pod.uid))
      .find((one) => one?.cause === "budget");
    return {
      code: "budget-blocks",
      severity: "blocker",
      subject: budget.name,
      title: `Budget ${budget.name} keeps ${podsNamed(moves)} from leaving.`,
      detail: said ? `${detail} The API server says: ${sentence(said.message)}` : detail,
      ...diagnosis,
      ...(simulation.impacts.get(workload.uid)?.surge === "possible" && {
        option: "surge",
        remedy: `Add --surge to start its replacement first. ${diagnosis.remedy.replace(/^./, (first) => `Or ${first.toLowerCase()}`)}`,
      }),
      about: moves,
    };
  });

type Diagnosis = Pick<RuleFinding, "cause" | "detail" | "remedy" | "command">;

/** Whatever made the budget would undo a change to it. */
function byOwner({ owner }: Budget, pod: Pod, general: Diagnosis): Diagnosis {
  const maker = owner ? `${owner.kind} ${owner.name}` : pod.owner && !builtInKind(pod.owner) && operatorOf(pod)?.name;
  if (!maker || !general.command) return general;
  return {
    ...general,
    remedy: `${maker} makes this budget and would undo a patch, so change it there.`,
    command: undefined,
  };
}

/** Labels that a controller gives each pod for good. */
const IDENTITY = /^(statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index|controller-revision-hash)$/;

/** It selects by a label that the template lacks and another replica does not match, so one that is given at run time. */
function byRole(state: ClusterState, budget: Budget, pod: Pod, general: Diagnosis): Diagnosis | undefined {
  const [template, siblings] = [originOf(state, pod), podsOfWorkload(state, workloadOf(state, pod))];
  const role = budget.selector?.find(
    (one) =>
      !IDENTITY.test(one.key) &&
      !(template && matches([one], template.labels)) &&
      siblings.some(({ labels }) => !matches([one], labels)),
  );
  if (!role || general.cause !== "allows-none") return undefined;
  const label = `${role.key}=${pod.labels[role.key] ?? ""}`;
  return {
    cause: "role",
    detail: `${general.detail} It selects by ${label}, which a pod is given at run time, so another replica would not count.`,
    remedy: `Move the role first: switch over to a replica on another node, so that ${pod.name} loses ${label}.`,
  };
}

function diagnose(budget: Budget, before: BudgetStatus, after: BudgetStatus, moves: readonly Move[]): Diagnosis {
  const { expectedPods, desiredHealthy, currentHealthy, syncFailure } = after;
  const rule = ruleOf(budget);
  const relax = patch(budget, { minAvailable: null, maxUnavailable: 1 });
  if (syncFailure || before.expectedPods === 0) {
    return {
      cause: "uncountable",
      detail: `With ${rule} it cannot count the pods that it should expect, so it allows no eviction${syncFailure ? `: ${sentence(syncFailure)}` : "."}`,
      remedy: "Give it a whole number as minAvailable, or a selector that leaves these pods out.",
      command: kubectl(budget, "edit", "pdb", budget.name),
    };
  }
  const needs = `With ${rule} it needs ${count(desiredHealthy, "healthy pod")}`;
  if (moves.every(({ pod }) => !pod.ready)) {
    return {
      cause: "unready",
      detail: `${needs} and has ${currentHealthy}, and a budget that is not met protects even pods that are not Ready.`,
      remedy: "Let the budget release pods that are not Ready.",
      command: patch(budget, { unhealthyPodEvictionPolicy: "AlwaysAllow" }),
    };
  }
  if (desiredHealthy >= before.expectedPods) {
    return {
      cause: "allows-none",
      detail: `${needs} out of ${before.expectedPods}, so it never allows an eviction.`,
      remedy:
        budget.maxUnavailable === undefined
          ? "Add a replica, or let the budget spare one pod."
          : "Let the budget spare one pod.",
      command: relax,
    };
  }
  if (before.allowed === 0) {
    return {
      cause: "unhealthy",
      detail: `${needs} and has only ${before.currentHealthy} of ${expectedPods}, so it has none to spare.`,
      remedy: "Bring its other pods back to Ready, or relax the budget.",
    };
  }
  return {
    cause: "used-up",
    detail: `${needs}. It allows ${count(before.allowed, "eviction")} now, but not every replacement becomes Ready, which leaves ${currentHealthy} and none to spare.`,
    remedy: "Give the replacements a place to run, and the budget frees up by itself.",
  };
}
