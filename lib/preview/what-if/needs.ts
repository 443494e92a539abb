import type { Code } from "@/lib/api/finding-codes";
import { compareScores } from "@/lib/api/group";
import { amended, MOST_ADDED_NODES, type AddedNodes } from "@/lib/api/what-if";
import { where } from "@/lib/cluster/indexes";
import { BY_A_PERSON } from "@/lib/cluster/new-nodes";
import type { Node, Pod } from "@/lib/cluster/objects";
import { isActive, podWith } from "@/lib/cluster/pods";
import { replacementFor } from "@/lib/cluster/replacement";
import type { ClusterState } from "@/lib/cluster/state";
import { wantsNode } from "@/lib/scheduler/filters/node-affinity";
import { addNode, fitsOn } from "@/lib/scheduler/new-nodes";
import type { Assessment } from "../assess";
import { withFate } from "../outcomes/moves";
import { modelTiers } from "./models";

/** The assessment with these nodes added, or nothing once there has been enough trying. */
type TryNodes = (added: AddedNodes[]) => Generator<void, Assessment | undefined>;

const STRANDING: readonly Code[] = ["stranded", "pending-until-return", "needs-new-node"];

/** The pods that lack a node in any variant of the simulation. */
const strandedIn = ({ findings }: Assessment): Pod[] =>
  findings.flatMap(({ code, about }) => (STRANDING.includes(code) ? about.map(({ pod }) => pod) : []));

/**
 * The fewest nodes with which no pod that a node could cure is stranded. Packing only says what to try: the answer has
 * been simulated, and so has each of its counts less one.
 */
export function* needsOf(first: Assessment, tryNodes: TryNodes): Generator<void, AddedNodes[]> {
  let needs: AddedNodes[] = [];
  for (let more = yield* estimate(first); more.length > 0;) {
    needs = amended({ assume: { addNodes: needs } }, { assume: { addNodes: more } }).assume.addNodes;
    const answer = needs.reduce((sum, { count }) => sum + count, 0) <= MOST_ADDED_NODES && (yield* tryNodes(needs));
    if (!answer) return [];
    more = yield* estimate(answer);
  }

  const withCount = (like: string, count: number): AddedNodes[] =>
    needs.flatMap((need) => (need.like !== like ? [need] : count > 0 ? [{ like, count }] : []));
  for (const { like, count } of needs.toReversed()) {
    let [tooFew, enough] = [needs.length > 1 ? -1 : 0, count];
    // An estimate is mostly right, which one fewer shows at once.
    for (let next = enough - 1; next > tooFew; next = Math.floor((tooFew + enough) / 2)) {
      const answer = yield* tryNodes(withCount(like, next));
      if (answer && (yield* estimate(answer)).length === 0) enough = next;
      else tooFew = next;
    }
    needs = withCount(like, enough);
  }
  return needs;
}

/** The nodes that the stranded pods fill, together with their replicas that wait behind them or for a node already. */
function* estimate(answer: Assessment): Generator<void, AddedNodes[]> {
  const stranded = strandedIn(answer);
  if (stranded.length === 0) return [];
  const models = modelTiers(answer, stranded);
  // At the end of a roll every node is back, and the pods have found their places.
  const state = answer.how === "rolled" ? answer.state : answer.after;
  if ((yield* nodesFor(state, stranded, models)).length === 0) return [];
  const owners = new Set(stranded.map(({ owner }) => owner?.uid));
  const behind = withFate(answer.moves, "blocked").flatMap(({ pod }) => (owners.has(pod.owner?.uid) ? [pod] : []));
  const ahead = answer.state
    .find("Pod", where.unscheduled)
    .filter((pod) => isActive(pod) && owners.has(pod.owner?.uid));
  return yield* nodesFor(state, [...stranded, ...behind, ...ahead], models);
}

/** Adds, one at a time, the node that takes most of these pods' replacements, until none takes any. */
export function* nodesFor(base: ClusterState, pods: readonly Pod[], tiers: Node[][]): Generator<void, AddedNodes[]> {
  const state = base.fork();
  const unique = [...new Map(pods.map((pod) => [pod.uid, pod])).values()];
  let waiting = unique.flatMap((pod) => replacementFor(base, pod) ?? []);
  waiting.sort((a, b) => compareScores(sizeOf(b), sizeOf(a)));
  for (const { key } of unique) state.remove("Pod", key);

  const added: AddedNodes[] = [];
  for (const models of tiers) {
    while (waiting.length > 0) {
      let best: { model: Node; left: number } | undefined;
      for (const model of models.filter((model) => waiting.some((pod) => wantsNode(pod, model)))) {
        const left = fill(state.fork(), model, waiting).length;
        if (left < (best?.left ?? waiting.length)) best = { model, left };
        yield;
      }
      if (!best) break;
      waiting = fill(state, best.model, waiting);
      added.push({ like: best.model.name, count: 1 });
    }
  }
  return added;
}

const sizeOf = ({ spec: { requests } }: Pod): number[] => [requests.cpu ?? 0, requests.memory ?? 0];

/** Adds one node, puts on it what fits, and returns the rest. */
function fill(state: ClusterState, model: Node, pods: readonly Pod[]): Pod[] {
  const { name: node } = addNode(state, model, BY_A_PERSON, 0);
  const turnedAway = new Set<string>();
  return pods.filter((pod) => {
    const alike = `${pod.owner?.uid} ${pod.spec.claims.join()}`;
    if (pod.node !== undefined || turnedAway.has(alike)) return true;
    const fits = fitsOn(state, pod, node);
    if (fits) state.put(podWith(pod, { node }));
    else turnedAway.add(alike);
    return !fits;
  });
}
