import { Siren } from "lucide-react";
import { use, type ReactNode } from "react";
import { Name } from "@/components/ui/name";
import { Elapsed, LastHeard } from "@/components/ui/time";
import { watchedUntil } from "@/lib/api/record";
import type { RunView } from "@/lib/api/runs";

const MOST_SHOWN = 6;

/** The workloads that have no Ready replica now, the longest down first, each with its clock. */
export function Outages({ run }: { run: RunView }): ReactNode {
  const lastHeard = use(LastHeard);
  const until = watchedUntil(run) ?? lastHeard;
  const title = run.endedAt ? "Down when the run ended" : until ? "Down when last seen" : "Down now";
  const down = run.workloads
    .flatMap(({ workload, outages }) =>
      outages.filter(({ to }) => to === undefined).map((outage) => ({ workload, ...outage })),
    )
    .sort((a, b) => a.from - b.from);
  if (down.length === 0) return null;
  return (
    <section
      aria-label="Outages"
      data-tone="bad"
      className="border-fill/35 bg-fill/7 flex flex-wrap items-center gap-2 rounded-lg border px-4 py-2.5 md:px-5"
    >
      <p role="alert" className="text-tone mr-2 flex items-center gap-2 font-semibold">
        <Siren className="size-4" /> {title}
      </p>
      {down.slice(0, MOST_SHOWN).map(({ workload, from, atLeast }) => (
        <p key={workload.uid} className="bg-surface flex max-w-full items-center gap-2.5 rounded-md border px-2.5 py-1">
          <Name of={workload} />{" "}
          <strong className="text-tone shrink-0">
            {(atLeast || until) && "at least "}
            <Elapsed from={from} to={until} />
          </strong>
        </p>
      ))}
      {down.length > MOST_SHOWN && <p className="text-muted">and {down.length - MOST_SHOWN} more</p>}
    </section>
  );
}
