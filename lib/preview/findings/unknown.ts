import { shellLine } from "@/lib/api/command";
import { count } from "@/lib/api/common";
import { workloadName } from "@/lib/cluster/workloads";
import type { Doubt } from "../doubts";
import { groups } from "../group";
import type { Move } from "../moves";
import type { Trial } from "../trial";
import { byWorkload, type Draft } from "./draft";

type Doubted = Move & { doubt: Doubt };

const causeOf = ({ doubt }: Doubted): string => ("name" in doubt ? `${doubt.reason} ${doubt.name}` : doubt.reason);

/** Missing knowledge is a result: each finding says what was not checked, and what was assumed instead. */
export function unknown({ moves }: Trial): Draft[] {
  const doubted = moves.flatMap((move) =>
    move.fate.outcome === "blocked" ? [] : move.doubts.map((doubt) => ({ ...move, doubt })),
  );
  // A missing right is one fault, however many workloads it hides.
  const hidden = groups(
    doubted.filter(({ doubt }) => doubt.reason === "forbidden"),
    causeOf,
  );
  const others = byWorkload(
    doubted.filter(({ doubt }) => doubt.reason !== "forbidden"),
    causeOf,
  );
  return [...hidden, ...others].map((about) => {
    const [first] = about;
    return {
      severity: "risk",
      cause: causeOf(first),
      title: `What becomes of ${workloadName(first.workload)} cannot be predicted.`,
      ...describe(first.doubt, about.length),
      about,
    };
  });
}

function describe(doubt: Doubt, pods: number): Pick<Draft, "code" | "detail" | "remedy"> & Partial<Draft> {
  switch (doubt.reason) {
    case "custom-scheduler":
      return {
        code: "custom-scheduler",
        detail: `Scheduler ${doubt.name} places it. The preview assumes the default scheduler's rules.`,
        remedy: `If it filters nodes as the default one does, start Sluice with ${shellLine("--scheduler-name", doubt.name)}.`,
      };
    case "unknown-controller":
      return {
        code: "unknown-controller",
        detail: `Its controller is a ${doubt.name}, whose ways Sluice does not know. The preview assumes a like replacement.`,
        remedy: "Check in its documentation how it handles an eviction.",
      };
    case "device-claim":
      return {
        code: "device-claim",
        detail: "It claims devices, and which nodes have them free is not checked.",
        remedy: "Check that another node has such a device to spare.",
        command: "kubectl get resourceslices",
      };
    case "forbidden":
      return {
        code: "cannot-list",
        subject: doubt.name,
        title: `What becomes of ${count(pods, "pod")} cannot be predicted.`,
        detail: `It depends on objects of kind ${doubt.name}, which Sluice may not list. The preview assumes that they are not in the way.`,
        remedy: `Grant list and watch on ${doubt.name} in all namespaces.`,
      };
    case "absent":
      return {
        code: "missing-storage",
        detail: `It mounts a volume, and the snapshot holds no ${doubt.name}, so where that volume can go is not checked.`,
        remedy: "Take the snapshot with sluice snapshot, which includes them.",
      };
  }
}
