import { fullName } from "@/lib/api/preview-tables";
import { timeLeft } from "@/lib/api/record";
import type { RunPod, RunView } from "@/lib/api/runs";
import { table } from "../terminal/table";
import { dim, styled, type Line, type Span } from "../terminal/text";
import { coloured, duration } from "./format";

const BAR_WIDTH = 20;
const MOST_NODES = 4;
const MOST_PODS = 8;

/** What goes on right now, short enough for any terminal. */
export function progressLines(run: RunView, now: number): Line[] {
  const { pods, gone, replaced, fraction } = run.progress;
  const filled = Math.round(fraction * BAR_WIDTH);
  const nodes = run.nodes.filter(({ phase }) => !["waiting", "done", "skipped"].includes(phase));
  const done = run.nodes.filter(({ phase }) => phase === "done").length;
  const open = run.pods.filter((pod) => pod.wait).sort((a, b) => urgency(b) - urgency(a));
  const down = run.workloads.flatMap(({ workload, outages }) => {
    const outage = outages.find(({ to }) => to === undefined);
    return outage
      ? [[fullName(workload), styled("red", `has had no Ready replica for ${duration(now - outage.from)}`)]]
      : [];
  });
  const rows = [...down, ...open.map((pod) => [fullName(pod), podState(pod)])];
  return [
    "",
    [
      coloured(run.state),
      ` ${"█".repeat(filled)}`,
      dim("░".repeat(BAR_WIDTH - filled)),
      ` ${gone}/${pods} pods gone, ${replaced} replaced`,
      run.nodes.length > 1 ? `, ${done}/${run.nodes.length} nodes` : "",
      dim(`  ${duration(now - (run.startedAt ?? run.createdAt))}`),
    ],
    dim(timeLeft(run, now)),
    ...(run.state === "running" ? [] : [run.message]),
    ...table(
      [],
      [
        ...nodes
          .slice(0, MOST_NODES)
          .map(({ name, phase, message = "" }) => [name, coloured(phase, `${phase}. ${message}`)]),
        ...rows.slice(0, MOST_PODS),
      ],
    ),
    ...(rows.length > MOST_PODS ? [dim(`and ${rows.length - MOST_PODS} more`)] : []),
  ];
}

const urgency = ({ wait, status }: RunPod): number => (wait?.stuck ? 2 : status === "waiting" ? 0 : 1);

export const podState = ({ wait, status }: RunPod): Span =>
  wait ? styled(wait.stuck ? "red" : "dim", wait.message) : status;
