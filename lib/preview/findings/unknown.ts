import { shellLine } from "@/lib/api/command";
import { count } from "@/lib/api/common";
import { groups } from "@/lib/api/group";
import { say } from "@/lib/api/message";
import { workloadName } from "@/lib/cluster/workloads";
import type { BreachOf } from "../invariants/breach";
import type { Unknown } from "../outcomes/unknowns";
import type { Rule, Wording } from "./rule";

const causeOf = ({ missing }: BreachOf<"unknown">): string =>
  "name" in missing ? `${missing.reason} ${missing.name}` : missing.reason;

/** Missing knowledge is a result: each finding says what was not checked, and what was assumed instead. */
export const unknown: Rule = (breaches) =>
  // A missing right is one fault, however many workloads it hides.
  groups(
    breaches.of("unknown"),
    (one) => `${causeOf(one)} ${one.missing.reason === "forbidden" || one.workload.uid}`,
  ).map((explains) => ({
    cause: causeOf(explains[0]),
    title: say`What becomes of ${workloadName(explains[0].workload)} cannot be predicted.`,
    ...describe(explains[0].missing, explains.length),
    explains,
  }));

function describe(missing: Unknown, pods: number): Pick<Wording, "code" | "detail" | "remedy"> & Partial<Wording> {
  switch (missing.reason) {
    case "custom-scheduler":
      return {
        code: "custom-scheduler",
        detail: say`Scheduler ${missing.name} places it. The preview assumes the default scheduler's rules.`,
        remedy: say`If it filters nodes as the default one does, start Sluice with ${shellLine("--scheduler-name", missing.name)}.`,
      };
    case "unknown-controller":
      if (!missing.apiVersion) {
        return {
          code: "unknown-controller",
          detail: say`It belongs to a ${missing.name} that Sluice has not seen, and whose settings decide what else restarts with it.`,
          remedy: "Preview the live cluster, or take the snapshot with sluice snapshot.",
        };
      }
      return {
        code: "unknown-controller",
        detail: say`Its controller is a ${missing.name} of ${missing.apiVersion}, whose ways Sluice does not know. The preview assumes a like replacement.`,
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
        detail: say`It uses ${missing.name}, which Kubernetes honours and Sluice does not model.`,
        remedy: "Check by hand that another node can take it.",
      };
    case "forbidden":
      return {
        code: "cannot-list",
        subject: missing.name,
        title: say`What becomes of ${count(pods, "pod")} cannot be predicted.`,
        detail:
          "operator" in missing
            ? `It is up to ${missing.operator}, whose objects of kind ${missing.name} Sluice could not list. The run asks for each eviction until it is allowed.`
            : `It depends on objects of kind ${missing.name}, which Sluice may not list. The preview assumes that they are not in the way.`,
        remedy: say`Grant list and watch on ${missing.name} in all namespaces.`,
      };
    case "absent":
      return {
        code: "missing-storage",
        detail: say`It mounts a volume, and the snapshot holds no ${missing.name}, so where that volume can go is not checked.`,
        remedy: "Take the snapshot with sluice snapshot, which includes them.",
      };
  }
}
