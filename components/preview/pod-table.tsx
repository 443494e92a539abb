import type { ReactNode } from "react";
import { OUTCOMES } from "@/components/ui/look";
import { Name } from "@/components/ui/name";
import { Fold, Section } from "@/components/ui/section";
import { Status } from "@/components/ui/status";
import { type Column, Table } from "@/components/ui/table";
import { count } from "@/lib/api/common";
import { endsWhereItBegan } from "@/lib/api/preview-tables";
import type { Preview, PreviewPod } from "@/lib/api/preview";

const WORST_FIRST = Object.keys(OUTCOMES);

const noteOf = ({ note, surge, untilNodeReturns }: PreviewPod): string | undefined =>
  note ?? (untilNodeReturns ? "until its node returns" : surge ? "its replacement starts first" : undefined);

const targetOf = (pod: PreviewPod): string | null =>
  endsWhereItBegan(pod) ? "away, and back after this node's maintenance" : pod.target && `to ${pod.target}`;

const POD: Column<PreviewPod> = { name: "Pod", className: "flex-4", cell: (pod) => <Name of={pod} /> };
const NODE: Column<PreviewPod> = {
  name: "Node",
  className: "text-muted flex-2 max-md:hidden",
  cell: ({ node }) => <Name of={node} />,
};
const OUTCOME: Column<PreviewPod> = {
  name: "Outcome",
  className: "md:flex-5",
  wraps: true,
  cell: (pod) => (
    <Status look={OUTCOMES[pod.outcome]} detail={[targetOf(pod), noteOf(pod)].filter(Boolean).join(", ")} />
  ),
};

export function PodTables({ preview: { pods, nodes } }: { preview: Preview }): ReactNode {
  const columns = nodes.length > 1 ? [POD, NODE, OUTCOME] : [POD, OUTCOME];
  const daemons = pods.filter(({ daemon }) => daemon);
  const others = pods
    .filter(({ daemon }) => !daemon)
    .sort((a, b) => WORST_FIRST.indexOf(a.outcome) - WORST_FIRST.indexOf(b.outcome));
  return (
    <Section title="Pods" note={others.length === 0 && "None to move"}>
      {others.length > 0 && <Table label="Pods" columns={columns} rows={others} keyOf={({ uid }) => uid} />}
      {daemons.length > 0 && (
        <Fold label={count(daemons.length, "daemon pod")}>
          <Table label="Daemon pods" columns={columns} rows={daemons} keyOf={({ uid }) => uid} />
        </Fold>
      )}
    </Section>
  );
}
