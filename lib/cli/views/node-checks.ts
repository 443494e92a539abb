import { gateOutcome, holdsUp } from "@/lib/api/gates";
import { describeJob, jobCommand } from "@/lib/api/jobs";
import type { RunNode } from "@/lib/api/runs";
import { bold, dim, styled, type Line } from "../terminal/text";

const VERSIONS = [
  ["kernel", "kernelVersion"],
  ["kubelet", "kubeletVersion"],
  ["system", "osImage"],
] as const;

/** What a roll has changed on a node, and how it knows. Nothing for a node that has not got so far. */
export function nodeCheckLines({ name, successor, before, after, rebooted, gates, exec, job }: RunNode): Line[] {
  const log = job && jobCommand(job);
  const versions = VERSIONS.flatMap(([label, field]) => {
    const [was, is] = [before?.[field], after?.[field]];
    return after && (was || is)
      ? `  ${label}: ${was ?? "unknown"}${was === is ? ", unchanged" : ` -> ${is ?? "unknown"}`}`
      : [];
  });
  const passed = gates.filter(({ problem }) => problem === undefined).map((gate) => gate.name);
  const lines: Line[] = [
    ...versions,
    ...(rebooted === undefined ? [] : [`  rebooted: ${rebooted ? "yes" : "no"}`]),
    ...(exec
      ? [`  command: ${exec.exitStatus === null ? "did not exit by itself" : `exited with ${exec.exitStatus}`}`]
      : []),
    ...(job ? [`  ${describeJob(job)}`] : []),
    ...(log ? [styled("cyan", `    ${log}`)] : []),
    ...(exec?.output ? exec.output.split("\n").map((line) => dim(`    ${line}`)) : []),
    ...(passed.length > 0 ? [`  gates passed: ${passed.join(", ")}`] : []),
    ...gates
      .filter(({ problem }) => problem !== undefined)
      .map((gate) => styled(holdsUp(gate) ? "yellow" : "dim", `  gate ${gate.name} ${gateOutcome(gate)}`)),
  ];
  return lines.length > 0 ? [bold(successor ? `${name}, replaced by ${successor}` : name), ...lines, ""] : [];
}
