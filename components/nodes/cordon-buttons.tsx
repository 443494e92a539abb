import type { ReactNode } from "react";
import { useDenial } from "@/components/shell/use-session";
import { DialogButton } from "@/components/ui/dialog-host";
import type { NodeRow } from "@/lib/api/nodes";
import { CordonDialog } from "./cordon-dialog";

/** Offers to cordon those of the nodes that are open, and to uncordon the others. */
export function CordonButtons({ nodes }: { nodes: NodeRow[] }): ReactNode {
  const groups = [false, true].map((cordoned) => nodes.filter((node) => node.unschedulable === cordoned));
  // Keyed by place, so that Cordon becomes Uncordon without losing the focus.
  return groups.filter((group) => group.length > 0).map((group, place) => <CordonButton key={place} nodes={group} />);
}

function CordonButton({ nodes }: { nodes: NodeRow[] }): ReactNode {
  const verb = nodes[0]?.unschedulable ? "Uncordon" : "Cordon";
  const denied = useDenial("cordon", { nodes: nodes.map(({ name }) => name) });
  return (
    <DialogButton denied={denied} dialog={<CordonDialog verb={verb} nodes={nodes} />}>
      {verb}…
    </DialogButton>
  );
}
