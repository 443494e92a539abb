import type { ReactNode } from "react";
import { CircleCheck, CircleDashed, CircleX } from "lucide-react";
import { compareNames, formatCpu, formatMemory, qualifiedName } from "@/components/ui/format";
import type { Look } from "@/components/ui/look";
import { Line, Name } from "@/components/ui/name";
import { Section } from "@/components/ui/section";
import { Status } from "@/components/ui/status";
import { Table, type Column } from "@/components/ui/table";
import { count } from "@/lib/api/common";
import type { NodeDetail } from "@/lib/api/nodes";

type Pod = NodeDetail["pods"][number];

const UNTROUBLED = ["Pending", "Running", "Terminating", "Succeeded"];

function lookOf({ ready, status }: Pod): Look {
  if (!UNTROUBLED.includes(status)) return { label: status, tone: "bad", icon: CircleX };
  if (ready) return { label: status, tone: "good", icon: CircleCheck };
  return { label: status === "Running" ? "Not Ready" : status, tone: "neutral", icon: CircleDashed };
}

const COLUMNS: Column<Pod>[] = [
  {
    name: "Pod",
    className: "flex-1",
    cell: (pod) => (
      <>
        <Name of={pod} />
        {pod.cpu + pod.memory > 0 && (
          <p className="text-muted text-xs md:hidden">
            {formatCpu(pod.cpu)} CPU, {formatMemory(pod.memory)}
          </p>
        )}
      </>
    ),
  },
  { name: "Owner", className: "text-muted w-24 max-md:hidden", cell: (pod) => <Line>{pod.workload.kind}</Line> },
  {
    name: "Status",
    className: "max-md:max-w-36 md:w-40",
    cell: (pod) => (
      <>
        <Status look={lookOf(pod)} />
        {pod.restarts > 0 && (
          <p className="text-warn text-xs">
            {count(pod.restarts, "restart")}
            {pod.lastExit && `, last ${pod.lastExit}`}
          </p>
        )}
      </>
    ),
  },
  {
    name: "CPU",
    className: "w-14 text-right tabular-nums max-md:hidden",
    cell: (pod) => (pod.cpu > 0 ? formatCpu(pod.cpu) : "None"),
  },
  {
    name: "Memory",
    className: "w-18 text-right tabular-nums max-md:hidden",
    cell: (pod) => (pod.memory > 0 ? formatMemory(pod.memory) : "None"),
  },
];

export function NodePods({ pods }: { pods: Pod[] }): ReactNode {
  const sorted = pods.toSorted(
    (a, b) => Number(a.daemon) - Number(b.daemon) || compareNames(qualifiedName(a), qualifiedName(b)),
  );
  return (
    <Section title="Pods" note="With the CPU and memory that they request">
      {pods.length > 0 ? (
        <Table label="Pods" columns={COLUMNS} rows={sorted} keyOf={({ uid }) => uid} />
      ) : (
        <p className="card text-muted p-4">No pod is on this node.</p>
      )}
    </Section>
  );
}
