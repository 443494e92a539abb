import { Ban, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { nodePath } from "@/components/api/paths";
import { CordonButtons } from "@/components/nodes/cordon-buttons";
import { CordonNotes } from "@/components/nodes/cordon-notes";
import { useNodes } from "@/components/nodes/queries";
import { useClusterName } from "@/components/shell/use-session";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { listed } from "@/lib/api/common";
import type { NodeRow } from "@/lib/api/nodes";
import { stillThere } from "@/lib/api/record";
import type { RunView } from "@/lib/api/runs";

const MOST_NOTICES = 5;

/** Nodes that someone might take for empty. */
export function NotEmpty({ run }: { run: RunView }): ReactNode {
  const { roll } = run.options;
  return run.nodes
    .filter(({ remaining, phase }) => remaining?.length && phase === (roll ? "maintenance" : "done"))
    .slice(0, MOST_NOTICES)
    .map(({ name, remaining = [] }) => (
      <Notice key={name} look={{ label: `${name} is not empty.`, tone: "warn", icon: TriangleAlert }}>
        When its drain ended: {stillThere(remaining)}. A reboot stops whatever still runs.
      </Notice>
    ));
}

/** The run put this very cordon there: it is not one from before, nor a later one. */
function isCordonOf(run: RunView, { name, cordon, outsideCordon }: NodeRow): boolean {
  const at = Date.parse(cordon?.at ?? "");
  const isOwnNote = cordon?.by === run.by && !cordon.run && at >= run.createdAt && at <= (run.endedAt ?? Infinity);
  return (
    isOwnNote && !cordon.wasCordoned && !outsideCordon && run.nodes.some((node) => node.name === name && node.cordoned)
  );
}

/** After a run: its nodes that are cordoned now. It offers to lift the run's own cordons, and no others. */
export function StillCordoned({ run }: { run: RunView }): ReactNode {
  const names = new Set(run.nodes.map(({ name }) => name));
  const cordoned = useNodes().value?.nodes.filter(({ name, unschedulable }) => unschedulable && names.has(name)) ?? [];
  if (useClusterName() !== run.context) return null;
  const own = cordoned.filter((node) => isCordonOf(run, node));
  const others = cordoned.filter((node) => !own.includes(node));
  return (
    <>
      {own.length > 0 && (
        <Notice look={{ label: "Still cordoned:", tone: "warn", icon: Ban }} action={<CordonButtons nodes={own} />}>
          {listed(own.map(({ name }) => name))}.
        </Notice>
      )}
      {others.slice(0, MOST_NOTICES).map((node) => (
        <Notice
          key={node.name}
          look={{ label: `${node.name} has a cordon that is not this run's.`, tone: "neutral", icon: Ban }}
          action={<ButtonLink href={nodePath(node.name)}>Open the node</ButtonLink>}
        >
          <CordonNotes node={node} />
        </Notice>
      ))}
    </>
  );
}
