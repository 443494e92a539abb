import type { ReactNode } from "react";
import { useClusterName, useDenial } from "@/components/shell/use-session";
import { Confirm } from "@/components/ui/confirm";
import { ReasonField, textOf } from "@/components/ui/field";
import { listed } from "@/lib/api/common";
import type { NodeRow } from "@/lib/api/nodes";
import { useChangeNodes } from "./queries";

/** Offers to cordon those of the nodes that are open, and to uncordon the others. */
export function CordonButtons({ nodes }: { nodes: NodeRow[] }): ReactNode {
  const cluster = useClusterName();
  const denied = useDenial("cordon");
  const change = useChangeNodes();
  const open = nodes.filter((node) => !node.unschedulable).map(({ name }) => name);
  const cordoned = nodes.filter((node) => node.unschedulable).map(({ name }) => name);
  return (
    <>
      {open.length > 0 && (
        <Confirm
          button={{ children: "Cordon…", denied }}
          title={`Cordon ${listed(open)}?`}
          description={`In ${cluster}, no new pod will be placed there. The pods that are there now keep running.`}
          submit={{ children: "Cordon" }}
          action={(form) => change("cordon", open, { reason: textOf(form, "reason") || undefined })}
        >
          <ReasonField hint="Colleagues see it here and in kubectl describe." />
        </Confirm>
      )}
      {cordoned.length > 0 && (
        <Confirm
          button={{ children: "Uncordon…", denied }}
          title={`Uncordon ${listed(cordoned)}?`}
          description={`In ${cluster}, new pods can be placed there again.`}
          submit={{ children: "Uncordon" }}
          action={() => change("uncordon", cordoned)}
        />
      )}
    </>
  );
}
