import { distinct } from "@/lib/api/group";
import { where } from "@/lib/cluster/indexes";
import { memo } from "@/lib/cluster/memo";
import type { Node, Pod } from "@/lib/cluster/objects";
import { podWith } from "@/lib/cluster/pods";
import {
  driversOf,
  isKnownToRunOn,
  kubeletTrouble,
  missingReference,
  PLATFORM_LABELS,
  whyNotStarted,
  type WhyNotStarted,
} from "@/lib/cluster/starting";
import type { ClusterState } from "@/lib/cluster/state";
import { workloadOf } from "@/lib/cluster/workloads";
import { fitsOn } from "@/lib/scheduler/new-nodes";
import { surveyOf } from "@/lib/scheduler/survey";
import type { Simulation } from "../simulate/simulation";
import { byWorkload, withFate, type Move } from "./moves";

export type StartFailure = Move & { why: WhyNotStarted; target: string };

/**
 * Replacements that may get a node and not start there. The scheduler prefers a node that holds few pods, as such a
 * node tends to, so it counts wherever the simulation has placed them.
 */
export function startFailuresOf({ state, after, moves, nodes, histories, config }: Simulation): StartFailure[] {
  return byWorkload(withFate(moves, "moves")).flatMap((alike) => {
    const certain = alike.flatMap((move) => {
      const why = histories.of(histories.lastOf(move.pod))["never-ready"]?.why;
      return typeof why === "object" ? { ...move, why, target: move.fate.node } : [];
    });
    if (certain.length > 0) return certain;
    const next = histories.lastOf(alike[0].pod);
    const found = nodeThatCannotStart(state, podWith(next, { node: undefined }), config.now, nodes, after);
    return found ? alike.map((move) => ({ ...move, ...found })) : [];
  });
}

/** A node besides `away` that would be given the pod, and could not start it. `after` has the pod's controller. */
export function nodeThatCannotStart(
  state: ClusterState,
  pod: Pod,
  now: number,
  away: readonly string[],
  after = state,
): { target: string; why: WhyNotStarted } | undefined {
  const workload = workloadOf(after, pod);
  const layout = surveyOf(state).layout().wantedBy(pod);
  const isChoosy =
    pod.spec.localImages.length > 0 || driversOf(state, pod).length > 0 || missingReference(state, pod, now);
  const ofOtherPlatforms = PLATFORM_LABELS.flatMap((label) => {
    const platforms = [...layout.domains(label)];
    return platforms.length < 2
      ? []
      : platforms.flatMap(([value, names]) => (isKnownToRunOn(state, pod, workload, label, value) ? [] : names));
  });
  for (const target of isChoosy ? layout.names : [...ofOtherPlatforms, ...troubledNodes(state, now)]) {
    const node = away.includes(target) ? undefined : state.get("Node", target);
    const why = node && whyNotStarted(state, pod, workload, node, now);
    if (why && fitsOn(state, pod, target)) return { target, why };
  }
  return undefined;
}

const troubledAmong = memo<readonly Pod[], Map<number, string[]>>(() => new Map());

/** Every new pod is being created for a moment, so this is left out of what a kept verdict has read, and ages with it. */
function troubledNodes(state: ClusterState, now: number): string[] {
  const unnoted = state.reads ? Object.assign(state.fork(), { reads: undefined }) : state;
  const pods = unnoted.find("Pod", where.notStarted);
  if (pods.length === 0) return [];
  const known = troubledAmong(pods);
  const hosts = (): Node[] =>
    distinct(pods.map(({ node = "" }) => node)).flatMap((name) => unnoted.get("Node", name) ?? []);
  if (!known.has(now))
    known.set(
      now,
      hosts().flatMap((node) => (kubeletTrouble(unnoted, node, now) ? node.name : [])),
    );
  return known.get(now) ?? [];
}
