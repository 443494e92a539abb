import { listed } from "@/lib/api/common";
import { sharersOf } from "@/lib/cluster/volumes";
import { interrupted, withFate, type Move } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";
import { costTo, podsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

/** The scheduler does not keep the users of a ReadWriteOnce disk together, and only those on one node can start. */
export function sharedDisk({ state, moves, histories, impacts }: Simulation): RuleFinding[] {
  const mayPart = ({ pod }: Move): boolean =>
    (histories.of(histories.lastOf(pod)).placed?.feasible ?? 0) > 1 && pod.spec.podAffinity.required.length === 0;
  const followsOthers = ({ pod }: Move): boolean =>
    sharersOf(state, pod).some(({ holder }) => holder.spec.podAffinity.required.length === 0);
  const parted = withFate(interrupted(moves), "moves").flatMap((move) => {
    const stuck = histories.volumeAwaitedBy(move.pod);
    const shared = mayPart(move) && followsOthers(move) ? sharersOf(state, move.pod)[0] : undefined;
    const claim = stuck?.claim ?? shared?.claim.name;
    return claim ? [{ ...move, claim, stuck }] : [];
  });
  return byWorkload(parted).map((about) => {
    const [{ pod, workload, claim }] = about;
    const impact = impacts.get(workload.uid);
    const stuck = about.find((move) => move.stuck)?.stuck;
    const others = sharersOf(state, pod).map(({ holder }) => holder.name);
    const users = others.length > 0 ? `${pod.name} shares it with ${listed(others)}` : `${pod.name} never lets it go`;
    const end = stuck
      ? `A replacement on ${stuck.pod.node} cannot start while it is attached to ${stuck.holder.node}.`
      : "The scheduler may send their replacements to different nodes, and only those on one of them can start.";
    return {
      code: "shared-disk",
      severity: "risk",
      title: `${podsNamed(about)} may not get claim ${claim} back.`,
      detail:
        `Its ReadWriteOnce disk attaches to one node at a time, and ${users}. ${end} ${impact ? costTo(impact) : ""}`.trim(),
      remedy: "Keep its users together with a required pod affinity, or give them a ReadWriteMany volume.",
      about,
    };
  });
}
