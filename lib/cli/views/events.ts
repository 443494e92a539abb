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

export function eventLines(view: RunEventView, live: boolean): Line[] {
  const event = view as RunEvent;
  if (!isNews(event, live)) return [];
  const alarming = event.type === "workload-ready" || (event.type === "pod-waiting" && event.wait?.stuck);
  return [[dim(`${clockTime(view.at)}  `), alarming ? styled("yellow", view.text) : view.text]];
}
