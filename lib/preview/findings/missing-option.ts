import { FLAGS } from "@/lib/api/command";
import { count } from "@/lib/api/common";
import { livePod } from "@/lib/cluster/pods";
import type { Story } from "../story";
import type { Draft } from "./draft";
import { workloadsNamed } from "./words";

const NEEDS = [
  { option: "force", code: "needs-force", because: "No controller would recreate" },
  { option: "deleteEmptyDirData", code: "needs-delete-emptydir-data", because: "An emptyDir would be deleted with" },
] as const;

/** As kubectl does, a drain refuses to lose a pod or its local data without the option that says so. */
export const missingOption = ({ state, moves }: Story): Draft[] =>
  NEEDS.flatMap(({ option, code, because }): Draft[] => {
    const about = moves.filter(({ lacks }) => lacks.includes(option));
    if (about.length === 0) return [];
    // A roll meets a pod again in its replacements.
    const pods = Math.max(1, about.filter(({ pod }) => livePod(state, pod)).length);
    return [
      {
        code,
        severity: "blocker",
        title: `${count(pods, "pod needs", "pods need")} ${FLAGS[option]}.`,
        detail: `${because} ${workloadsNamed(about, 10)}.`,
        remedy: `Add ${FLAGS[option]}. The rest of this preview shows what happens then.`,
        option,
        about,
      },
    ];
  });
