import { CircleCheck, CircleDashed, LoaderCircle, OctagonX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useClusterName } from "@/components/shell/use-session";
import { DialogForm } from "@/components/ui/dialog";
import { ReasonField, textOf } from "@/components/ui/field";
import type { Look } from "@/components/ui/look";
import { Name } from "@/components/ui/name";
import { Notice } from "@/components/ui/notice";
import { ScrollList } from "@/components/ui/scroll-list";
import { Status } from "@/components/ui/status";
import { count, listed } from "@/lib/api/common";
import type { NodeRow } from "@/lib/api/nodes";
import { CordonNotes } from "./cordon-notes";
import { type NodeChange, useChangeNodes } from "./use-change-nodes";

const EFFECTS = {
  Cordon: "no new pod will be placed there. The pods that are there now keep running.",
  Uncordon: "new pods can be placed there again.",
};

const CHANGES: Record<NodeChange["state"] | "untried", Look> = {
  untried: { label: "Not changed", tone: "neutral", icon: CircleDashed },
  sending: { label: "Changing", tone: "accent", icon: LoaderCircle, spins: true },
  done: { label: "Done", tone: "good", icon: CircleCheck },
  failed: { label: "Failed", tone: "bad", icon: OctagonX },
};

export function CordonDialog({ verb, nodes }: { verb: keyof typeof EFFECTS; nodes: NodeRow[] }): ReactNode {
  const cluster = useClusterName();
  const { changes, change } = useChangeNodes(verb === "Cordon" ? "cordon" : "uncordon", nodes);
  const done = [...changes.values()].filter(({ state }) => state === "done").length;
  const claimed = nodes.filter(({ cordon }) => cordon?.run).map(({ name }) => name);
  const isMany = nodes.length > 1;
  const hasBegun = isMany && changes.size > 0;
  return (
    <DialogForm
      title={`${verb} ${listed(nodes.map(({ name }) => name))}?`}
      description={`In ${cluster}, ${EFFECTS[verb]}`}
      submit={{
        children: done > 0 && done < nodes.length ? `${verb} the rest` : verb,
        variant: verb === "Uncordon" && claimed.length > 0 ? "danger" : "primary",
      }}
      action={(form, stop) => change({ reason: textOf(form, "reason") || undefined }, stop)}
      stoppable={isMany}
      failure={done > 0 ? "Partly done." : undefined}
    >
      {verb === "Cordon" && <ReasonField hint="Colleagues see it here and in kubectl describe." />}
      {verb === "Uncordon" && claimed.length > 0 && (
        <Notice look={{ label: `A run holds ${listed(claimed)}.`, tone: "warn", icon: TriangleAlert }}>
          Uncordoning pauses that run, and pods can land there though it may be half drained or in maintenance. To end
          the run, cancel it on its own page.
        </Notice>
      )}
      {(isMany || verb === "Uncordon") && (
        <ScrollList label="Nodes">
          {nodes.map((node) => {
            const { state = "untried", message } = changes.get(node.name) ?? {};
            return (
              <li key={node.name} className="grid grid-cols-1 gap-0.5">
                <div className="flex justify-between gap-3 font-medium">
                  <Name of={node.name} />
                  <span className="shrink-0">{hasBegun && <Status look={CHANGES[state]} />}</span>
                </div>
                <CordonNotes node={node} />
                {isMany && message && <p className="text-bad">{message}</p>}
              </li>
            );
          })}
        </ScrollList>
      )}
      {hasBegun && (
        <p role="status" className="font-medium tabular-nums">
          {done} of {count(nodes.length, "node")} done
        </p>
      )}
    </DialogForm>
  );
}
