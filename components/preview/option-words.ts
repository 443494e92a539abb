import { FLAGS } from "@/lib/api/command";
import type { Options } from "@/lib/api/options";

export interface Control {
  kind: "toggle" | "text" | "number" | "seconds" | "minutes";
  label: string;
  hint?: string;
  /** What holds while it is empty. */
  unset?: string;
}

const toggle = (label: string, hint: string): Control => ({ kind: "toggle", label, hint });
const seconds = (label: string, unset?: string): Control => ({ kind: "seconds", label, unset });
const text = (label: string, unset: string): Control => ({ kind: "text", label, unset });

/** The dashboard's name for each option that has a control of its own. */
export const CONTROLS = {
  surge: toggle("Surge", "Start the replacement of a workload's only replica first, where that is safe."),
  deleteEmptyDirData: toggle("Delete emptyDir data", "What pods keep there is lost."),
  force: toggle("Delete unmanaged pods", "Nothing will recreate them."),
  disableEviction: toggle("Bypass disruption budgets", "Delete pods instead of evicting them."),
  allowShrink: toggle("Let the pool shrink", "Go on when a node is deleted and no successor joins."),
  parallel: { kind: "number", label: "Nodes at once" },
  waitForJobsSeconds: { kind: "minutes", label: "Wait for Jobs", unset: "Do not wait" },
  waitForSelector: text("Also wait for pods that match", "Label selector"),
  podSelector: text("Only pods that match", "Label selector"),
  gracePeriodSeconds: seconds("Grace period", "Each pod's own"),
  timeoutSeconds: seconds("Timeout for a node", "None"),
  recoveryTimeoutSeconds: seconds("Wait for replacements"),
  skipWaitForDeleteTimeoutSeconds: seconds("Skip pods terminating for", "Never"),
  leaveLoadBalancersSeconds: seconds("Leave load balancers for", "Stay in them"),
  expectKernelVersion: text("Expected kernel version", "Any"),
  expectKubeletVersion: text("Expected kubelet version", "Any"),
  soakSeconds: seconds("Stay healthy for"),
  nodeTimeoutSeconds: seconds("Time to come back"),
} satisfies Partial<Record<keyof Options, Control>>;

export type Controlled = keyof typeof CONTROLS;

const BY_FLAG = new Map<string, Controlled>((Object.keys(CONTROLS) as Controlled[]).map((name) => [FLAGS[name], name]));

const FLAG = /(?<![\w-])--[a-z][a-z-]*/g;
const WITH_VERB = /(?:\b([Aa]dd|[Gg]ive|[Uu]se|[Ll]eave) |(?<![\w-]))(--[a-z][a-z-]*)( out\b)?/g;

export const optionsNamedIn = (sentence: string): (Controlled | "pace")[] => [
  ...new Set(sentence.match(FLAG)?.flatMap((flag) => (flag === FLAGS.pace ? "pace" : (BY_FLAG.get(flag) ?? [])))),
];

/** The server words things for a terminal. A flag that starts Sluice itself has no control here, and stays. */
export const inPageWords = (sentence: string): string =>
  sentence
    .replace(/--pace (careful|fast)\b/g, "the $1 pace")
    .replace(WITH_VERB, (whole, verb: string | undefined, flag: string, out: string | undefined) => {
      const option = BY_FLAG.get(flag);
      if (!option) return whole;
      const { kind, label } = CONTROLS[option];
      const name = label.includes(" ") ? `“${label}”` : label;
      if (!verb) return name + (out ?? "");
      const [on, off] = kind === "toggle" ? ["Turn on", "Turn off"] : ["Set", "Clear"];
      const action = out ? off : on;
      return `${/^[A-Z]/.test(verb) ? action : action.toLowerCase()} ${name}`;
    });
