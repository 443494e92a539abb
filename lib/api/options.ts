import { z } from "zod";
import * as kinds from "./option-kinds";
import type { Kind, OptionValue } from "./option-kinds";

const MAX_NODES_PER_REQUEST = 5000;

const ROLLS = ["preview", "roll"] as const;
const DRAINS = ["preview", "drain"] as const;
const RUNS = [...ROLLS, "drain"] as const;
const ALL = [...RUNS, "check"] as const;
export type OptionCommand = (typeof ALL)[number];

export interface OptionRow extends Kind {
  flag: string;
  /** The commands on which it has a bearing. */
  commands: readonly OptionCommand[];
  /** `common` is what most people need. The page leaves out a row without a group, which has a control elsewhere. */
  group?: "common" | "work" | "health" | "more";
  /** Its name on the page. */
  label: string;
  /** For the help, the API's description and the page. */
  help: string;
  /** What holds without it, where it has no default. */
  unset?: string;
}

/** Each row gives a flag and its help, a key of the API, a field of the page, and a parameter of its link. */
const TABLE = {
  pace: {
    ...kinds.choice("careful", "fast"),
    flag: "--pace",
    commands: ALL,
    group: "common",
    label: "Pace",
    help: "Careful moves replicas in steps that keep each workload serving. Fast is kubectl's order: all that budgets allow, at once.",
  },
  parallel: {
    ...kinds.amount(MAX_NODES_PER_REQUEST),
    flag: "--parallel",
    commands: RUNS,
    group: "common",
    label: "Nodes at once",
    help: "How many nodes are in progress at once.",
  },
  jobFrom: {
    ...kinds.cronJob,
    flag: "--job-from",
    commands: ROLLS,
    label: "Maintenance",
    help: "Each node's maintenance is a Job from this suspended CronJob's template, run once on that node.",
    unset: "By hand",
  },
  maintenanceEnds: {
    ...kinds.either("manual", "reboot"),
    flag: "--until-reboot",
    commands: ROLLS,
    group: "common",
    label: "Go on after a reboot",
    help: "A new boot ID or a replaced node also ends a node's maintenance.",
  },
  surge: {
    ...kinds.toggle,
    flag: "--surge",
    commands: ALL,
    group: "common",
    label: "Surge",
    help: "Start the replacement of a workload's only replica first, where that is safe.",
  },
  deleteEmptyDirData: {
    ...kinds.toggle,
    flag: "--delete-emptydir-data",
    commands: RUNS,
    group: "common",
    label: "Delete emptyDir data",
    help: "Also take pods with emptyDir volumes. What they keep there is lost.",
  },
  force: {
    ...kinds.toggle,
    flag: "--force",
    commands: RUNS,
    group: "common",
    label: "Delete unmanaged pods",
    help: "Also take pods that nothing will recreate.",
  },
  waitForJobsSeconds: {
    ...kinds.limit,
    flag: "--wait-for-jobs",
    commands: ALL,
    group: "work",
    label: "Wait for Jobs",
    help: "After the cordon, let pods that run to completion finish. When the time is up, the run pauses.",
    unset: "Do not wait",
  },
  waitForSelector: {
    ...kinds.selector(),
    flag: "--wait-for",
    commands: ALL,
    group: "work",
    label: "Also wait for pods that match",
    help: "Let pods with these labels finish too. Alone, it waits an hour.",
  },
  disableEviction: {
    ...kinds.toggle,
    flag: "--disable-eviction",
    commands: ALL,
    group: "more",
    label: "Bypass disruption budgets",
    help: "Delete pods instead of evicting them, whatever their budgets allow.",
  },
  gracePeriodSeconds: {
    ...kinds.gracePeriod,
    flag: "--grace-period",
    commands: ALL,
    group: "more",
    label: "Grace period",
    help: "The seconds that each pod gets to stop. Negative: its own.",
    unset: "Each pod's own",
  },
  podSelector: {
    ...kinds.selector("any"),
    flag: "--pod-selector",
    commands: ALL,
    group: "more",
    label: "Only pods that match",
    help: "Take only pods with these labels.",
    unset: "Every pod",
  },
  timeoutSeconds: {
    ...kinds.limit,
    flag: "--timeout",
    commands: ALL,
    group: "more",
    label: "Timeout for a node",
    help: "Give up on emptying a node after this long. 0: never.",
    unset: "None",
  },
  recoveryTimeoutSeconds: {
    ...kinds.duration(600),
    flag: "--recovery-timeout",
    commands: ALL,
    group: "more",
    label: "Wait for replacements",
    help: "How long a replacement may take to be Ready.",
  },
  skipWaitForDeleteTimeoutSeconds: {
    ...kinds.plainLimit,
    flag: "--skip-wait-for-delete-timeout",
    commands: ALL,
    group: "more",
    label: "Skip pods terminating for",
    help: "Do not wait for pods that have been terminating this many seconds. 0: wait for all.",
    unset: "Never",
  },
  deadlineSeconds: {
    ...kinds.limit,
    flag: "--deadline",
    commands: DRAINS,
    group: "more",
    label: "The node is lost in",
    help: "The node is lost this long after the start. The run does not queue, and hurries when time is short. It passes no budget.",
    unset: "No deadline",
  },
  poweredOff: {
    ...kinds.toggle,
    flag: "--powered-off",
    commands: DRAINS,
    group: "more",
    label: "The machine is off",
    help: "You confirm that the machine is off. It is marked out of service, and Kubernetes frees its pods and volumes.",
  },
  leaveLoadBalancersSeconds: {
    ...kinds.optionalDuration,
    flag: "--leave-load-balancers",
    commands: RUNS,
    group: "more",
    label: "Leave load balancers for",
    help: "Label each node out of external load balancers, and wait this long.",
    unset: "Stay in them",
  },
  nodeTimeoutSeconds: {
    ...kinds.duration(900),
    flag: "--node-timeout",
    commands: RUNS,
    group: "more",
    label: "Wait for a node or a gate",
    help: "How long a node may take to be back and healthy, or a gate to pass. Then the run pauses.",
  },
  maintenanceTimeoutSeconds: {
    ...kinds.duration(3600),
    flag: "--maintenance-timeout",
    commands: ROLLS,
    group: "health",
    label: "Time for maintenance",
    help: "How long a maintenance command or Job may run. Then the roll pauses, and nothing is killed.",
  },
  expectKernelVersion: {
    ...kinds.version,
    flag: "--expect-kernel-version",
    commands: ROLLS,
    group: "health",
    label: "Expected kernel version",
    help: "Pause if a node comes back with another kernel.",
    unset: "Any",
  },
  expectKubeletVersion: {
    ...kinds.version,
    flag: "--expect-kubelet-version",
    commands: ROLLS,
    group: "health",
    label: "Expected kubelet version",
    help: "Pause if a node comes back with another kubelet.",
    unset: "Any",
  },
  soakSeconds: {
    ...kinds.duration(0),
    flag: "--soak",
    commands: ROLLS,
    group: "health",
    label: "Stay healthy for",
    help: "How long a returned node must stay healthy before the next begins.",
  },
  stopAfterSeconds: {
    ...kinds.limit,
    flag: "--stop-after",
    commands: ROLLS,
    group: "health",
    label: "Begin no node after",
    help: "No node begins later than this after the start. One that has begun is seen through.",
    unset: "No limit",
  },
  allowShrink: {
    ...kinds.toggle,
    flag: "--allow-shrink",
    commands: ROLLS,
    group: "health",
    label: "Let the pool shrink",
    help: "Go on when a node is deleted and no successor joins.",
  },
  order: {
    ...kinds.either("planned", "given"),
    flag: "--keep-order",
    commands: ROLLS,
    label: "Keep the order",
    help: "Take the nodes in the order given, not the least harmful one.",
  },
  roll: {
    ...kinds.toggle,
    flag: "--roll",
    commands: ["preview", "check"],
    label: "Roll",
    help: "A roll: each node goes through drain, maintenance and uncordon before the next.",
  },
} satisfies Record<string, OptionRow>;

