/** Every pod that has to leave does. */
import { isDaemon, isFinished, isMirror } from "@/lib/cluster/pods";
import { backendsOf } from "@/lib/cluster/webhooks";
import { isSurelyBlocked, subjectOf, withFate } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import { cordonRefusal } from "../scenario";
import type { Simulation } from "../simulate/simulation";
import { breaches, type Breach, type Invariant } from "./breach";

export const everyPodLeaves: Invariant<Simulation> = ({ state, moves, lockedOut, comeBack }) => [
  // A node that cannot be cordoned is one breach, with or without pods.
  ...breaches(
    "blocked",
    withFate(moves, "blocked")
      .filter((move) => isSurelyBlocked(move) && move.fate.why.reason !== "cordon")
      .map((move) => ({ ...move, why: move.fate.why })),
  ),
  ...breaches("returns", withFate(moves, "returns")),
  ...breaches(
    "left-on-node",
    moves.filter(({ pod, stopped }) => stopped && !isDaemon(pod) && !isMirror(pod)),
  ),
  ...breaches(
    "locked-out",
    lockedOut.map(({ node, webhook }) => {
      const about = backendsOf(state, webhook).map((pod) => subjectOf(state, pod));
      return { node, webhook, about, isAwaited: comeBack };
    }),
  ),
];

export function drainCanBegin({ nodes, moves, options, config }: Prediction): Breach[] {
  const left = moves.filter(({ pod }) => !isDaemon(pod) && !isMirror(pod) && !isFinished(pod)).length;
  const selectsNothing = options.podSelector && left > 0 && moves.every(({ fate }) => fate.outcome === "stays");
  return [
    ...breaches(
      "not-cordoned",
      nodes.flatMap((node) => {
        const refusal = cordonRefusal(config, node);
        return refusal ? { node, refusal, about: withFate(moves, "blocked").filter((move) => move.node === node) } : [];
      }),
    ),
    ...breaches(
      "lacks-option",
      moves.flatMap((move) => move.lacks.map((option) => ({ ...move, option }))),
    ),
    ...breaches(
      "may-not-surge",
      moves.filter(({ surged, pod }) => surged && config.surgeDenials?.has(pod.namespace)),
    ),
    ...breaches("nothing-selected", selectsNothing ? [{ left, about: [] }] : []),
  ];
}
