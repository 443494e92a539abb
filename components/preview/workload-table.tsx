import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { compareNames, formatEstimate, qualifiedName } from "@/components/ui/format";
import { VERDICTS } from "@/components/ui/look";
import { Name } from "@/components/ui/name";
import { Status } from "@/components/ui/status";
import { type Column, Table } from "@/components/ui/table";
import type { WorkloadImpact } from "@/lib/api/preview";

const goesDown = ({ readyNow, readyLowest }: WorkloadImpact): boolean => readyNow > 0 && readyLowest === 0;
const endsShort = ({ readyNow, readyAfter }: WorkloadImpact): boolean => readyAfter < readyNow;
const harmOf = (impact: WorkloadImpact): number => Number(goesDown(impact)) + 2 * Number(endsShort(impact));

function Outage({ impact }: { impact: WorkloadImpact }): ReactNode {
  const { outageSeconds, surge, whyNoSurge, readyNow } = impact;
  if (surge === "used") return <Status look={{ label: "None", tone: "good", icon: ShieldCheck }} detail="by surge" />;
  if (!goesDown(impact)) return <span className="text-muted">{readyNow === 0 ? "Not serving now" : "None"}</span>;
  return (
    <>
      <Status
        look={{ ...VERDICTS.risky, label: outageSeconds === null ? "Stays down" : formatEstimate(outageSeconds) }}
      />
      <p className="text-muted text-xs">
        {surge === "possible" ? "Surge would avoid it" : whyNoSurge && `No surge: ${whyNoSurge}`}
      </p>
    </>
  );
}

const figure = (
  name: string,
  valueOf: (impact: WorkloadImpact) => number,
  isHarm?: (impact: WorkloadImpact) => boolean,
): Column<WorkloadImpact> => ({
  name,
  className: `${isHarm ? "w-11" : "w-16"} text-right tabular-nums`,
  cell: (impact) => <span className={isHarm?.(impact) ? "text-bad font-bold" : ""}>{valueOf(impact)}</span>,
});

const COLUMNS: Column<WorkloadImpact>[] = [
  { name: "Workload", className: "flex-4", cell: ({ workload }) => <Name of={workload} /> },
  figure("Ready now", ({ readyNow }) => readyNow),
  figure("Lowest", ({ readyLowest }) => readyLowest, goesDown),
  figure("After", ({ readyAfter }) => readyAfter, endsShort),
  {
    name: "Estimated outage",
    className: "md:ml-4 md:flex-3",
    wraps: true,
    cell: (impact) => (
      <div className={goesDown(impact) ? "" : "max-md:sr-only"}>
        <Outage impact={impact} />
      </div>
    ),
  },
  {
    name: "Budget",
    className: "text-muted md:flex-3",
    wraps: true,
    cell: ({ budgets }) =>
      budgets.map(({ name, rule, allowed }) => (
        <span key={name} className="block truncate" title={`${name}: ${rule}`}>
          <span className="text-ink">{rule}</span>, allows {allowed}
        </span>
      )),
  },
];

export function WorkloadTable({ workloads }: { workloads: WorkloadImpact[] }): ReactNode {
  const worstFirst = workloads.toSorted(
    (a, b) => harmOf(b) - harmOf(a) || compareNames(qualifiedName(a.workload), qualifiedName(b.workload)),
  );
  return <Table label="Workloads" columns={COLUMNS} rows={worstFirst} keyOf={({ workload }) => workload.uid} />;
}
