import { count, listed } from "@/lib/api/common";
import { claimsEndingWith, dataDeletedWith, dataOnNode } from "@/lib/cluster/local-data";
import type { Claim } from "@/lib/cluster/objects";
import type { MountedVolume } from "@/lib/cluster/pod-spec";
import { isFinished } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { volumeOf } from "@/lib/cluster/volumes";
import { workloadName } from "@/lib/cluster/workloads";
import { distinct } from "@/lib/api/group";
import { interrupted, withFate } from "../outcomes/moves";
import type { Prediction } from "../prediction";
import type { Simulation } from "../simulate/simulation";
import { agreeing, kubectl, podsNamed, workloadsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

const withPaths = ({ name, mounts }: MountedVolume): string =>
  mounts.length > 0 ? `${name} (${distinct(mounts.map(({ path }) => path)).join(", ")})` : name;

export const dataLost = ({ state, moves }: Simulation): RuleFinding[] =>
  byWorkload(interrupted(moves).filter(({ pod }) => dataDeletedWith(state, pod).length > 0)).map((about) => {
    const [{ pod, workload }] = about;
    const volumes = dataDeletedWith(state, pod);
    const noun = volumes.every((volume) => "inMemory" in volume) ? "emptyDir" : "ephemeral volume";
    return {
      code: "data-lost",
      severity: "risk",
      title: `${workloadName(workload)} loses local data.`,
      detail: `Its ${agreeing(volumes, noun, `${noun}s`)} ${listed(volumes.map(withPaths))} ${agreeing(volumes, "is", "are")} deleted with ${count(about.length, "pod")}.`,
      remedy: "Copy out what it cannot rebuild, or accept the loss. If it is scratch space, name it in --scratch.",
      about,
    };
  });

function describeEnd(state: ClusterState, claim: Claim): string {
  const volume = volumeOf(state, claim);
  const why =
    claim.deletedAt === undefined ? "belongs to the pod" : "has been deleted, and only the running pod keeps it";
  if (!volume?.reclaimPolicy) return `Claim ${claim.name} ${why}. Its volume is released when the pod goes.`;
  const end = volume.reclaimPolicy === "Retain" ? "is released, and no replacement mounts it" : "is erased";
  return `Claim ${claim.name} ${why}. Volume ${volume.name} has the reclaim policy ${volume.reclaimPolicy}, so it ${end}.`;
}

/** A StatefulSet then makes a new claim, and its member comes back Ready and empty. */
export function claimLost({ state, moves }: Simulation): RuleFinding[] {
  const ending = moves.flatMap((move) => {
    const claims = move.taken && !isFinished(move.pod) ? claimsEndingWith(state, move.pod) : [];
    return claims.map((claim) => ({ ...move, claim }));
  });
  return byWorkload(ending).map((about) => {
    const claims = distinct(about.map(({ claim }) => claim));
    const erased = claims
      .flatMap((claim) => volumeOf(state, claim) ?? [])
      .filter((one) => one.reclaimPolicy !== "Retain");
    const retain = JSON.stringify({ spec: { persistentVolumeReclaimPolicy: "Retain" } });
    return {
      code: "data-lost",
      severity: "risk",
      cause: erased.length > 0 ? "claim erased" : "claim released",
      title: `${workloadName(about[0].workload)} loses the data of ${agreeing(claims, "claim", "claims")} ${listed(claims.map(({ name }) => name))}.`,
      detail: claims
        .slice(0, 3)
        .map((claim) => describeEnd(state, claim))
        .join(" "),
      remedy: `${erased.length > 0 ? "Copy the data out, or set the reclaim policy to Retain and bind" : "Bind"} the volume to a new claim before the pod is recreated.`,
      command:
        erased.length > 0
          ? kubectl({ namespace: "" }, "patch", "pv", ...erased.map(({ name }) => name), "-p", retain)
          : undefined,
      about,
    };
  });
}

/** Nothing ties the replacement to the node whose disk has the data, so it starts on an empty directory. */
export function dataLeftBehind({ state, moves }: Simulation): RuleFinding[] {
  const leaving = withFate(interrupted(moves), "moves").filter(({ pod }) => dataOnNode(state, pod).length > 0);
  return byWorkload(leaving).map((about) => {
    const [{ pod }] = about;
    const paths = dataOnNode(state, pod).map(({ path, claim }) => (claim ? `${path} (claim ${claim})` : path));
    return {
      code: "data-left-behind",
      severity: "risk",
      title: `The data of ${podsNamed(about)} stays behind on ${listed(distinct(about.map(({ node }) => node)))}.`,
      detail: `It writes to the hostPath ${listed(paths)}, and its replacement starts on another node without what is there.`,
      remedy:
        "Copy the data to the new node, or tie the pod to this one with a local volume. If it is scratch space, name it in --scratch.",
      about,
    };
  });
}

export function scratchCleared({ state, moves }: Prediction): RuleFinding[] {
  const about = interrupted(moves).filter(
    ({ pod }) => pod.spec.emptyDirs.length > 0 && dataDeletedWith(state, pod).length === 0,
  );
  if (about.length === 0) return [];
  const names = distinct(about.flatMap(({ pod }) => pod.spec.emptyDirs.map(({ name }) => name)));
  return [
    {
      code: "scratch-cleared",
      severity: "info",
      title: `Scratch space of ${workloadsNamed(about)} is cleared.`,
      detail: `By how they are mounted, injected or marked, these emptyDirs hold nothing that has to last: ${listed(names, 8)}.`,
      remedy: "Nothing to do, unless something is kept there that should not be.",
      about,
    },
  ];
}
