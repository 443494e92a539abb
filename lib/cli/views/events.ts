import type { GateName } from "@/lib/api/gates";
import type { RunEventView } from "@/lib/api/runs";
import type { RunEvent } from "@/lib/drain/events";
import { dim, styled, type Line } from "../terminal/text";
import { clockTime } from "./format";

/** Leaves out bookkeeping, what the last line says anyway, and, with a live view, what that shows. */
function isNews(event: RunEvent, live: boolean): boolean {
  switch (event.type) {
    case "created":
    case "started":
    case "requested":
    case "workload-tracked":
    case "replacement-created":
    case "maintenance-attended":
    case "ending":
    case "ended":
      return false;
    case "paused":
      return event.by !== undefined;
    case "answered":
      return event.result.outcome === "done" && !["patch-node", "confirm-empty"].includes(event.step.action);
    case "pod-waiting":
      return event.wait !== undefined && (event.wait.stuck || !live);
    case "workload-ready":
      return event.ready === 0;
    default:
      return true;
  }
}

/** The gates that do not fail for a moment in every healthy roll. */
const TELLING: readonly GateName[] = ["urgent-drain", "alarms", "control-plane", "operators", "versions"];

/** A roll moves too many pods to name. It says how each node gets on, and what a person has to know. */
function isNewsOfRoll(event: RunEvent, live: boolean): boolean {
  switch (event.type) {
    case "node-phase":
      return !live || ["done", "failed", "skipped"].includes(event.phase);
    case "node-gates":
      return !live && event.changes.some(({ name, problem }) => problem && TELLING.includes(name));
    case "pod-waiting":
      return event.wait?.stuck === true;
    case "workload-ready":
      return event.ready === 0;
    case "job-changed":
      return !live;
    case "nodes-added":
      return event.nodes.length > 0;
    case "queued":
    case "cluster-lost":
    case "cluster-back":
    case "interrupted":
    case "node-left-out":
    case "node-uncordoned":
    case "node-replaced":
    case "drain-restarted":
    case "pod-arrived":
    case "pod-not-awaited":
    case "surge-abandoned":
    case "notification-failed":
      return true;
    default:
      return "by" in event && event.by !== undefined && isNews(event, live);
  }
}

export function eventLines(view: RunEventView, { roll, live }: { roll: boolean; live: boolean }): Line[] {
  const event = view as RunEvent;
  if (!(roll ? isNewsOfRoll : isNews)(event, live)) return [];
  const alarming = event.type === "workload-ready" || (event.type === "pod-waiting" && event.wait?.stuck);
  return [[dim(`${clockTime(view.at)}  `), alarming ? styled("yellow", view.text) : view.text]];
}
