import { FLAGS } from "@/lib/api/command";
import { count, listed } from "@/lib/api/common";
import { livePod } from "@/lib/cluster/pods";
import type { Prediction } from "../prediction";
import { workloadsNamed } from "./phrases";
import type { RuleFinding } from "./rule-finding";
import { dataDeletedWith } from "@/lib/cluster/local-data";
import type { ClusterState } from "@/lib/cluster/state";
import { distinct } from "@/lib/api/group";
import type { Move } from "../outcomes/moves";

const NEEDS = [
  { option: "force", code: "needs-force", because: "No controller would recreate" },
  { option: "deleteEmptyDirData", code: "needs-delete-emptydir-data", because: "An emptyDir would be deleted with" },
] as const;

function whatIsCleared(state: ClusterState, about: readonly Move[]): string {
  const all = about.flatMap(({ pod }) => {
    const data = dataDeletedWith(state, pod);
    return pod.spec.emptyDirs.map((dir) => ({ name: dir.name, isData: data.includes(dir) }));
  });
  const named = (label: string, isData: boolean): string => {
    const names = distinct(all.flatMap((dir) => (dir.isData === isData ? dir.name : [])));
    return names.length > 0 ? ` ${label}: ${listed(names, 8)}.` : "";
  };
  return named("May hold data", true) + named("Scratch space", false);
}

/** As kubectl does, a drain refuses to lose a pod or its local data without the option that says so. */
export const missingOption = ({ state, moves }: Prediction): RuleFinding[] =>
  NEEDS.flatMap(({ option, code, because }): RuleFinding[] => {
    const about = moves.filter(({ lacks }) => lacks.includes(option));
    if (about.length === 0) return [];
    // A roll meets a pod again in its replacements.
    const pods = Math.max(1, about.filter(({ pod }) => livePod(state, pod)).length);
    return [
      {
        code,
        severity: "blocker",
        title: `${count(pods, "pod needs", "pods need")} ${FLAGS[option]}.`,
        detail: `${because} ${workloadsNamed(about, 10)}.${option === "force" ? "" : whatIsCleared(state, about)}`,
        remedy: `Add ${FLAGS[option]}. The rest of this preview shows what happens then.`,
        option,
        about,
      },
    ];
  });
