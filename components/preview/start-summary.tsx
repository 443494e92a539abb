import type { ReactNode } from "react";
import { Boxes, TriangleAlert } from "lucide-react";
import { REHEARSAL_MEANS, RehearsalBadge } from "@/components/shell/rehearsal-badge";
import { Name } from "@/components/ui/name";
import { ScrollList } from "@/components/ui/scroll-list";
import { StatusIcon } from "@/components/ui/status";
import { batchesOf } from "@/lib/api/batches";
import { count, listed } from "@/lib/api/common";
import type { Session } from "@/lib/api/nodes";
import type { Options } from "@/lib/api/options";
import type { Preview } from "@/lib/api/preview";

/** Up to this many nodes are named in a sentence. */
const FEW = 4;

export function consequence(preview: Preview): string {
  const { nodes, options, pods } = preview;
  const names = nodes.length > FEW ? `the ${nodes.length} nodes below` : listed(nodes);
  if (!options.roll) {
    const leaving = count(pods.filter(({ outcome }) => outcome !== "stays").length, "pod");
    const taken = options.disableEviction ? "deleted" : "evicted";
    return `Sluice will cordon ${names}, and ${leaving} will be ${taken}. The cordon stays until you lift it.`;
  }
  const batches = batchesOf(preview);
  const most = Math.max(...batches.map(({ length }) => length));
  const pace = most === 1 ? "One at a time" : `In ${count(batches.length, "step")}, up to ${most} nodes at once`;
  const maintenance = options.jobFrom ? `run a Job from ${options.jobFrom}` : "wait for maintenance";
  return `${pace}, ${names} will be drained, ${maintenance} and be uncordoned.`;
}

/** What the options let a drain do that it otherwise would not. */
const warningsOf = ({ disableEviction, gracePeriodSeconds = -1, podSelector }: Options): string[] =>
  [
    disableEviction && "Disruption budgets are bypassed: pods are deleted, not evicted.",
    gracePeriodSeconds >= 0 && `Pods get ${gracePeriodSeconds}s to stop, whatever they ask for.`,
    podSelector && `Only pods that match ${podSelector} leave. The others keep running there.`,
  ].flatMap((warning) => warning || []);

interface Props {
  session: Session;
  preview: Preview;
  /** The steps of the plan, or those that the dialog opened with. */
  before: string[][];
}

/** Where the run will act, on which nodes in which order, and with which liberties. */
export function StartSummary({ session, preview, before }: Props): ReactNode {
  const { options, nodes } = preview;
  const warnings = warningsOf(options);
  return (
    <>
      <div className="bg-raised flex items-center gap-3 rounded-lg px-3 py-2.5">
        <Boxes className="text-muted size-5" />
        <p className="min-w-0 flex-1">
          <span className="text-muted block text-xs">
            {session.rehearsal ? REHEARSAL_MEANS : ["Cluster", session.server].filter(Boolean).join(" at ")}
          </span>{" "}
          <strong className="text-base font-semibold">{session.context}</strong>
        </p>
        {session.rehearsal && <RehearsalBadge />}
      </div>
      {nodes.length > (options.roll ? 1 : FEW) && (
        <ScrollList label={options.roll ? "Steps" : "Nodes"}>
          {batchesOf(preview).map((batch, index) => {
            const was = before[index]?.join(", ") ?? "no such step";
            return (
              <li key={index} className="flex gap-3">
                {options.roll && <span className="text-muted w-12 shrink-0 tabular-nums">Step {index + 1}</span>}
                <div className="min-w-0">
                  <Name of={batch.join(", ")} />
                  {was !== batch.join(", ") && <p className="text-warn text-xs font-medium">Changed from {was}</p>}
                </div>
              </li>
            );
          })}
        </ScrollList>
      )}
      {warnings.length > 0 && (
        <ul aria-label="Options" className="grid grid-cols-1 gap-1 font-medium">
          {warnings.map((label) => (
            <li key={label} className="flex gap-1.5">
              <StatusIcon look={{ label, tone: "warn", icon: TriangleAlert }} className="mt-0.75" /> {label}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
