import { CircleCheck, CircleDashed } from "lucide-react";
import type { ReactNode } from "react";
import { compareNames, formatCpu, formatMemory, qualifiedName } from "@/components/ui/format";
import { Line, Name } from "@/components/ui/name";
import { Section } from "@/components/ui/section";
import { Status } from "@/components/ui/status";
import { type Column, Table } from "@/components/ui/table";
import type { NodeDetail } from "@/lib/api/nodes";

type Pod = NodeDetail["pods"][number];

const COLUMNS: Column<Pod>[] = [
  { name: "Pod", className: "flex-1", cell: (pod) => <Name of={pod} /> },
  { name: "Owner", className: "text-muted w-24 max-md:hidden", cell: (pod) => <Line>{pod.workload.kind}</Line> },
  {
    name: "Status",
    className: "md:w-36",
    cell: ({ ready, status }) => (
      <Status
        look={{
          label: status === "Running" && !ready ? "Not Ready" : status,
          tone: ready ? "good" : "neutral",
          icon: ready ? CircleCheck : CircleDashed,
        }}
      />
    ),
  },
  { name: "CPU", className: "w-14 text-right tabular-nums max-md:hidden", cell: (pod) => formatCpu(pod.cpu) },
  { name: "Memory", className: "w-18 text-right tabular-nums max-md:hidden", cell: (pod) => formatMemory(pod.memory) },
];

export function NodePods({ pods }: { pods: Pod[] }): ReactNode {
  const sorted = pods.toSorted(
    (a, b) => Number(a.daemon) - Number(b.daemon) || compareNames(qualifiedName(a), qualifiedName(b)),
  );
  return (
    <Section title="Pods">
      {pods.length > 0 ? (
        <Table label="Pods" columns={COLUMNS} rows={sorted} keyOf={({ uid }) => uid} />
      ) : (
        <p className="card text-muted p-4">No pod is on this node.</p>
      )}
    </Section>
  );
}
