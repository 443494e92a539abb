import { listed } from "@/lib/api/common";
import type { NodeProgress } from "../run";
import type { Gate } from "./gate";

/** An older "all clear" says nothing of now. */
const FRESH_MS = 10_000;

/** Holds while a gate query returns a series, and also while Prometheus does not answer. */
export const alarms: Gate<NodeProgress> = {
  name: "alarms",
  applies: ({ alarms, run }) => alarms !== undefined || run.hasAlarms === true,
  problem({ alarms, run, now }) {
    if (!alarms) return "Prometheus has guarded this run so far, and this process has no --prometheus-url.";
    if (alarms.error) return `Prometheus cannot be asked: ${alarms.error}.`;
    if (alarms.firing.length > 0) return `Prometheus reports ${listed(alarms.firing)}.`;
    const isFresh = alarms.askedAt >= Math.max(now - FRESH_MS, run.activeSince, run.lastNodeEndedAt ?? 0);
    return isFresh ? undefined : "Prometheus has yet to answer.";
  },
};
