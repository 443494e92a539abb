import { Clock, Lock } from "lucide-react";
import type { ReactNode } from "react";
import { runPath } from "@/components/api/paths";
import { useActiveRuns } from "@/components/drain/queries";
import { runLook } from "@/components/drain/run-looks";
import { runTitle } from "@/components/drain/run-phrases";
import { useNodes } from "@/components/nodes/queries";
import { ButtonLink } from "@/components/ui/button";
import { groupBy } from "@/lib/api/group";
import { Notice } from "@/components/ui/notice";
import { listed } from "@/lib/api/common";
import { mayBeTakenOver, type RunSummary } from "@/lib/api/runs";

/** Another run's hold on nodes that are about to be drained. */
export interface Claim {
  id: string;
  by: string;
  reason?: string;
  nodes: string[];
  /** Absent where this server does not list it as unfinished. */
  run?: RunSummary;
}

/** A run claims its nodes from its creation, long before a scheduled one writes that on them. */
export function useClaims(names: readonly string[]): Claim[] {
  const runs = useActiveRuns();
  const chosen = new Set(names);
  const listedHere = runs.map((run): Claim => {
    const nodes = run.nodes.filter(({ name, claimed }) => claimed && chosen.has(name)).map(({ name }) => name);
    return { id: run.id, by: run.by, reason: run.reason, nodes, run };
  });
  const noted = (useNodes().value?.nodes ?? []).flatMap(({ name, cordon }) =>
    cordon?.run && chosen.has(name) && !runs.some(({ id }) => id === cordon.run)
      ? [{ ...cordon, id: cordon.run, name }]
      : [],
  );
  const elsewhere = [...groupBy(noted, ({ id }) => id)].map(([id, notes]): Claim => {
    return { id, by: notes[0]?.by ?? "", reason: notes[0]?.reason, nodes: notes.map(({ name }) => name) };
  });
  return [...listedHere.filter(({ nodes }) => nodes.length > 0), ...elsewhere];
}

export const givesWay = ({ run }: Claim): boolean => !run || mayBeTakenOver(run);

/** The run that one started now would queue behind. */
export const useRunAhead = (): RunSummary | undefined =>
  useActiveRuns().find(
    ({ state, attended, schedule }) => attended && (state === "running" || (state === "queued" && !schedule)),
  );

const openRun = (id: string): ReactNode => (
  <ButtonLink href={runPath(id)} size="small">
    Open that run
  </ButtonLink>
);

export function ClaimNotices({ nodes }: { nodes: readonly string[] }): ReactNode {
  return useClaims(nodes).map((claim) => {
    const { id, by, reason, run } = claim;
    return (
      <Notice
        key={id}
        look={{ label: `Another run has claimed ${listed(claim.nodes)}.`, tone: "warn", icon: Lock }}
        action={run && openRun(id)}
      >
        It is run {id} of {by}
        {reason && ` (${reason})`}
        {run && `, and is ${runLook(run).label.toLowerCase()}`}.{" "}
        {givesWay(claim) ? "If it was abandoned, you can take over." : "Wait for it to end, or cancel it."}
      </Notice>
    );
  });
}

export function QueueNotice({ run }: { run: RunSummary }): ReactNode {
  return (
    <Notice look={{ label: "This will not start now.", tone: "warn", icon: Clock }} action={openRun(run.id)}>
      One run at a time works on a cluster, so it queues behind "{runTitle(run)}" of {run.by}, and starts by itself when
      that one ends or pauses.
    </Notice>
  );
}
