import { count, listed } from "@/lib/api/common";
import { distinct, groups } from "@/lib/api/group";
import { say } from "@/lib/api/message";
import { whyScratch } from "@/lib/cluster/local-data";
import { livePod } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import type { Move } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import { withOption, workloadsNamed } from "./phrases";
import type { Rule } from "./rule";

const NEEDS = {
  force: { code: "needs-force", because: "No controller would recreate" },
  deleteEmptyDirData: { code: "needs-delete-emptydir-data", because: "An emptyDir would be deleted with" },
} as const;

function whatIsCleared(state: ClusterState, about: readonly Move[]): string {
  const all = about.flatMap(({ pod }) =>
    pod.spec.emptyDirs.map((dir) => ({ name: dir.name, isData: !whyScratch(state, pod, dir) })),
  );
  const named = (label: string, isData: boolean): string => {
    const names = distinct(all.flatMap((dir) => (dir.isData === isData ? dir.name : [])));
    return names.length > 0 ? ` ${label}: ${listed(names, 8)}.` : "";
  };
  return named("May hold data", true) + named("Scratch space", false);
}

/** As kubectl does, a drain refuses to lose a pod or its local data without the option that says so. */
export const missingOption: Rule<Prediction> = (breaches, { state }) =>
  groups(breaches.of("lacks-option"), ({ option }) => option).map((explains) => {
    const [{ option }] = explains;
    // A roll meets a pod again in its replacements.
    const pods = Math.max(1, explains.filter(({ pod }) => livePod(state, pod)).length);
    return {
      code: NEEDS[option].code,
      title: say`${count(pods, "pod needs", "pods need")} ${{ option }}.`,
      detail: say`${NEEDS[option].because} ${workloadsNamed(explains, 10)}.${option !== "force" && whatIsCleared(state, explains)}`,
      remedy: say`${withOption(option)}. The rest of this preview shows what happens then.`,
      option,
      explains,
    };
  });
