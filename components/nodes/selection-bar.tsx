import { X } from "lucide-react";
import type { ReactNode } from "react";
import { previewPath } from "@/components/api/paths";
import { Button, ButtonLink } from "@/components/ui/button";
import { formatNumber } from "@/components/ui/format";
import type { NodeRow } from "@/lib/api/nodes";
import { CordonButtons } from "./cordon-buttons";
import type { Selection } from "./use-view";

interface Props {
  all: NodeRow[];
  shown: NodeRow[];
  selection: Selection;
}

export function SelectionBar({ all, shown, selection }: Props): ReactNode {
  const isSelected = ({ name }: NodeRow): boolean => selection.names.has(name);
  const nodes = all.filter(isSelected);
  if (nodes.length === 0) return null;
  const names = nodes.map(({ name }) => name);
  const hidden = nodes.length - shown.filter(isSelected).length;
  return (
    <section
      aria-label="Selection"
      className="floating fixed inset-x-3 bottom-4 z-20 mx-auto flex w-fit flex-wrap items-center justify-center gap-2 rounded-xl p-2"
    >
      <Button variant="ghost" size="icon" aria-label="Clear selection" onClick={selection.clear}>
        <X />
      </Button>
      <p role="status" className="mr-2 font-medium max-sm:flex-1">
        {formatNumber(nodes.length)} selected
        {hidden > 0 && <span className="text-warn">, {formatNumber(hidden)} hidden by filters</span>}
      </p>
      <span className="-my-1 basis-full sm:hidden" />
      <CordonButtons nodes={nodes} />
      <ButtonLink href={previewPath(names, { roll: true })}>Plan a roll</ButtonLink>
      <ButtonLink href={previewPath(names)} variant="primary">
        Preview drain
      </ButtonLink>
    </section>
  );
}
