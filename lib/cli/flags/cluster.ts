import { Option } from "commander";
import { SluiceError } from "@/lib/api/errors";
import type { Settings } from "@/lib/operations/sluice";
import { progressOf } from "../terminal/status-line";
import { each, filled, inGroup, integer, list, valued } from "./values";
import { autoscaledOption } from "./what-if";

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
  snapshot?: string[];
  dataDir?: string;
  chunkSize?: number;
  ownerLabel?: string;
  schedulerName?: string[];
  scratch?: string[];
  autoscaled?: Settings["autoscaled"];
  prometheusUrl?: string;
  prometheusTokenFile?: string;
  gate?: string[];
  notifyUrl?: string;
  notifyFormat?: "json" | "slack";
}

/** Every command takes these. */
export const clusterOptions = (): Option[] =>
  inGroup("Cluster:", [
    new Option("--kubeconfig <file>", "by default $KUBECONFIG, ~/.kube/config or the pod's own account"),
    new Option("--context <name>", "by default the kubeconfig's current context"),
    valued("--snapshot <path>", "rehearse on a saved cluster: a file, a folder, or - for stdin; repeatable", each),
    valued("--data-dir <folder>", "where the history is kept", filled).env("SLUICE_DATA_DIR"),
    valued("--chunk-size <count>", "objects per page of a list; 0 for no paging (default: 500)", integer(0)),
  ]);

export const predictionOptions = (): Option[] =>
  inGroup("Cluster:", [
    new Option("--owner-label <key>", "the label that says who to tell about a workload").env("SLUICE_OWNER_LABEL"),
    valued("--scheduler-name <names>", "schedulers that filter like the default one", list).env(
      "SLUICE_SCHEDULER_NAMES",
    ),
    valued(
      "--scratch <name-or-path>",
      "volumes of this name, or mounted only under this path, hold nothing of value",
      (text, previous?: string[]) => list(filled(text), previous),
    ).env("SLUICE_SCRATCH"),
    autoscaledOption(),
  ]);

/** Those of them that a verdict rests on, for a command that has to reach the same one. */
export const predictionWords = ({ schedulerName = [], scratch = [], autoscaled = [] }: ClusterFlags): string[] => [
  ...schedulerName.map((name) => `--scheduler-name=${name}`),
  ...scratch.map((name) => `--scratch=${name}`),
  ...autoscaled.map(({ name, max }) => `--autoscaled=${max === undefined ? name : `${name}=${max}`}`),
];

/** For a process that may carry runs out. */
export const notifyOptions = (): Option[] => [
  ...inGroup("Notifications:", [
    new Option("--notify-url <url>", "a webhook to tell when a run starts, needs a person or ends").env(
      "SLUICE_NOTIFY_URL",
    ),
    new Option("--notify-format <format>", "the webhook's format; json unless given")
      .choices(["json", "slack"])
      .env("SLUICE_NOTIFY_FORMAT"),
  ]),
  ...inGroup("The cluster's alarms:", [
    new Option("--prometheus-url <url>", "no node begins while a gate returns a series, or cannot be asked").env(
      "SLUICE_PROMETHEUS_URL",
    ),
    valued(
      "--prometheus-token-file <file>",
      "a bearer token for Prometheus, or set SLUICE_PROMETHEUS_TOKEN",
      filled,
    ).env("SLUICE_PROMETHEUS_TOKEN_FILE"),
    valued(
      "--gate <promql>",
      "a query that holds nodes back; repeatable (default: critical alerts that are firing)",
      each,
    ).env("SLUICE_GATE"),
  ]),
];

/** Checked here, since commander would repeat the value, which may hold a secret. */
function urlOf(flag: string, text: string): string {
  if (/^https?:$/.test(URL.parse(text)?.protocol ?? "")) return text;
  throw new SluiceError("invalid", `The value of ${flag} is not a URL; give one that begins with https:// or http://.`);
}

export function settingsFrom(flags: ClusterFlags): Settings {
  const { POD_NAMESPACE, POD_NAME, SLUICE_PROMETHEUS_TOKEN: token, SLUICE_PROMETHEUS_TENANT: tenant } = process.env;
  const { notifyUrl, notifyFormat: format = "json", prometheusUrl, gate: gates } = flags;
  if (gates && !prometheusUrl)
    throw new SluiceError("invalid", "--gate needs a Prometheus to ask: give --prometheus-url too.");
  return {
    // To kubectl, these two are not set when they are empty.
    kubeconfig: flags.kubeconfig || undefined,
    context: flags.context || undefined,
    snapshot: flags.snapshot,
    dataDir: flags.dataDir,
    chunkSize: flags.chunkSize,
    ownerLabel: flags.ownerLabel,
    schedulers: flags.schedulerName,
    scratch: flags.scratch,
    autoscaled: flags.autoscaled,
    ownPod: POD_NAMESPACE && POD_NAME ? `${POD_NAMESPACE}/${POD_NAME}` : undefined,
    notify: notifyUrl ? { url: urlOf("--notify-url", notifyUrl), format } : undefined,
    prometheus: prometheusUrl
      ? { url: urlOf("--prometheus-url", prometheusUrl), gates, token, tokenFile: flags.prometheusTokenFile, tenant }
      : undefined,
    onProgress: progressOf("Reading the snapshot"),
  };
}
