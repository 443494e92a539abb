import { shellLine } from "@/lib/api/command";
import { count, listed } from "@/lib/api/common";
import { distinct } from "@/lib/api/group";
import { say } from "@/lib/api/message";
import type { Claim } from "@/lib/cluster/objects";
import type { MountedVolume } from "@/lib/cluster/pod-spec";
import type { ClusterState } from "@/lib/cluster/state";
import { sharersOf, volumeOf } from "@/lib/cluster/volumes";
import { workloadName } from "@/lib/cluster/workloads";
import { byWorkload } from "../outcomes/moves";
import { agreeing, atCostTo, nodesNamed, podsNamed } from "./phrases";
import type { Rule } from "./rule";

const withPaths = ({ name, mounts }: MountedVolume): string =>
  mounts.length > 0 ? `${name} (${distinct(mounts.map(({ path }) => path)).join(", ")})` : name;

export const dataLost: Rule = (breaches) =>
  byWorkload(breaches.of("volume-deleted")).map((explains) => {
    const volumes = distinct(explains.map(({ volume }) => withPaths(volume)));
    const noun = explains.every(({ volume }) => "inMemory" in volume) ? "emptyDir" : "ephemeral volume";
    return {
      code: "data-lost",
      title: say`${workloadName(explains[0].workload)} loses local data.`,
      detail: say`Its ${agreeing(volumes, noun, `${noun}s`)} ${listed(volumes)} ${agreeing(volumes, "is", "are")} deleted with ${count(distinct(explains.map(({ pod }) => pod)).length, "pod")}.`,
      remedy: "Copy out what it cannot rebuild, or accept the loss. If it is scratch space, name it in --scratch.",
      explains,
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
export const claimLost: Rule = (breaches, { state }) =>
  byWorkload(breaches.of("claim-deleted")).map((explains) => {
    const claims = distinct(explains.map(({ claim }) => claim));
    const erased = claims
      .flatMap((claim) => volumeOf(state, claim) ?? [])
      .flatMap((one) => (one.reclaimPolicy === "Retain" ? [] : one.name));
    const retain = JSON.stringify({ spec: { persistentVolumeReclaimPolicy: "Retain" } });
    const ends = claims.slice(0, 3).map((claim) => describeEnd(state, claim));
    return {
      code: "data-lost",
      cause: erased.length > 0 ? "claim erased" : "claim released",
      title: say`${workloadName(explains[0].workload)} loses the data of ${agreeing(claims, "claim", "claims")} ${listed(claims.map(({ name }) => name))}.`,
      detail: say`${ends.join(" ")}`,
      remedy: `${erased.length > 0 ? "Copy the data out, or set the reclaim policy to Retain and bind" : "Bind"} the volume to a new claim before the pod is recreated.`,
      command: erased.length > 0 ? shellLine("kubectl", "patch", "pv", ...erased, "-p", retain) : undefined,
      explains,
    };
  });

/** Nothing ties the replacement to the node whose disk has the data, so it starts on an empty directory. */
export const dataLeftBehind: Rule = (breaches) =>
  byWorkload(breaches.of("left-behind")).map((explains) => {
    const paths = distinct(
      explains.map(({ directory: { path, claim } }) => (claim ? `${path} (claim ${claim})` : path)),
    );
    return {
      code: "data-left-behind",
      title: say`The data of ${podsNamed(explains)} stays behind on ${nodesNamed(explains.map(({ node }) => node))}.`,
      detail: say`It writes to the hostPath ${listed(paths)}, and its replacement starts on another node without what is there.`,
      remedy:
        "Copy the data to the new node, or tie the pod to this one with a local volume. If it is scratch space, name it in --scratch.",
      explains,
    };
  });

export const sharedDisk: Rule = (breaches, { state, histories, impacts }) =>
  byWorkload(breaches.of("disk-may-part")).map((about) => {
    const [{ pod, workload, claim }] = about;
    const stuck = about.map(({ pod }) => histories.volumeAwaitedBy(pod)).find(Boolean);
    const others = sharersOf(state, pod).map(({ holder }) => holder.name);
    const users = others.length > 0 ? `${pod.name} shares it with ${listed(others)}` : `${pod.name} never lets it go`;
    const end = stuck
      ? `A replacement on ${stuck.pod.node} cannot start while it is attached to ${stuck.holder.node}.`
      : "The scheduler may send their replacements to different nodes, and only those on one of them can start.";
    return {
      code: "shared-disk",
      title: say`${podsNamed(about)} may not get claim ${claim} back.`,
      detail: atCostTo(
        impacts.get(workload.uid),
        say`Its ReadWriteOnce disk attaches to one node at a time, and ${users}. ${end}`,
      ),
      remedy: "Keep its users together with a required pod affinity, or give them a ReadWriteMany volume.",
      explains: [...about, ...(stuck ? breaches.shortfallOf(workload) : [])],
      about,
    };
  });
