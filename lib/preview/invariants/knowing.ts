/** Nothing that the outcome rests on is unknown. */
import type { Refusal } from "@/lib/api/steps";
import { judgeEviction } from "@/lib/cluster/budgets";
import type { Pod } from "@/lib/cluster/objects";
import { ownerFor } from "@/lib/cluster/owners/list";
import { isActive } from "@/lib/cluster/pods";
import { sharersOf } from "@/lib/cluster/volumes";
import { podsOfWorkload } from "@/lib/cluster/workloads";
import { interrupted, isSurelyBlocked, withFate, type Move } from "../outcomes/moves";
import { nodeNeedsOf } from "../outcomes/node-needs";
import type { Prediction } from "../outcomes/prediction";
import { isInconclusive, standingRefusal, type Question } from "../scenario";
import type { Simulation } from "../simulate/simulation";
import { supposedWorkloads } from "../what-if/marks";
import { breaches, type Breach, type BreachFacts, type Invariant } from "./breach";

export const fatesAreKnown: Invariant<Simulation> = (simulation) => [
  ...breaches(
    "unknown",
    simulation.moves.flatMap((move) =>
      isSurelyBlocked(move) ? [] : move.unknowns.map((missing) => ({ ...move, missing })),
    ),
  ),
  // A cloud can be out of machines.
  ...breaches(
    "needs-node",
    nodeNeedsOf(simulation).filter(({ isDownWithout, group, serves }) => isDownWithout || (!group.confirmed && serves)),
  ),
  // Nothing tells whether a maintenance repairs its node.
  ...breaches(
    "needs-repair",
    simulation.notBack.map((one) => ({ ...one, about: [] })),
  ),
  ...breaches("disk-may-part", sharersThatMayPart(simulation)),
];

/** The scheduler does not keep the users of a ReadWriteOnce disk together, and only those on one node can start. */
function sharersThatMayPart({ state, moves, histories }: Simulation): (Move & { claim: string })[] {
  return withFate(interrupted(moves), "moves").flatMap((move) => {
    const sharers = sharersOf(state, move.pod);
    const isFree = (pod: Pod): boolean => pod.spec.podAffinity.required.length === 0;
    const hasChoice = (histories.of(histories.lastOf(move.pod)).placed?.feasible ?? 0) > 1;
    const mayPart = hasChoice && isFree(move.pod) && sharers.some(({ holder }) => isFree(holder));
    const claim = histories.volumeAwaitedBy(move.pod)?.claim ?? (mayPart ? sharers[0]?.claim.name : undefined);
    return claim ? { ...move, claim } : [];
  });
}

export function clusterIsKnown(prediction: Prediction): Breach[] {
  const namespaces = prediction.state.snapshot?.onlyNamespaces;
  return [
    ...breaches("server-disagrees", disputedEvictions(prediction)),
    ...breaches("unanswered", unansweredRequests(prediction)),
    ...breaches("partial-snapshot", namespaces ? [{ namespaces, about: [] }] : []),
    ...breaches(
      "template-differs",
      prediction.ignoredTemplates.filter(({ fits }) => !fits),
    ),
    ...breaches("not-rolled-out", unfinishedRollouts(prediction)),
  ];
}

/** The server refuses now what the budgets, as Sluice reads them, allow now. The server is the one that decides. */
const disputedEvictions = (prediction: Prediction): (Move & { refusal: Refusal })[] =>
  prediction.moves.flatMap((move) => {
    const refusal = prediction.config.refusals?.pods.get(move.pod.uid);
    const leaves = move.taken && refusal?.cause === "budget" && !standingRefusal(prediction, move.pod.uid);
    return leaves && judgeEviction(prediction.state, move.pod).allowed ? { ...move, refusal } : [];
  });

/** What went unchecked may be the very thing that refuses. A drain needs no right to create or delete pods, though. */
function unansweredRequests({ state, nodes, moves, config }: Prediction): BreachFacts["unanswered"][] {
  const admissions = [
    ...nodes.map((node) => ({ node, about: [], refusal: config.refusals?.nodes.get(node) })),
    ...moves.map((move) => ({ about: [move], refusal: config.refusals?.pods.get(move.pod.uid) })),
  ];
  return [
    ...admissions.flatMap(({ refusal, ...asked }) =>
      refusal && isInconclusive(refusal) ? { ...asked, request: "admission" as const, refusal } : [],
    ),
    ...(["creations", "deletions"] as const).flatMap((request) =>
      moves.flatMap((move) => {
        const refusal = state.answers?.unanswered[request].get(move.pod.uid);
        return refusal && refusal.cause !== "forbidden" ? { request, refusal, about: [move] } : [];
      }),
    ),
  ];
}

/** A drain of a cluster in which the supposed change has not taken effect says little about that change. */
const unfinishedRollouts = ({ state, config }: Question): BreachFacts["not-rolled-out"][] =>
  (config.hasManifests || state.snapshot ? supposedWorkloads(state) : []).flatMap((controller) => {
    const { kind, namespace, name, uid } = controller;
    const owner = ownerFor(controller);
    const workload = { apiVersion: owner.apiVersion ?? "", kind, namespace, name, uid };
    const pods = podsOfWorkload(state, workload).filter(isActive);
    const wanted = owner.wanted?.(controller) ?? 0;
    const isHalfWay = pods.some(({ node, owner }) => node === undefined || owner?.uid !== pods[0]?.owner?.uid);
    // A replica that runs but is sick was so before.
    const started = pods.filter(({ phase }) => phase === "Running").length;
    return isHalfWay || started < wanted ? { controller, wanted, about: pods.map((pod) => ({ pod, workload })) } : [];
  });
