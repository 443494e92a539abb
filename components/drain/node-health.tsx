import type { ReactNode } from "react";
import { CommandLine } from "@/components/ui/command-line";
import { VERDICTS, type Look } from "@/components/ui/look";
import { Name } from "@/components/ui/name";
import { Fold, Section } from "@/components/ui/section";
import { Status } from "@/components/ui/status";
import { holdsUp, type GateName, type GateResult } from "@/lib/api/gates";
import { describeJob, jobCommand, type NodeJob } from "@/lib/api/jobs";
import type { RunNode, RunView } from "@/lib/api/runs";

const LABELS: Record<GateName, string> = {
  alarms: "No alarms",
  operators: "Operators report health",
  "previous-nodes": "Previous nodes",
  "control-plane": "Control plane",
  services: "Services",
  "urgent-drain": "Urgent drains",
  ready: "Ready",
  kubelet: "Kubelet heard from",
  conditions: "Conditions",
  taints: "Taints",
  daemons: "Daemons",
  resources: "Resources",
  versions: "Versions",
  soak: "Soak",
};

const VERSIONS = { kernelVersion: "Kernel", kubeletVersion: "Kubelet", osImage: "OS" } as const;

function lookOf({ name, passed, waivedBy }: GateResult): Look {
  if (passed) return { ...VERDICTS.safe, label: LABELS[name] };
  return { ...VERDICTS.risky, label: `${LABELS[name]}: ${waivedBy ? `waived by ${waivedBy}` : "not passed"}` };
}

/** What each of a roll's nodes has proved. Those that need a look stay in view. */
export function NodeHealth({ run }: { run: RunView }): ReactNode {
  const nodes = run.nodes.filter(({ gates, exec, job }) => gates.length > 0 || exec || job);
  if (nodes.length === 0) return null;
  const isSettled = ({ phase, gates }: RunNode): boolean =>
    nodes.length > 3 && phase === "done" && gates.every(({ passed }) => passed);
  const settled = nodes.filter(isSettled);
  return (
    <Section title="Gates">
      <Evidence nodes={nodes.filter((node) => !isSettled(node))} />
      {settled.length > 0 && (
        <Fold label={`${settled.length} passed every gate`}>
          <Evidence nodes={settled} />
        </Fold>
      )}
    </Section>
  );
}

function Evidence({ nodes }: { nodes: RunNode[] }): ReactNode {
  if (nodes.length === 0) return null;
  return (
    <ul className="card divide-y">
      {nodes.map(({ name, successor, gates, before, after, rebooted, exec, job }) => (
        <li key={name} aria-label={`Gates of ${name}`} className="grid grid-cols-1 gap-2 p-4">
          <div className="flex flex-wrap gap-x-2 font-medium">
            <Name of={name} />
            {successor && <span className="text-muted font-normal">replaced by {successor}</span>}
          </div>
          <div className="flex flex-wrap gap-x-4 gap-y-1">
            {gates.map((gate) => (
              <span key={gate.name} title={`Since ${new Date(gate.at).toLocaleString()}`}>
                <Status look={lookOf(gate)} />
              </span>
            ))}
          </div>
          {gates.map(
            (gate) =>
              gate.problem && (
                <p key={gate.name} className={holdsUp(gate) ? undefined : "text-muted"}>
                  {gate.problem}
                </p>
              ),
          )}
          <p className="text-muted flex flex-wrap gap-x-4 text-xs empty:hidden">
            {before &&
              after &&
              (Object.keys(VERSIONS) as (keyof typeof VERSIONS)[]).map(
                (part) =>
                  (before[part] ?? after[part]) && (
                    <span key={part}>
                      {VERSIONS[part]}{" "}
                      {before[part] === after[part] ? `${after[part]}, unchanged` : `${before[part]} → ${after[part]}`}
                    </span>
                  ),
              )}
            {rebooted !== undefined && <span>{rebooted ? "Rebooted" : "Not rebooted"}</span>}
            {exec && (
              <span>Command: {exec.exitStatus === null ? "no exit status" : `exit status ${exec.exitStatus}`}</span>
            )}
          </p>
          {job && <JobStatus job={job} />}
          {exec?.output && <pre className="text-muted text-xs break-all whitespace-pre-wrap">{exec.output}</pre>}
        </li>
      ))}
    </ul>
  );
}

function JobStatus({ job }: { job: NodeJob }): ReactNode {
  const command = jobCommand(job);
  return (
    <>
      <p className={job.status === "failed" || job.status === "lost" ? "text-bad" : "text-muted"}>{describeJob(job)}</p>
      {command && <CommandLine command={command} what="the command for the Job's log" />}
    </>
  );
}
