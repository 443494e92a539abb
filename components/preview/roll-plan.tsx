import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { formatEstimate } from "@/components/ui/format";
import { VERDICTS } from "@/components/ui/look";
import { Name } from "@/components/ui/name";
import { Section } from "@/components/ui/section";
import { Status } from "@/components/ui/status";
import { type Column, Table } from "@/components/ui/table";
import { count } from "@/lib/api/common";
import type { RollPlan } from "@/lib/api/preview";
import { useRequest } from "./use-request";

/** One node of the plan. The nodes of a step go together, and the first carries its figures. */
interface Row {
  node: string;
  number: number;
  step?: RollPlan["steps"][number];
}

export function RollPlanSection({ plan, isOutdated }: { plan: RollPlan; isOutdated: boolean }): ReactNode {
  const [{ options }, change] = useRequest();
  const rows = plan.steps.flatMap((step, index) =>
    step.nodes.map((node, place): Row => ({ node, number: index + 1, step: place === 0 ? step : undefined })),
  );
  const order = rows.map(({ node }) => node);

  const mover = (node: string, from: number, direction: "earlier" | "later"): ReactNode => {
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

  const columns: Column<Row>[] = [
    { name: "Step", className: "text-muted w-7 tabular-nums", cell: ({ number }) => number },
    { name: "Node", className: "flex-2 font-medium", cell: ({ node }) => <Name of={node} /> },
    {
      name: "What happens",
      className: "md:flex-4 max-md:pl-10",
      wraps: true,
      cell: ({ step }) => step?.summary ?? <span className="text-muted">Together with the node above</span>,
    },
    {
      name: "Est. outage",
      className: "md:w-30 max-md:pl-10",
      wraps: true,
      cell: ({ step }) =>
        step?.outageSeconds ? <Status look={{ ...VERDICTS.risky, label: formatEstimate(step.outageSeconds) }} /> : null,
    },
    {
      name: "Est. time",
      className: "text-muted w-24 text-right",
      cell: ({ step }) => step && formatEstimate(step.seconds),
    },
    {
      name: "Reorder",
      className: "flex w-16 justify-end",
      cell: ({ node }, index) => (
        <>
          {mover(node, index, "earlier")}
          {mover(node, index, "later")}
        </>
      ),
    },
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
      <Table label="Roll plan" columns={columns} rows={rows} keyOf={({ node }) => node} rowHeight={45} />
    </Section>
  );
}
