import { Option } from "commander";
import { MAX_NODES_PER_REQUEST, type Options, type OptionsInput } from "@/lib/api/options";
import { filled, inGroup, integer, seconds, toggle, valued } from "./values";

export interface DrainFlags {
  force?: boolean;
  deleteEmptydirData?: boolean;
  gracePeriod?: number;
  podSelector?: string;
  disableEviction?: boolean;
  skipWaitForDeleteTimeout?: number;
  timeout?: number;
  dryRun?: "none" | "client" | "server";
  pace?: Options["pace"];
  surge?: boolean;
  parallel?: number;
  recoveryTimeout?: number;
  waitForJobs?: number;
  waitFor?: string;
  roll?: boolean;
  keepOrder?: boolean;
  untilReboot?: boolean;
  nodeTimeout?: number;
  maintenanceTimeout?: number;
  soak?: number;
  expectKernelVersion?: string;
  expectKubeletVersion?: string;
  allowShrink?: boolean;
  leaveLoadBalancers?: number;
}

export const drainOptions = (): Option[] => [
  ...inGroup("Keeping workloads serving:", [
    new Option("--pace <pace>", "careful moves a workload's replicas in steps; fast is kubectl's order")
      .choices(["careful", "fast"])
      .default("careful"),
    toggle("--surge", "where it is safe, start a replacement before taking an only replica"),
    valued("--parallel <count>", "nodes in progress at once (default: 1)", integer(1, MAX_NODES_PER_REQUEST)),
    valued("--recovery-timeout <duration>", "the wait for a replacement to be Ready (default: 10m)", seconds),
    valued("--wait-for-jobs <duration>", "let pods that run to completion finish; then pause", seconds),
    valued("--wait-for <selector>", "let these pods finish too (default wait: 1h)", filled),
    valued("--node-timeout <duration>", "the wait for a node to be healthy, or for a gate (default: 15m)", seconds),
    valued("--leave-load-balancers <duration>", "label each node out of load balancers, and wait this long", seconds),
  ]),
  ...inGroup("As in kubectl drain:", [
    toggle("--force", "also take pods that nothing will replace"),
    toggle("--delete-emptydir-data", "also take pods with emptyDir volumes, losing that data"),
    valued("--grace-period <seconds>", "for each pod to stop; negative for the pod's own", integer()),
    new Option("--pod-selector <selector>", "take only pods with these labels"),
    toggle("--disable-eviction", "delete pods, bypassing disruption budgets"),
    valued("--skip-wait-for-delete-timeout <seconds>", "do not wait for pods terminating this long", integer()),
    valued("--timeout <duration>", "give up on a node after this long; 0 for never", seconds),
    toggle("--ignore-daemonsets", "changes nothing: daemon pods always stay"),
    new Option("--dry-run [strategy]", "only preview; client leaves out the API server's check")
      .choices(["none", "client", "server"])
      .preset("client"),
  ]),
];

export const rollOptions = (): Option[] =>
  inGroup("Rolling:", [
    toggle("--keep-order", "take the nodes in the order given, not the least harmful one"),
    toggle("--until-reboot", "a reboot or replacement of the node also ends its maintenance"),
    valued("--maintenance-timeout <duration>", "how long --exec may run; then pause (default: 1h)", seconds),
    valued("--soak <duration>", "how long a node must stay healthy before the next begins", seconds),
    valued("--expect-kernel-version <version>", "pause if a node comes back with another", filled),
    valued("--expect-kubelet-version <version>", "pause if a node comes back with another", filled),
    toggle("--allow-shrink", "go on when a node is deleted and no successor joins"),
  ]);

export function optionsFrom(flags: DrainFlags): OptionsInput {
  const { force, disableEviction, pace, surge, parallel, roll, gracePeriod = -1, skipWaitForDeleteTimeout = 0 } = flags;
  return {
    force,
    deleteEmptyDirData: flags.deleteEmptydirData,
    gracePeriodSeconds: gracePeriod < 0 ? undefined : gracePeriod,
    podSelector: flags.podSelector || undefined,
    disableEviction,
    skipWaitForDeleteTimeoutSeconds: skipWaitForDeleteTimeout > 0 ? skipWaitForDeleteTimeout : undefined,
    timeoutSeconds: flags.timeout || undefined,
    pace,
    surge,
    parallel,
    recoveryTimeoutSeconds: flags.recoveryTimeout,
    waitForJobsSeconds: flags.waitForJobs || undefined,
    waitForSelector: flags.waitFor,
    roll,
    order: flags.keepOrder ? "given" : "planned",
    maintenanceEnds: flags.untilReboot ? "reboot" : "manual",
    nodeTimeoutSeconds: flags.nodeTimeout,
    maintenanceTimeoutSeconds: flags.maintenanceTimeout,
    soakSeconds: flags.soak,
    expectKernelVersion: flags.expectKernelVersion,
    expectKubeletVersion: flags.expectKubeletVersion,
    allowShrink: flags.allowShrink,
    leaveLoadBalancersSeconds: flags.leaveLoadBalancers,
  };
}
