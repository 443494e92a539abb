import { count, listed } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import { least } from "@/lib/api/group";
import { isWhatIf, moreNodes, type Assume, type WhatIf } from "@/lib/api/what-if";
import { where } from "@/lib/cluster/indexes";
import { BY_A_PERSON } from "@/lib/cluster/new-nodes";
import { isController } from "@/lib/cluster/owners/list";
import { livePod, podsOn } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { workloadOf } from "@/lib/cluster/workloads";
import { addNode } from "@/lib/scheduler/new-nodes";
import type { Question } from "../scenario";
import { applyManifest, isApplied, type Manifest } from "./apply";
import { settledAfter, type Settled } from "./settle";

/** In a small cluster, so many ways for the scheduler to break ties among new pods are tried. */
const SEEDS = [1, 2, 3];
const SMALL_CLUSTER = 100;

function addNodes(state: ClusterState, { addNodes = [] }: Assume, now: number): void {
  for (const { like, count } of addNodes) {
    const model = state.get("Node", like);
    if (!model) throw new SluiceError("invalid", `There is no node "${like}" to add more of: check the name.`);
    for (let added = 0; added < count; added++) addNode(state, model, BY_A_PERSON, now);
  }
}

function* changed(question: Question, assume: Assume, manifests: Manifest[]): Generator<void, Settled<string[]>> {
  const { state, nodes, config } = question;
  if (manifests.length === 0 && state.find("Pod", where.unscheduled).length === 0) {
    const grown = state.fork();
    addNodes(grown, assume, config.now);
    return { state: grown, now: config.now, result: [] };
  }
  // What pods depend on is there before they are, as it would be a moment later.
  const inOrder = manifests.toSorted((a, b) => Number(hasPods(a)) - Number(hasPods(b)));
  const settle = (seed: number): Generator<void, Settled<string[]>> =>
    settledAfter(state, { now: config.now, seed }, (cluster) => {
      addNodes(cluster.state, assume, cluster.now);
      return inOrder.map((manifest) => applyManifest(cluster, manifest));
    });
  const first = yield* settle(0);
  const others: Settled<string[]>[] = [];
  const mayVary = manifests.some(hasPods) && nodes.length > 0 && state.all("Node").length <= SMALL_CLUSTER;
  for (const seed of mayVary ? SEEDS : []) others.push(yield* settle(seed));
  // The worse way is the one that puts more of the new pods on the nodes to be drained.
  return least([first, ...others], (settled) => [-nodes.flatMap((node) => podsOn(settled.state, node)).length]);
}

const hasPods = ({ object }: Manifest): boolean => isController(object) || object.kind === "Pod";

/** The server judged the budgets as they are. What it said of a pod otherwise holds for the new pods of its workload. */
function refusalsIn(state: ClusterState, { state: before, nodes, config }: Question): Question["config"]["refusals"] {
  const { refusals } = config;
  if (!refusals) return undefined;
  const lasting = new Map([...refusals.pods].filter(([, { cause }]) => !cause.startsWith("budget")));
  const ofWorkloads = new Map(
    nodes
      .flatMap((node) => podsOn(before, node))
      .flatMap((pod) => (lasting.has(pod.uid) ? [[workloadOf(before, pod).uid, lasting.get(pod.uid)] as const] : [])),
  );
  for (const pod of nodes.flatMap((node) => podsOn(state, node))) {
    const refusal = livePod(before, pod) ? undefined : ofWorkloads.get(workloadOf(state, pod).uid);
    if (refusal) lasting.set(pod.uid, refusal);
  }
  return { ...refusals, pods: lasting };
}

/** The same question about the cluster as `assume` would leave it. A loss is no change to it, but another kind of run. */
export function* suppose(question: Question): Generator<void, { question: Question; whatIf?: WhatIf }> {
  const { assume = {}, config } = question;
  if (!isWhatIf(assume)) return { question };
  const { addNodes = [], apply = [], lose = false } = assume;
  if (apply.length > 0 && !config.readManifests) throw new Error("Manifests cannot be supposed without a reader.");
  const { manifests, ignored } = config.readManifests?.(apply) ?? { manifests: [], ignored: [] };
  const suppositions = [
    ...(addNodes.length > 0 ? [`there were ${moreNodes(addNodes)}`] : []),
    ...(apply.length > 0
      ? [`${count(manifests.length + ignored.length, "manifest was", "manifests were")} applied`]
      : []),
    ...(lose ? ["the nodes failed at once"] : []),
  ];
  const applied =
    !lose &&
    addNodes.length === 0 &&
    manifests.length > 0 &&
    manifests.every((each) => isApplied(question.state, each));
  const whatIf = { summary: `What if ${listed(suppositions)}?`, changes: [], ignored, lose, applied };
  if (addNodes.length + manifests.length === 0) return { question, whatIf };

  const { state, now, result } = yield* changed(question, assume, manifests);
  const keepsBudgets = manifests.length === 0 || state.gaps.has("PodDisruptionBudget");
  const refusals = keepsBudgets ? config.refusals : refusalsIn(state, question);
  return {
    question: {
      ...question,
      state,
      assume: undefined,
      config: { ...config, now, refusals, hasManifests: manifests.length > 0 },
    },
    whatIf: { ...whatIf, changes: result },
  };
}