export type OptionName = keyof typeof TABLE;
export const OPTIONS: Record<OptionName, OptionRow> = TABLE;
export const OPTION_NAMES = Object.keys(TABLE) as OptionName[];

export const optionsSchema = z.strictObject(
  Object.fromEntries(OPTION_NAMES.map((name) => [name, OPTIONS[name].schema.describe(OPTIONS[name].help)])) as {
    [Name in OptionName]: (typeof TABLE)[Name]["schema"];
  },
);
export type Options = z.infer<typeof optionsSchema>;
export type OptionsInput = z.input<typeof optionsSchema>;

export const DEFAULT_OPTIONS: Options = optionsSchema.parse({});

/** Whether a drain, or a roll, heeds it. */
export const bearsOn = (name: OptionName, { roll }: OptionsInput): boolean =>
  OPTIONS[name].commands.includes(roll ? "roll" : "drain");

export type Reading = { value?: OptionValue; problem?: string };

function judged({ schema, read }: Kind, text: string): Reading {
  const { data, error } = schema.safeParse(read(text));
  return { value: data, problem: error?.issues[0]?.message };
}

/** The text after a flag. */
export function readFlag(name: OptionName, text: string): Reading {
  const row = OPTIONS[name];
  if (!row.whenOn) return judged(row, text);
  const { value, problem } = judged(kinds.toggle, text);
  return { value: value ? row.whenOn : DEFAULT_OPTIONS[name], problem };
}

/** The text of a link's parameter or a field. These go by the API's names, so a bare number is in seconds. */
export function readParameter(name: OptionName, text: string): Reading {
  const row = OPTIONS[name];
  return judged(row, row.argument === "duration" && kinds.isNumber(text) ? `${text}s` : text);
}

/** As a person would type it. */
export const optionText = (name: OptionName, value: OptionValue): string =>
  (typeof value === "number" && OPTIONS[name].write?.(value)) || `${value}`;

export const nodeNamesSchema = z
  .array(z.string().min(1).max(253))
  .min(1, "Name at least one node.")
  .max(MAX_NODES_PER_REQUEST, `Name at most ${MAX_NODES_PER_REQUEST} nodes.`);

export const reasonSchema = z.string().trim().max(500);
