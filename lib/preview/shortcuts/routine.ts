import { groups } from "@/lib/api/group";
import { optionsSchema, type Options } from "@/lib/api/options";
import { lacksPriorityClass } from "@/lib/cluster/admitted";
import { minimumOf } from "@/lib/cluster/application";
import { budgetStatus, judgeEviction } from "@/lib/cluster/budgets";
import { runsToCompletion } from "@/lib/cluster/completion";
import { creationRefusal } from "@/lib/cluster/creation";
import { directoriesOnNode, volumesDeletedWith, whyNoData, whyScratch } from "@/lib/cluster/local-data";
import { memo } from "@/lib/cluster/memo";
import type { Node, Pod } from "@/lib/cluster/objects";
import { operatorOf } from "@/lib/cluster/operators/list";
import { isServing, podsMatching, podWith, selecting } from "@/lib/cluster/pods";
import { quotaRefusal } from "@/lib/cluster/quotas";
import { replacementFor } from "@/lib/cluster/replacement";
import { matches } from "@/lib/cluster/selector";
import type { ClusterState, Need } from "@/lib/cluster/state";
import { CORDON_TAINT, tolerates } from "@/lib/cluster/taints";
import { webhooksServedBy } from "@/lib/cluster/webhooks";
import { controllerOf, podsOfWorkload, workloadOf } from "@/lib/cluster/workloads";
import { selectPods } from "@/lib/drain/pods/selection";
import { Fit, SITE_FILTERS } from "@/lib/scheduler/filters";
import { surveyOf } from "@/lib/scheduler/survey";
import { protectionOf } from "../invariants/keeping";
import { ignoredTemplate } from "../outcomes/ignored-templates";
import { nodeThatCannotStart } from "../outcomes/start-failures";
import { unknownsAbout } from "../outcomes/unknowns";
import type { Question } from "../scenario";
import { simulateBatch } from "../simulate/batch";
import { play, type Course } from "../simulate/course";
import { simulate } from "../simulate/simulation";
import { placementMayVary } from "../simulate/variants";

/** A search for room that has not found enough among this many nodes leaves the question to the simulation. */
const MOST_SEARCHED = 300;

/** Replicas are alike, so what holds for one is kept for the others until the cluster changes. */
function newAnswers(state: ClusterState): Map<string, boolean> {
  const answers = new Map<string, boolean>();
  state.subscribe(() => answers.clear());
  return answers;
}

function remembered(state: ClusterState, key: string, compute: (state: ClusterState) => boolean): boolean {
  if (state.reads) return state.reads.share(key, state, compute);
  const answers = state.companion(newAnswers);
  const answer = answers.get(key) ?? compute(state);
  answers.set(key, answer);
  return answer;
}

/** The options that cannot make a routine pod's move harmful. With any other, nothing is skipped. */
const HARMLESS: readonly string[] = [
  "force",
  "deleteEmptyDirData",
  "pace",
  "parallel",
  "surge",
] satisfies (keyof Options)[];
const DEFAULTS: Readonly<Record<string, unknown>> = optionsSchema.parse({});

/**
 * Most pods of a large cluster need no simulating. The drain of one node without them, where the rest do not compete
 * with them for room.
 */
export function* withoutRoutinePods(question: Question): Generator<void, Course | undefined> {
  const { state, nodes, how, options, config } = question;
  const node = nodes.length === 1 && how === "drained" ? state.get("Node", nodes.join()) : undefined;
  const isPlain = Object.entries(options).every(([name, value]) => value === DEFAULTS[name] || HARMLESS.includes(name));
  if (!isPlain || node?.ready !== "True" || protectionOf(node) || config.refusals || state.answers) return undefined;
  const leaving = selectPods(state, node.name, options, config.now).flatMap(({ pod, stays }) => (stays ? [] : [pod]));
  if (leaving.some((pod) => webhooksServedBy(state, pod).length > 0)) return undefined;
  const routine = routinePods(question, node, leaving);
  if (routine.length === leaving.length) return { batches: [], after: state, touched: new Set() };
  if (routine.length === 0) return undefined;
  const rest = { ...question, state: without(state, routine) };
  const first = yield* simulate(rest);
  return placementMayVary(first, routine.length) ? undefined : yield* play(rest, () => simulateBatch(rest, first));
}

/**
 * Of the pods that leave one node, those whose move can do no harm in any order: each is the only one there of a healthy
 * Deployment, may be evicted, and has more nodes to go to than there are pods to compete with.
 */
