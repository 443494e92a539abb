import type { ReactNode } from "react";
import { ArrowDown, ArrowUp } from "lucide-react";
import { Button } from "@/components/ui/button";
import { formatEstimate } from "@/components/ui/format";
import { VERDICTS } from "@/components/ui/look";
import { Name } from "@/components/ui/name";
import { Section } from "@/components/ui/section";
import { Status } from "@/components/ui/status";
import { Table, type Column } from "@/components/ui/table";
import { count } from "@/lib/api/common";
import type { RollPlan } from "@/lib/api/preview";
import { useRequest } from "./use-request";

/** The nodes of a step go together, so its harm and its figures are those of all of them. */
type Step = RollPlan["steps"][number];

export function RollPlanSection({ plan, isOutdated }: { plan: RollPlan; isOutdated: boolean }): ReactNode {
  const [{ options }, change] = useRequest();
  const order = plan.steps.flatMap(({ nodes }) => nodes);
  const mover = (node: string, direction: "earlier" | "later"): ReactNode => {
    const from = order.indexOf(node);
    const to = direction === "earlier" ? from - 1 : from + 1;
    const nodes = (): string[] => order.toSpliced(from, 1).toSpliced(to, 0, node);
    return (
      <Button
        variant="ghost"
        size="icon"
        aria-label={`Move ${node} ${direction}`}
        denied={to in order ? null : `It is ${to < 0 ? "first" : "last"} already.`}
        onClick={() => !isOutdated && change({ nodes: nodes(), order: "given" })}
      >
        {direction === "earlier" ? <ArrowUp /> : <ArrowDown />}
      </Button>
    );
  };

  const columns: Column<Step>[] = [
    { name: "Step", className: "text-muted w-7 tabular-nums", cell: (_, index) => index + 1 },
    {
      name: "Nodes",
      className: "flex-3 font-medium",
      cell: ({ nodes }) =>
        nodes.map((node) => (
          <div key={node} className="flex items-center justify-between">
            <Name of={node} />
            <span className="flex shrink-0">
              {mover(node, "earlier")}
              {mover(node, "later")}
            </span>
          </div>
        )),
    },
    { name: "What happens", className: "md:flex-4 max-md:pl-10", wraps: true, cell: ({ summary }) => summary },
    {
      name: "Est. outage",
      className: "md:w-30 max-md:pl-10",
      wraps: true,
      cell: ({ outageSeconds }) =>
        outageSeconds > 0 && <Status look={{ ...VERDICTS.risky, label: formatEstimate(outageSeconds) }} />,
    },
    { name: "Est. time", className: "text-muted w-24 text-right", cell: ({ seconds }) => formatEstimate(seconds) },
  ];
  const isGiven = options.order === "given";
  return (
    <Section
      title="Roll plan"
      note={`${isGiven ? "In your order" : "Ordered for the least harm"} · ${count(plan.movedTwice, "pod")} moved twice`}
      action={
        isGiven && (
          <Button size="small" onClick={() => change({ order: "planned" })}>
            Use the planned order
          </Button>
        )
      }
    >
      <Table label="Roll plan" columns={columns} rows={plan.steps} keyOf={({ nodes }) => nodes.join()} rowHeight={45} />
    </Section>
  );
}
