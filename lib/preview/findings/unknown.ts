import { shellLine } from "@/lib/api/command";
import { count } from "@/lib/api/common";
import { workloadName } from "@/lib/cluster/workloads";
import { groups } from "@/lib/api/group";
import { isSurelyBlocked, type Move } from "../outcomes/moves";
import type { Unknown } from "../outcomes/unknowns";
import type { Simulation } from "../simulate/simulation";
import { byWorkload, type RuleFinding } from "./rule-finding";

type Unpredicted = Move & { missing: Unknown };

const causeOf = ({ missing }: Unpredicted): string =>
  "name" in missing ? `${missing.reason} ${missing.name}` : missing.reason;

/** Missing knowledge is a result: each finding says what was not checked, and what was assumed instead. */
export function unknown({ moves }: Simulation): RuleFinding[] {
  const unpredicted = moves.flatMap((move) =>
    isSurelyBlocked(move) ? [] : move.unknowns.map((missing) => ({ ...move, missing })),
  );
  // A missing right is one fault, however many workloads it hides.
  const hidden = groups(
    unpredicted.filter(({ missing }) => missing.reason === "forbidden"),
    causeOf,
  );
  const others = byWorkload(
    unpredicted.filter(({ missing }) => missing.reason !== "forbidden"),
    causeOf,
  );
  return [...hidden, ...others].map((about) => {
    const [first] = about;
    return {
      severity: "risk",
      cause: causeOf(first),
      title: `What becomes of ${workloadName(first.workload)} cannot be predicted.`,
      ...describe(first.missing, about.length),
      about,
    };
  });
}

function describe(
  missing: Unknown,
  pods: number,
): Pick<RuleFinding, "code" | "detail" | "remedy"> & Partial<RuleFinding> {
  switch (missing.reason) {
    case "custom-scheduler":
      return {
        code: "custom-scheduler",
        detail: `Scheduler ${missing.name} places it. The preview assumes the default scheduler's rules.`,
        remedy: `If it filters nodes as the default one does, start Sluice with ${shellLine("--scheduler-name", missing.name)}.`,
      };
    case "unknown-controller":
      return {
        code: "unknown-controller",
        detail: `Its controller is a ${missing.name} of ${missing.apiVersion}, whose ways Sluice does not know. The preview assumes a like replacement.`,
        remedy:
          "Check in its documentation how it handles an eviction. If it has a scale subresource, let Sluice get that.",
      };
    case "device-claim":
      return {
        code: "device-claim",
        detail: "It claims devices, and which nodes have them free is not checked.",
        remedy: "Check that another node has such a device to spare.",
        command: "kubectl get resourceslices",
      };
    case "unmodelled":
      return {
        code: "unmodelled-field",
        detail: `It uses ${missing.name}, which Kubernetes honours and Sluice does not model.`,
        remedy: "Check by hand that another node can take it.",
      };
    case "forbidden":
      return {
        code: "cannot-list",
        subject: missing.name,
        title: `What becomes of ${count(pods, "pod")} cannot be predicted.`,
        detail:
          "operator" in missing
            ? `It is up to ${missing.operator}, whose objects of kind ${missing.name} Sluice could not list. The run asks for each eviction until it is allowed.`
            : `It depends on objects of kind ${missing.name}, which Sluice may not list. The preview assumes that they are not in the way.`,
        remedy: `Grant list and watch on ${missing.name} in all namespaces.`,
      };
    case "absent":
      return {
        code: "missing-storage",
        detail: `It mounts a volume, and the snapshot holds no ${missing.name}, so where that volume can go is not checked.`,
        remedy: "Take the snapshot with sluice snapshot, which includes them.",
      };
  }
}