export function routinePods(question: Question, node: Node, leaving: readonly Pod[]): Pod[] {
  const { state, options, config } = question;
  // Rounded up, so that nodes of a like size share their answers.
  const choice = 8 * Math.ceil((leaving.length + 2) / 8);
  return groups(leaving, (pod) => pod.owner?.uid ?? pod.uid).flatMap(([pod, ...siblings]) => {
    const isPlain =
      siblings.length === 0 &&
      pod.finalizers.length === 0 &&
      pod.key !== config.ownPod &&
      !protectionOf(pod) &&
      !operatorOf(pod) &&
      !runsToCompletion(pod) &&
      (options.deleteEmptyDirData || pod.spec.emptyDirs.length === 0) &&
      volumesDeletedWith(pod).every((volume) => whyScratch(state, pod, volume)) &&
      directoriesOnNode(state, pod).every((directory) => whyNoData(state, pod, directory));
    if (!isPlain || !pod.owner) return [];
    const replicas = `${pod.owner.uid} ${identityOf(pod.spec)} ${identityOf(pod.labels)}`;
    const isSound = (state: ClusterState): boolean =>
      isSpared(state, pod) &&
      !minimumOf(state, workloadOf(state, pod), pod) &&
      !nodeThatCannotStart(state, podWith(pod, { node: undefined }), config.now, []) &&
      !ignoredTemplate(state, pod) &&
      unknownsAbout({ ...question, state }, pod).length === 0;
    const domains = pod.spec.spread.map(({ required, topologyKey }) => required && node.labels[topologyKey]);
    const isRoutine = (state: ClusterState): boolean =>
      (domains.some(Boolean) ? remembered(state, replicas, isSound) : isSound(state)) && hasChoice(state, pod, choice);
    return remembered(state, `${replicas} ${choice} ${domains.join()}`, isRoutine) ? [pod] : [];
  });
}

let identities = 0;
const identityOf = memo<object, number>(() => ++identities);

/** Its Deployment is whole and at rest, and neither a budget nor its spread has to do with any other workload. */
function isSpared(state: ClusterState, pod: Pod): boolean {
  const set = controllerOf(state, pod);
  const deployment = set && controllerOf(state, set);
  if (set?.kind !== "ReplicaSet" || deployment?.kind !== "Deployment" || deployment.deletedAt !== undefined)
    return false;
  const replicas = podsOfWorkload(state, workloadOf(state, pod));
  const size = replicas.length;
  const budgets = selecting(state, "PodDisruptionBudget", pod);
  const selectors = [...budgets, ...pod.spec.spread.filter(({ required }) => required)].map(({ selector }) => selector);
  return (
    size > 1 &&
    size === deployment.replicas &&
    size === set.replicas &&
    (deployment.observedGeneration ?? deployment.generation) === deployment.generation &&
    replicas.every((replica) => isServing(replica) && replica.owner?.uid === set.uid) &&
    selectors.every((selector) =>
      podsMatching(state, pod.namespace, selector).every(({ owner }) => owner?.uid === set.uid),
    ) &&
    selecting(state, "Service", pod).every(({ selector }) =>
      replicas.every(({ labels }) => matches(selector, labels)),
    ) &&
    judgeEviction(state, pod).allowed &&
    budgets.every((budget) => budgetStatus(state, budget).allowed > 0)
  );
}

function hasChoice(state: ClusterState, pod: Pod, choice: number): boolean {
  const next = replacementFor(state, pod);
  if (!next || next.node !== undefined || lacksPriorityClass(state, next.spec) || quotaRefusal(state, next))
    return false;
  if (creationRefusal(state, next)) return false;
  const { claims, inlineDisks, podAffinity, tolerations, spread } = next.spec;
  if (claims.length + inlineDisks.length + podAffinity.required.length > 0 || tolerates(tolerations, CORDON_TAINT))
    return false;

  const survey = surveyOf(state);
  // A spread stops counting a pod as soon as it terminates.
  const view = spread.some(({ required }) => required) ? without(state, [pod]) : state;
  const fit = new Fit(view, next);
  const searched = survey.layout().wantedBy(next).names.slice(0, MOST_SEARCHED);
  const found: string[] = [];
  for (const name of searched) {
    const site = survey.peek(name);
    if (!site || fit.firstRejection(site) || found.push(name) < choice) continue;
    state.reads?.needs.push(roomFor(next, found.slice()));
    return true;
  }
  for (const name of searched) state.reads?.note("site", name);
  return false;
}

/** Pods may come and go on these nodes for as long as each would take this one. Other filters note their own reads. */
const roomFor = (pod: Pod, nodes: readonly string[]): Need => ({
  nodes,
  isMet(state, node) {
    const site = surveyOf(state).peek(node);
    return site !== undefined && !new Fit(state, pod, SITE_FILTERS).firstRejection(site);
  },
});

function without(state: ClusterState, pods: readonly Pod[]): ClusterState {
  const fork = state.fork();
  for (const { key } of pods) fork.remove("Pod", key);
  return fork;
}
