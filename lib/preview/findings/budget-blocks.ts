import { count, listed } from "@/lib/api/common";
import { say, type Message } from "@/lib/api/message";
import { guardsMajority } from "@/lib/cluster/application";
import { budgetStatus } from "@/lib/cluster/budgets";
import type { Budget, BudgetStatus, Pod } from "@/lib/cluster/objects";
import { operatorOf } from "@/lib/cluster/operators/list";
import { originOf } from "@/lib/cluster/replacement";
import { matches } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";
import { builtInKind, podsOfWorkload, workloadOf } from "@/lib/cluster/workloads";
import { byWorkload, type Move } from "../outcomes/moves";
import { kubectl, patching, podsNamed, ruleOf, sentence, withOption } from "./phrases";
import type { Rule, Wording } from "./rule";

/** A budget that still refuses once nothing more can happen. */
export const budgetBlocks: Rule = (breaches, { state, config, impacts }) =>
  byWorkload(breaches.blockedBy("budget")).map((explains) => {
    const [{ pod, why, workload }] = explains;
    const { budget } = why;
    const general = diagnose(budget, budgetStatus(state, budget), why.status, explains);
    const { detail, remedy, ...diagnosis } =
      byRole(state, budget, pod, general) ?? byMajority(state, budget, pod, general) ?? byOwner(budget, pod, general);
    const said = explains.map(({ pod }) => config.refusals?.pods.get(pod.uid)).find((one) => one?.cause === "budget");
    const maySurge = impacts.get(workload.uid)?.surge === "possible";
    return {
      ...diagnosis,
      code: "budget-blocks",
      subject: budget.name,
      title: say`Budget ${budget.name} keeps ${podsNamed(explains)} from leaving.`,
      detail: say`${detail}${said && ` The API server says: ${sentence(said.message)}`}`,
      remedy: maySurge ? say`${remedy} Or ${withOption("surge")} to start its replacement first.` : remedy,
      option: maySurge ? "surge" : undefined,
      explains,
    };
  });

/** The API server evicts no pod that several budgets select, whatever they allow. */
export const budgetsOverlap: Rule = (breaches) =>
  byWorkload(breaches.blockedBy("budgets-overlap")).map((explains) => {
    const [{ pod, why }] = explains;
    const names = why.budgets.map(({ name }) => name);
    return {
      code: "budgets-overlap",
      title: say`${podsNamed(explains)} cannot be evicted.`,
      detail: say`Budgets ${listed(names)} overlap, and the API server refuses to evict a pod that has more than one PodDisruptionBudget.`,
      remedy: "Delete all but one of them, or narrow their selectors.",
      command: kubectl(pod, "get", "pdb", ...names, "-o", "yaml"),
      explains,
    };
  });

type Diagnosis = Pick<Wording, "cause" | "command" | "isUntried"> & { detail: string; remedy: Message };

const byMajority = (state: ClusterState, budget: Budget, pod: Pod, general: Diagnosis): Diagnosis | undefined =>
  pod.ready && guardsMajority(state, budget, pod)
    ? {
        cause: general.cause,
        detail: `${general.detail} Without this pod the application would have too few members to work.`,
        remedy: say`Get one more member Ready first. A looser budget would allow an outage.`,
      }
    : undefined;

/** Whatever made the budget would undo a change to it. */
function byOwner({ owner }: Budget, pod: Pod, general: Diagnosis): Diagnosis {
  const maker = owner ? `${owner.kind} ${owner.name}` : pod.owner && !builtInKind(pod.owner) && operatorOf(pod)?.name;
  if (!maker || !general.command) return general;
  return {
    ...general,
    remedy: say`${maker} makes this budget and would undo a patch, so change it there.`,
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
    remedy: say`Move the role first: switch over to a replica on another node, so that ${pod.name} loses ${label}.`,
  };
}

function diagnose(budget: Budget, before: BudgetStatus, after: BudgetStatus, moves: readonly Move[]): Diagnosis {
  const { expectedPods, desiredHealthy, currentHealthy, syncFailure } = after;
  const rule = ruleOf(budget);
  if (syncFailure || before.expectedPods === 0) {
    return {
      cause: "uncountable",
      detail: `With ${rule} it cannot count the pods that it should expect, so it allows no eviction${syncFailure ? `: ${sentence(syncFailure)}` : "."}`,
      remedy: say`Give it a whole number as minAvailable, or a selector that leaves these pods out.`,
      command: kubectl(budget, "edit", "pdb", budget.name),
    };
  }
  const needs = `With ${rule} it needs ${count(desiredHealthy, "healthy pod")}`;
  if (moves.every(({ pod }) => !pod.ready)) {
    return {
      cause: "unready",
      detail: `${needs} and has ${currentHealthy}, and a budget that is not met protects even pods that are not Ready.`,
      remedy: say`Let the budget release pods that are not Ready.`,
      command: patching(budget, "pdb", { unhealthyPodEvictionPolicy: "AlwaysAllow" }),
      isUntried: true,
    };
  }
  if (desiredHealthy >= before.expectedPods) {
    return {
      cause: "allows-none",
      detail: `${needs} out of ${before.expectedPods}, so it never allows an eviction.`,
      remedy:
        budget.maxUnavailable === undefined
          ? say`Add a replica, or let the budget spare one pod.`
          : say`Let the budget spare one pod.`,
      command: patching(budget, "pdb", { minAvailable: null, maxUnavailable: 1 }),
      isUntried: true,
    };
  }
  if (before.allowed === 0) {
    return {
      cause: "unhealthy",
      detail: `${needs} and has only ${before.currentHealthy} of ${expectedPods}, so it has none to spare.`,
      remedy: say`Bring its other pods back to Ready, or relax the budget.`,
    };
  }
  return {
    cause: "used-up",
    detail: `${needs}. It allows ${count(before.allowed, "eviction")} now, but not every replacement becomes Ready, which leaves ${currentHealthy} and none to spare.`,
    remedy: say`Give the replacements a place to run, and the budget frees up by itself.`,
  };
}
