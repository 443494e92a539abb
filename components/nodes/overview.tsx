import { ArrowRight } from "lucide-react";
import { useMemo, type ReactNode } from "react";
import { previewPath } from "@/components/api/paths";
import { ButtonLink } from "@/components/ui/button";
import { compareNames, formatMemory, formatNumber, formatPercent } from "@/components/ui/format";
import { groupBy } from "@/lib/api/group";
import { Link } from "@/components/ui/link";
import { VERDICTS } from "@/components/ui/look";
import { Name, Tail } from "@/components/ui/name";
import { Stat, Stats } from "@/components/ui/stats";
import { Status } from "@/components/ui/status";
import { verdictSchema } from "@/lib/api/common";
import type { NodeRow, NodesReply } from "@/lib/api/nodes";
import { VerdictLine } from "./node-state";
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
          note={`${formatNumber(headroom.cpu.amount / 1000)} CPU, ${formatMemory(headroom.memory.amount)} not requested on untainted nodes`}
        >
          {formatPercent(Math.min(headroom.cpu.share, headroom.memory.share))}
        </Stat>
      </Stats>
      <div className="bg-line grid grid-cols-1 gap-px border-t md:auto-cols-fr md:grid-flow-col">
        <WhereToStart reply={reply} startWith={startWith} />
        <Zones reply={reply} />
      </div>
    </div>
  );
}

function Question({ title, note, children }: { title: string; note?: string | false; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="bg-surface grid min-w-0 grid-cols-1 content-start gap-1.5 px-4 py-3">
      <div className="text-muted flex justify-between gap-3 text-xs">
        <h2 className="font-medium">{title}</h2>
        <span className="tabular-nums">{note}</span>
      </div>
      {children}
    </section>
  );
}

function WhereToStart({ reply, startWith }: { reply: NodesReply; startWith: NodeRow[] }): ReactNode {
  const [, setFilters] = useFilters();
  const { done, total } = reply.checked;
  const isChecking = done < total;
  return (
    <Question title="Where do I start?" note={isChecking && `Checked ${formatNumber(done)} of ${formatNumber(total)}`}>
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
    </Question>
  );
}

function Zones({ reply: { zones, nodes } }: { reply: NodesReply }): ReactNode {
  const members = groupBy(nodes, ({ zone }) => zone);
  const names = [...members.keys()].filter((zone) => zone !== null).sort(compareNames);
  if (names.length === 0) return null;
  return (
    <Question title="Could I drain a whole zone?">
      <div className="-mx-2 max-h-36 overflow-y-auto">
        {names.map((zone) => (
          <Link
            key={zone}
            href={previewPath(members.get(zone)?.map(({ name }) => name) ?? [])}
            className="hover:bg-raised grid min-h-6 grid-cols-[minmax(0,7.5rem)_minmax(0,1fr)] items-center gap-3 rounded px-2 -outline-offset-2"
          >
            <Name of={zone} /> <VerdictLine drain={zones.find(({ name }) => name === zone) ?? null} />
          </Link>
        ))}
      </div>
    </Question>
  );
}
