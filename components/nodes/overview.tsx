import { useMemo, type ReactNode } from "react";
import { ArrowRight } from "lucide-react";
import { previewPath } from "@/components/api/paths";
import { ButtonLink } from "@/components/ui/button";
import { formatMemory, formatNumber, formatPercent } from "@/components/ui/format";
import { VERDICTS } from "@/components/ui/look";
import { Tail } from "@/components/ui/name";
import { Stat, Stats } from "@/components/ui/stats";
import { Status } from "@/components/ui/status";
import { verdictSchema } from "@/lib/api/common";
import type { NodeRow, NodesReply } from "@/lib/api/nodes";
import type { Phases } from "./queries";
import { summarise } from "./summarise";
import { useFilters } from "./use-view";

export function Overview({ reply, phases }: { reply: NodesReply; phases: Phases }): ReactNode {
  const { nodes } = reply;
  const { ready, troubled, cordoned, headroom, startWith } = useMemo(() => summarise(nodes), [nodes]);
  const inPhase = (wanted: string): number => [...phases.values()].filter(({ phase }) => phase === wanted).length;
  const returning = inPhase("returning") + inPhase("verifying");
  const health = [
    ready < nodes.length && `${nodes.length - ready} not Ready`,
    troubled > 0 && `${troubled} with a problem`,
  ].filter(Boolean);
  return (
    <div className="card overflow-clip">
      <Stats>
        <Stat label="Nodes" note={health.join(", ") || "all Ready"}>
          {formatNumber(nodes.length)}
        </Stat>
        <Stat label="Cordoned" note={inPhase("draining") > 0 && `${inPhase("draining")} draining`}>
          {formatNumber(cordoned)}
        </Stat>
        <Stat label="In maintenance" note={returning > 0 && `${returning} returning`}>
          {inPhase("maintenance")}
        </Stat>
        <Stat
          label="Headroom"
          note={`${formatNumber(headroom.cpu.amount / 1000)} CPU, ${formatMemory(headroom.memory.amount)} free for new pods`}
        >
          {formatPercent(Math.min(headroom.cpu.share, headroom.memory.share))}
        </Stat>
      </Stats>
      <WhereToStart reply={reply} startWith={startWith} />
    </div>
  );
}

function WhereToStart({ reply, startWith }: { reply: NodesReply; startWith: NodeRow[] }): ReactNode {
  const [, setFilters] = useFilters();
  const { done, total } = reply.checked;
  const isChecking = done < total;
  const outdated = reply.nodes.filter(({ drain }) => drain?.outdated).length;
  return (
    <section aria-label="Where do I start?" className="grid grid-cols-1 gap-1.5 border-t px-4 py-3">
      <div className="text-muted flex justify-between gap-3 text-xs">
        <h2 className="font-medium">Where do I start?</h2>
        <span className="tabular-nums">
          {isChecking
            ? `Checked ${formatNumber(done)} of ${formatNumber(total)}`
            : outdated > 0 && `Checking ${formatNumber(outdated)} again`}
        </span>
      </div>
      <div className="flex flex-wrap gap-x-5">
        {verdictSchema.options.map((verdict) => {
          const look = VERDICTS[verdict];
          const amount = reply.nodes.filter(({ drain }) => drain?.verdict === verdict).length;
          return (
            <button
              key={verdict}
              onClick={() => {
                // The count is of all nodes, so no other filter may hide some of them.
                void setFilters(null);
                void setFilters({ verdict: look.label });
              }}
              className="h-7 rounded hover:underline"
            >
              <Status look={{ ...look, label: `${formatNumber(amount)} ${verdict}` }} />
            </button>
          );
        })}
      </div>
      <div className="flex min-h-7 flex-wrap items-center gap-2">
        {startWith.map(({ name }) => (
          <ButtonLink key={name} href={previewPath([name])} size="small" className="max-w-full md:max-w-64">
            <Tail>{name}</Tail>
            <ArrowRight className="text-muted size-3" />
          </ButtonLink>
        ))}
        {startWith.length === 0 && !isChecking && (
          <p className="text-muted">No worker in service is safe as it stands. Preview one to see the remedies.</p>
        )}
      </div>
    </section>
  );
}
