/**
 * github.com/kubevirt/kubevirt at d923fdb815: pkg/virt-api/webhooks/validating-webhook/admitters/pod-eviction-admitter.go.
 * Its webhook answers an eviction by the machine's strategy, which pkg/defaults fills in when the machine starts.
 * pkg/virt-controller/watch/migration/migration.go narrows the nodes that a migration may go to.
 */
import { keyOf, type Pod } from "../objects";
import type { Labels } from "../selector";
import type { ClusterState } from "../state";
import { isOwnedBy, owningPod } from "./members";
import type { VirtualMachineInstance } from "./objects";
import type { Operator, Reaction } from "./operator";

const [VENDOR, MODEL, FEATURE, RUNS_MODEL, HAS_FEATURE] = [
  "cpu-vendor",
  "host-model-cpu",
  "host-model-required-features",
  "cpu-model-migration",
  "cpu-feature",
].map((name) => `${name}.node.kubevirt.io/`);

/** The source's CPU vendor and, for a host-model machine, its model and features. An earlier migration's choice stands. */
function targetLabels(state: ClusterState, { node, spec }: Pod, { hasHostModel }: VirtualMachineInstance): Labels {
  const under = (labels: Labels, prefix = "", as = prefix): [string, string][] =>
    Object.entries(labels).flatMap(([key, value]) =>
      key.startsWith(prefix) ? [[key.replace(prefix, as), value]] : [],
    );
  const selects = (prefix?: string): boolean => under(spec.nodeSelector, prefix).length > 0;
  const source = state.get("Node", node ?? "")?.labels ?? {};
  const pinsModel = hasHostModel && !selects(RUNS_MODEL) && !selects(HAS_FEATURE);
  return Object.fromEntries([
    ...(selects(VENDOR) ? [] : under(source, VENDOR)),
    ...(pinsModel ? [...under(source, MODEL, RUNS_MODEL), ...under(source, FEATURE, HAS_FEATURE)] : []),
  ]);
}

function reactionOf(machine: VirtualMachineInstance, nodeSelector: Labels = {}): Reaction | undefined {
  const { name, evictionStrategy, notMigratable } = machine;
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
      nodeSelector,
      says: "KubeVirt migrates the running machine, to a node that has a CPU like its own and room for a second copy.",
      remedy: "Make room for it on another node of the same CPU vendor and model, or shut it down.",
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
  reaction: (state, pod, machine) => reactionOf(machine, targetLabels(state, pod, machine)),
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

/** The pod that holds a hot-plugged disk belongs to a launcher and ends with it. A migration's target gets its own. */
export const kubeVirtHotplug: Operator<Pod> = {
  name: "KubeVirt",
  reads: [],
  manages: ({ labels, owner }) => labels["kubevirt.io"] === "hotplug-disk" && owner?.kind === "Pod",
  objectOf: owningPod,
  reaction: (_state, _pod, { name }) => ({
    step: "wait",
    says: `KubeVirt keeps it for as long as ${name} runs.`,
    remedy: "Get its machine to leave the node first.",
  }),
  ending: () => ({}),
  scratch: /./,
  signal: /cannot evict hotplug pod/,
};
