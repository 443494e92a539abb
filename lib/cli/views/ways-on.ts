import { listed } from "@/lib/api/common";
import { fullName } from "@/lib/api/preview-tables";
import type { RunPod, RunView, WayOut } from "@/lib/api/runs";
import type { Hint } from "../run/hints";
import { table } from "../terminal/table";
import { styled, type Line } from "../terminal/text";

const commandTable = (ways: string[][]): Line[] =>
  table(
    [],
    ways.map(([purpose = "", command = ""]) => [`  ${purpose}:`, styled("cyan", command)]),
  );

export const WAYS_OUT: Record<WayOut, (pod: string) => string> = {
  skip: (pod) => `leave ${pod} on the node`,
  evict: (pod) => `evict ${pod} too`,
  delete: (pod) => `delete ${pod} past any budget`,
  "force-delete": (pod) => `force-delete ${pod}, which may still be running`,
};

/** Nothing for a pod that is not stuck. */
export function stuckLines(id: string, pod: RunPod, hint: Hint): Line[] {
  if (!pod.wait?.stuck || !pod.wait.waysOut.length) return [];
  const name = fullName(pod);
  return [
    `${name} is stuck. Its ways out:`,
    ...commandTable(pod.wait.waysOut.map((way) => [`to ${WAYS_OUT[way]("it")}`, hint("unstick", way, id, name)])),
  ];
}

export const maintenanceLines = (id: string, node: string, hint: Hint): Line[] =>
  commandTable([[`when ${node} is done`, hint("maintenance", "done", id, node)]]);

/** For a run that this process leaves unfinished. */
export function waysOnLines(run: RunView, hint: Hint, exec: string | undefined): Line[] {
  const cordoned = run.nodes.filter((node) => node.cordoned).map(({ name }) => name);
  const failed = run.nodes.filter(({ phase, actions }) => phase === "failed" && actions.includes("skip"));
  const again = [...(run.unaccepted.length ? ["--yes"] : []), ...(exec ? ["--exec", exec] : [])];
  return [
    cordoned.length ? `Still cordoned: ${listed(cordoned, Infinity)}.` : "No node is cordoned by this run.",
    ...(run.rehearsal ? ["A rehearsal ends with its process. On a real cluster, these would be the ways on:"] : []),
    ...commandTable([
      [failed.length ? "to retry and go on" : "to go on", hint("resume", run.id, ...again)],
      ...run.nodes
        .filter(({ actions, exec, execBegun }) => actions.includes("retry") && (execBegun ?? exec?.exitStatus === 0))
        .filter(({ after }) => !after)
        .map(({ name }) => [`to run the command again for ${name}`, hint("maintenance", "retry", run.id, name)]),
      ...failed
        .filter(({ job, after }) => job && job.status !== "failed" && !after)
        .map(({ name }) => [`to make a new Job for ${name}`, hint("maintenance", "retry", run.id, name)]),
      ...failed.map(({ name }) => [`to skip ${name} first`, hint("maintenance", "skip", run.id, name)]),
      ...run.nodes
        .filter(({ actions }) => actions.includes("waive"))
        .map(({ name }) => [`to waive the gates of ${name}`, hint("maintenance", "waive", run.id, name)]),
      [run.nodes.some(({ unfit }) => unfit) ? "to cancel" : "to cancel and uncordon", hint("cancel", run.id)],
    ]),
  ];
}
