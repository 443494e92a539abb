import { count, listed } from "@/lib/api/common";
import type { Pod } from "@/lib/cluster/objects";
import type { EmptyDir } from "@/lib/cluster/pod-spec";
import { workloadName } from "@/lib/cluster/workloads";
import { interrupted } from "../outcomes/moves";
import type { Prediction } from "../prediction";
import type { Simulation } from "../simulate/simulation";
import { agreeing, workloadsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

const RUNTIME = /^\/(run|var\/run|var\/lock|dev\/shm)(\/|$)/;
const TEMPORARY = /\/\.?([\w.]+[-_])?(tmp|temp|caches?)(\/|$)/i;

/** One that is mounted nowhere shows no sign of being scratch space. */
const isScratch = ({ inMemory, mountPaths }: EmptyDir): boolean =>
  inMemory || (mountPaths.length > 0 && mountPaths.every((path) => RUNTIME.test(path) || TEMPORARY.test(path)));

export const dataOf = (pod: Pod): EmptyDir[] => pod.spec.emptyDirs.filter((dir) => !isScratch(dir));

export const dataLost = ({ moves }: Simulation): RuleFinding[] =>
  byWorkload(interrupted(moves).filter(({ pod }) => dataOf(pod).length > 0)).map((about) => {
    const [{ pod, workload }] = about;
    const dirs = dataOf(pod).map(({ name, mountPaths }) =>
      mountPaths.length > 0 ? `${name} (${mountPaths.join(", ")})` : name,
    );
    return {
      code: "data-lost",
      severity: "risk",
      title: `${workloadName(workload)} loses local data.`,
      detail: `Its ${agreeing(dirs, "emptyDir", "emptyDirs")} ${listed(dirs)} ${agreeing(dirs, "is", "are")} deleted with ${count(about.length, "pod")}.`,
      remedy: "Copy out what it cannot rebuild, or accept the loss.",
      about,
    };
  });

export function scratchCleared({ moves }: Prediction): RuleFinding[] {
  const about = interrupted(moves).filter(({ pod }) => pod.spec.emptyDirs.length > 0 && dataOf(pod).length === 0);
  if (about.length === 0) return [];
  return [
    {
      code: "scratch-cleared",
      severity: "info",
      title: `Scratch space of ${workloadsNamed(about)} is cleared.`,
      detail: "These emptyDirs are in memory, or mounted only at temporary, cache or runtime directories.",
      remedy: "Nothing to do, unless something is kept there that should not be.",
      about,
    },
  ];
}
