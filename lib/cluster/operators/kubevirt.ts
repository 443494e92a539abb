/**
 * github.com/kubevirt/kubevirt at d923fdb815: pkg/virt-api/webhooks/validating-webhook/admitters/pod-eviction-admitter.go.
 * Its webhook answers an eviction by the machine's strategy, which pkg/defaults fills in when the machine starts.
 */
import { keyOf } from "../objects";
import { isOwnedBy } from "./members";
import type { VirtualMachineInstance } from "./objects";
import type { Operator, Reaction } from "./operator";

function reactionOf({ name, evictionStrategy, notMigratable }: VirtualMachineInstance): Reaction | undefined {
  if (evictionStrategy === "External") {
    return {
      step: "refuse",
      says: "KubeVirt leaves the eviction of this machine to another controller.",
      remedy: "If that controller runs, accept the blocker: the run keeps asking.",
    };
  }
  if (evictionStrategy?.startsWith("LiveMigrate") && !notMigratable) {
    return {
      step: "migrate",
      says: "KubeVirt migrates the running machine, to a node that has room for a second copy.",
      remedy: "Make room for it on another node.",
    };
  }
  if (evictionStrategy !== "LiveMigrate") return undefined;
  return {
    step: "refuse",
    says: `Machine ${name} may only leave by live migration, and KubeVirt cannot migrate it (${notMigratable}).`,
    remedy: "Shut the machine down for the maintenance, or remove what keeps it from migrating.",
    command: ["get", "virtualmachineinstance", name, "-o", "wide"],
  };
}

export const kubeVirt: Operator<VirtualMachineInstance> = {
  name: "KubeVirt",
  reads: ["VirtualMachineInstance"],
  manages: (pod) => isOwnedBy(pod, "kubevirt.io", "VirtualMachineInstance"),
  objectOf: (state, { namespace, owner }) => state.get("VirtualMachineInstance", keyOf(namespace, owner?.name ?? "")),
  reaction: (_state, _pod, machine) => reactionOf(machine),
  ending: (machine) =>
    machine && !reactionOf(machine)
      ? {
          loss: `KubeVirt shuts machine ${machine.name} down and does not migrate it. Its run strategy decides whether it boots again.`,
          remedy: "Give it the eviction strategy LiveMigrate and disks that can migrate, or accept the shutdown.",
        }
      : undefined,
  scratch: /./,
  signal: /evacuation/i,
};
