import type { ComponentProps, ReactNode } from "react";
import { useDenial } from "@/components/shell/use-session";
import { DialogButton } from "@/components/ui/dialog-host";
import type { NodeRow } from "@/lib/api/nodes";
import { CordonDialog } from "./cordon-dialog";

/** Offers to cordon those of the nodes that are open, and to uncordon the others and any that an uncordon left marked. */
export function CordonButtons({ nodes }: { nodes: NodeRow[] }): ReactNode {
  const offers: Offer[] = [
    { verb: "Cordon", nodes: nodes.filter((node) => !node.unschedulable) },
    { verb: "Uncordon", nodes: nodes.filter((node) => node.unschedulable || node.leftBehind.length > 0) },
  ];
  // Keyed by place, so that Cordon becomes Uncordon without losing the focus.
  return offers
    .filter((offer) => offer.nodes.length > 0)
    .map((offer, place) => <CordonButton key={place} {...offer} />);
}

type Offer = ComponentProps<typeof CordonDialog>;

export function CordonButton({ verb, nodes }: Offer): ReactNode {
  const denied = useDenial("cordon", { nodes: nodes.map(({ name }) => name) });
  return (
    <DialogButton denied={denied} dialog={<CordonDialog verb={verb} nodes={nodes} />}>
      {verb}…
    </DialogButton>
  );
}
