import type { RunPatch, RunPod, RunView, RunWorkload } from "@/lib/api/runs";
import type { RunRecord } from "./journal";
import type { RunLog } from "./run-log";
import { viewOf } from "./view";

/** A run at one moment, ready to be compared with another. */
export interface Frame {
  version: string;
  view: RunView;
  /** Each pod and workload as JSON. */
  parts: Map<string, string>;
}

const identify = (part: RunPod | RunWorkload): string =>
  "uid" in part ? `pod ${part.uid}` : `workload ${part.workload.uid}`;

const latest = new WeakMap<RunLog, Frame>();

/** It is made once, however many are watching. */
export function frameOf(log: RunLog, record: RunRecord): Frame {
  const version = JSON.stringify([log.lastId, log.problem, record.attended]);
  const known = latest.get(log);
  if (known?.version === version) return known;
  const view = viewOf(log, record);
  const parts = new Map([...view.pods, ...view.workloads].map((part) => [identify(part), JSON.stringify(part)]));
  const frame = { version, view, parts };
  latest.set(log, frame);
  return frame;
}

export function patchBetween(before: Frame | undefined, { view, parts }: Frame): RunPatch {
  // A patch cannot take anything away, and a pod that was foreseen on a later node may have left by itself.
  if (!before || [...before.parts.keys()].some((key) => !parts.has(key))) return { ...view, reset: true };
  const isNews = (part: RunPod | RunWorkload): boolean =>
    before.parts.get(identify(part)) !== parts.get(identify(part));
  return { ...view, reset: false, pods: view.pods.filter(isNews), workloads: view.workloads.filter(isNews) };
}
