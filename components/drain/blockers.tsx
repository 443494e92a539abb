import type { ReactNode } from "react";
import { useDenial } from "@/components/shell/use-session";
import { Confirm } from "@/components/ui/confirm";
import { qualifiedName } from "@/components/ui/format";
import { Name } from "@/components/ui/name";
import { Section } from "@/components/ui/section";
import { Status } from "@/components/ui/status";
import { Table, type Column } from "@/components/ui/table";
import type { RunPod, RunView, WayOut } from "@/lib/api/runs";
import { useSteer } from "./queries";
import { STUCK } from "./run-looks";

const WAYS_OUT: Record<WayOut, { verb: string; right: "drain" | "delete"; effect: string }> = {
  skip: {
    verb: "Skip",
    right: "drain",
    effect: "The run stops waiting for it. If it has not left, it stays on the node.",
  },
  evict: {
    verb: "Evict",
    right: "drain",
    effect: "It leaves now, as far as its budget allows. That can take its workload down.",
  },
  delete: {
    verb: "Delete",
    right: "delete",
    effect: "This bypasses its disruption budget, so its workload can lose a replica that it cannot spare.",
  },
  "force-delete": {
    verb: "Force-delete",
    right: "delete",
    effect:
      "Kubernetes forgets the pod without hearing that it stopped. If the node still runs it, two copies can write to the same data.",
  },
};

const UNPLANNED = "It arrived after the drain began, so no preview covered it. ";

const UNFINISHED = "Its unfinished work is lost. ";

const isActing = ({ state, attended }: RunView): boolean => state === "running" && attended;

export function Blockers({ run }: { run: RunView }): ReactNode {
  const pods = run.pods.filter(({ wait, pendingWayOut }) => wait?.stuck || pendingWayOut);
  if (pods.length === 0) return null;
  const columns: Column<RunPod>[] = [
    { name: "State", className: "w-20", cell: () => <Status look={STUCK} /> },
    { name: "Pod", className: "flex-2", cell: (pod) => <Name of={pod} /> },
    {
      name: "Waits for",
      className: "md:flex-4",
      wraps: true,
      cell: ({ wait, pendingWayOut }) =>
        pendingWayOut ? (
          <strong className="text-warn">
            {WAYS_OUT[pendingWayOut].verb} is pending: it is carried out when the run goes on.
          </strong>
        ) : (
          wait?.message
        ),
    },
    {
      name: "Ways out",
      className: "flex gap-2 md:w-60 md:justify-end",
      wraps: true,
      cell: (pod) =>
        pod.pendingWayOut ? (
          <WithdrawButton run={run} pod={pod} />
        ) : (
          pod.wait?.waysOut.map((way) => <WayOutButton key={way} run={run} pod={pod} way={way} />)
        ),
    },
  ];
  return (
    <Section
      title="Blockers"
      note={
        isActing(run)
          ? "Sluice keeps trying. It forces nothing unless you say so."
          : "Nothing is tried until the run goes on."
      }
    >
      <Table label="Blockers" columns={columns} rows={pods} keyOf={({ uid }) => uid} rowHeight={52} />
    </Section>
  );
}

export function WayOutButton({ run, pod, way }: { run: RunView; pod: RunPod; way: WayOut }): ReactNode {
  const { verb, right, effect } = WAYS_OUT[way];
  const steer = useSteer(run.id);
  return (
    <Confirm
      button={{
        size: "small",
        children: `${verb}…`,
        denied: useDenial(right, { nodes: [pod.node], namespaces: [pod.namespace] }),
      }}
      title={`${verb} ${qualifiedName(pod)}?`}
      description={`${pod.status === "unplanned" ? UNPLANNED : ""}${pod.work && way !== "skip" ? UNFINISHED : ""}${effect} This is done in ${run.context}${isActing(run) || way === "skip" ? "" : " once the run goes on,"} and recorded under your name.`}
      submit={{ children: `${verb} the pod`, variant: way === "skip" ? "primary" : "danger" }}
      action={() => steer(["pods", pod.uid, way])}
    />
  );
}

function WithdrawButton({ run, pod }: { run: RunView; pod: RunPod }): ReactNode {
  const steer = useSteer(run.id);
  return (
    <Confirm
      button={{ size: "small", children: "Withdraw…", denied: useDenial("drain", { nodes: [pod.node] }) }}
      title={`Withdraw the choice for ${qualifiedName(pod)}?`}
      description="The run then waits for the pod as it did before."
      submit={{ children: "Withdraw" }}
      action={() => steer(["pods", pod.uid, "withdraw"])}
    />
  );
}
