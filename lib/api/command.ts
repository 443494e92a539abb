import { optionsSchema, type Options } from "./options";
import type { Preview } from "./preview";

const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/u;

const asBytes = (text: string): string =>
  Array.from(new TextEncoder().encode(text), (byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");

/** One argument of a POSIX shell, whatever it holds. Control characters are spelt out, since a terminal obeys them when pasted. */
export function shellWord(text: string): string {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text)) return text;
  if (UNPRINTABLE.test(text)) return `$'${text.replace(/[^\w ./-]+/g, asBytes)}'`;
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export const shellLine = (...words: readonly string[]): string => words.map(shellWord).join(" ");

const DEFAULTS = optionsSchema.parse({});

export const FLAGS = {
  force: "--force",
  deleteEmptyDirData: "--delete-emptydir-data",
  surge: "--surge",
  disableEviction: "--disable-eviction",
  pace: "--pace",
  parallel: "--parallel",
  gracePeriodSeconds: "--grace-period",
  podSelector: "--pod-selector",
  skipWaitForDeleteTimeoutSeconds: "--skip-wait-for-delete-timeout",
  timeoutSeconds: "--timeout",
  waitForJobsSeconds: "--wait-for-jobs",
  waitForSelector: "--wait-for",
  recoveryTimeoutSeconds: "--recovery-timeout",
  order: "--keep-order",
  maintenanceEnds: "--until-reboot",
  maintenanceTimeoutSeconds: "--maintenance-timeout",
  nodeTimeoutSeconds: "--node-timeout",
  soakSeconds: "--soak",
  expectKernelVersion: "--expect-kernel-version",
  expectKubeletVersion: "--expect-kubelet-version",
  allowShrink: "--allow-shrink",
  leaveLoadBalancersSeconds: "--leave-load-balancers",
} as const satisfies Record<Exclude<keyof Options, "roll">, string>;

const ROLL_ONLY: readonly (keyof Options)[] = [
  "order",
  "maintenanceEnds",
  "maintenanceTimeoutSeconds",
  "soakSeconds",
  "expectKernelVersion",
  "expectKubeletVersion",
  "allowShrink",
];
/** kubectl takes these as plain numbers. */
const WITHOUT_UNIT: readonly (keyof Options)[] = ["gracePeriodSeconds", "skipWaitForDeleteTimeoutSeconds"];

function flagWords(options: Options, option: keyof typeof FLAGS): string[] {
  const [flag, value] = [FLAGS[option], options[option]];
  if (value === undefined || value === "" || value === DEFAULTS[option]) return [];
  if (!options.roll && ROLL_ONLY.includes(option)) return [];
  if (option === "order" || option === "maintenanceEnds") return [flag];
  if (option.endsWith("Seconds") && !WITHOUT_UNIT.includes(option)) return [flag, `${value}s`];
  if (typeof value === "number") return value < 0 ? [] : [flag, `${Math.ceil(value)}`];
  return value === true ? [flag] : [flag, `${value}`];
}

/** The command line that does what was previewed. */
export function commandFor({ nodes, options }: Pick<Preview, "nodes" | "options">, context?: string): string {
  const flags = (Object.keys(FLAGS) as (keyof typeof FLAGS)[]).flatMap((option) => flagWords(options, option));
  return shellLine(
    "sluice",
    options.roll ? "roll" : "drain",
    ...nodes,
    ...(context ? ["--context", context] : []),
    ...flags,
  );
}
