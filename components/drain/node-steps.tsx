import type { ReactNode } from "react";
import clsx from "clsx";
import { nodePath } from "@/components/api/paths";
import { useDenial } from "@/components/shell/use-session";
import { Confirm } from "@/components/ui/confirm";
import { Link } from "@/components/ui/link";
import type { Tone } from "@/components/ui/look";
import { Name } from "@/components/ui/name";
import { Fold, Section } from "@/components/ui/section";
import { Status } from "@/components/ui/status";
import { Table, type Column } from "@/components/ui/table";
import { Elapsed } from "@/components/ui/time";
import { count, listed } from "@/lib/api/common";
import { holdsUp } from "@/lib/api/gates";
import { mayStillRun } from "@/lib/api/jobs";
import type { NodeAction, NodePhase, RunNode, RunView } from "@/lib/api/runs";
import { useSteer } from "./queries";
import { phaseLook } from "./run-looks";

/** In a longer run, the nodes that need attention would be lost among the others. */
const MOST_IN_VIEW = 12;

const ROLL_PHASES: NodePhase[] = ["draining", "maintenance", "returning", "verifying", "soaking", "done"];

const ACTIONS: Record<NodeAction, { label: string; question: string; effect: string }> = {
  done: {
    label: "Maintenance done",
    question: "End the maintenance of",
    effect: "Sluice waits for it to pass its gates, lifts its own cordon and goes on to the next node.",
  },
  fail: {
    label: "Failed",
    question: "Report a failed maintenance of",
    effect: "The node stays cordoned, and the roll pauses.",
  },
  waive: {
    label: "Waive",
    question: "Waive the failing gates for",
    effect: "The roll goes on as if they had passed, for this node only. Your name is recorded.",
  },
  retry: { label: "Retry", question: "Retry", effect: "The step that failed begins again. Its time starts anew." },
  skip: { label: "Skip", question: "Skip", effect: "The run goes on without it. If it is cordoned, it stays so." },
};

export function NodeSteps({ run }: { run: RunView }): ReactNode {
  const columns: Column<RunNode>[] = [
    {
      name: "Step",
      className: "text-muted w-7 tabular-nums",
      cell: (node) => (run.options.roll ? node.batch : run.nodes.indexOf(node) + 1),
    },
    {
      name: "Node",
      className: "flex-2",
      cell: ({ name }) => (
        <Link href={nodePath(name)} className="block w-fit max-w-full rounded font-medium hover:underline">
          <Name of={name} />
        </Link>
      ),
    },
    {
      name: "State",
      className: `flex items-center gap-3 ${run.options.roll ? "md:w-56" : "md:w-28"}`,
      cell: ({ phase }) => (
        <>
          {run.options.roll && <Stages phase={phase} tone={phaseLook(run, phase).tone} />}
          <Status look={phaseLook(run, phase)} />
        </>
      ),
    },
    {
      name: "Detail",
      className: "text-muted max-md:pl-10 md:flex-4",
      wraps: true,
      cell: ({ message, remaining }) => message ?? (remaining && `It kept ${listed(remaining)}.`),
    },
    {
      name: "Time",
      className: "text-muted w-16 text-right max-md:hidden",
      cell: ({ startedAt, endedAt }) =>
        startedAt !== undefined && <Elapsed from={startedAt} to={endedAt ?? run.endedAt} />,
    },
    {
      name: "Action",
      className: "flex flex-wrap gap-1 max-md:pl-10 md:w-72 md:justify-end",
      wraps: true,
      cell: (node) => node.actions.map((action) => <ActionButton key={action} run={run} node={node} action={action} />),
    },
  ];
  const table = (label: string, nodes: RunNode[]): ReactNode => (
    <Table
      label={label}
      columns={columns}
      rows={nodes}
      keyOf={({ name }) => name}
      rowHeight={42}
      rowClassName={({ phase }) => phaseLook(run, phase).tone === "accent" && "bg-accent/5"}
    />
  );
  const done = run.nodes.filter(({ phase }) => phase === "done").length;
  const steps = run.nodes.at(-1)?.batch ?? 0;
  const together =
    run.options.roll && steps < run.nodes.length ? `, in ${count(steps, "step")}: the nodes of a step go together` : "";
  const note = `${done} of ${run.nodes.length} done${together}`;
  if (run.nodes.length <= MOST_IN_VIEW)
    return (
      <Section title="Nodes" note={note}>
        {table("Node steps", run.nodes)}
      </Section>
    );
  const current = run.nodes.filter(({ phase }) => !["waiting", "done", "skipped"].includes(phase));
  return (
    <Section title="Nodes" note={note}>
      {current.length > 0 && table("Nodes in progress", current)}
      <Fold label={`All ${run.nodes.length} nodes`}>{table("Node steps", run.nodes)}</Fold>
    </Section>
  );
}

function Stages({ phase, tone }: { phase: NodePhase; tone: Tone }): ReactNode {
  const reached = ROLL_PHASES.indexOf(phase);
  return (
    <span data-tone={tone} className="flex gap-0.5 max-md:hidden">
      {ROLL_PHASES.map((stage, index) => (
        <span key={stage} className={clsx("h-1.5 w-2.5 rounded-full", index <= reached ? "bg-fill" : "bg-line")} />
      ))}
    </span>
  );
}

function ActionButton({ run, node, action }: { run: RunView; node: RunNode; action: NodeAction }): ReactNode {
  const { label, question, effect } = ACTIONS[action];
  const steer = useSteer(run.id);
  const waived = action === "waive" ? node.gates.filter(holdsUp) : [];
  const variant =
    (action === "done" && !run.options.jobFrom) || (action === "retry" && node.phase === "failed")
      ? "primary"
      : "ghost";
  return (
    <Confirm
      button={{ size: "small", variant, children: `${label}…`, denied: useDenial("drain", { nodes: [node.name] }) }}
      title={`${question} ${node.name}?`}
      description={run.state === "paused" && action === "done" ? `Once the run is resumed: ${effect}` : effect}
      submit={{ children: label }}
      action={() =>
        steer(["nodes", node.name, action], waived.length > 0 ? { gates: waived.map(({ name }) => name) } : {})
      }
    >
      {node.execBegun && (action === "done" || action === "retry") && (
        <p>The command that {node.execBegun.by} began for it may still run. Make sure that it has stopped.</p>
      )}
      {action === "retry" && node.exec?.exitStatus === 0 && !node.after && (
        <p>Its command has succeeded. If its maintenance is what failed, the command runs again.</p>
      )}
      {action === "done" && mayStillRun(node.job) && <p>Its Job has not ended, and may yet reboot the node.</p>}
      {action === "retry" && node.job && !node.after && <p>If its maintenance is what failed, a new Job is made.</p>}
      {waived.map(({ name, problem }) => (
        <p key={name}>{problem}</p>
      ))}
    </Confirm>
  );
}
