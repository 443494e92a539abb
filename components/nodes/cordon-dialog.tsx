import { CircleCheck, CircleDashed, LoaderCircle, OctagonX, TriangleAlert } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useClusterName } from "@/components/shell/use-session";
import { CheckField } from "@/components/ui/checkbox";
import { DialogForm } from "@/components/ui/dialog";
import { ReasonField, textOf } from "@/components/ui/field";
import type { Look } from "@/components/ui/look";
import { Name } from "@/components/ui/name";
import { Notice } from "@/components/ui/notice";
import { ScrollList } from "@/components/ui/scroll-list";
import { Status } from "@/components/ui/status";
import { count, listed } from "@/lib/api/common";
import { roughly } from "@/lib/api/message";
import type { NodeRow } from "@/lib/api/nodes";
import { DEFAULT_OPTIONS } from "@/lib/api/options";
import { CordonNotes } from "./cordon-notes";
import { type NodeChange, useChangeNodes } from "./use-change-nodes";

const EFFECTS = {
  Cordon: "no new pod will be placed there. The pods that are there now keep running.",
  Uncordon: "new pods can be placed there again.",
};

const CHECKS = ` Sluice first waits, for up to ${roughly(DEFAULT_OPTIONS.nodeTimeoutSeconds)}, until a node is Ready, and one that was drained until it has been heard from and is as healthy as before.`;

const CHANGES: Record<NodeChange["state"] | "untried", Look> = {
  untried: { label: "Not changed", tone: "neutral", icon: CircleDashed },
  sending: { label: "Changing", tone: "accent", icon: LoaderCircle, spins: true },
  waiting: { label: "Waiting", tone: "accent", icon: LoaderCircle, spins: true },
  done: { label: "Done", tone: "good", icon: CircleCheck },
  failed: { label: "Failed", tone: "bad", icon: OctagonX },
};

export function CordonDialog({ verb, nodes: chosen }: { verb: keyof typeof EFFECTS; nodes: NodeRow[] }): ReactNode {
  const cluster = useClusterName();
  const { shown: nodes, changes, change } = useChangeNodes(verb === "Cordon" ? "cordon" : "uncordon", chosen);
  const [force, setForce] = useState(false);
  const isChecked =
    verb === "Uncordon" && nodes.some((node) => node.unschedulable && (node.drained || node.status !== "Ready"));
  const hasChanged = nodes.some((node, index) => node !== chosen[index]);
  const isWaiting = [...changes.values()].some(({ state }) => state === "waiting");
  const done = [...changes.values()].filter(({ state }) => state === "done").length;
  const claimed = nodes.filter(({ cordon }) => cordon?.run).map(({ name }) => name);
  const isMany = nodes.length > 1;
  const hasBegun = isMany && changes.size > 0;
  return (
    <DialogForm
      title={`${verb} ${listed(nodes.map(({ name }) => name))}?`}
      description={`In ${cluster}, ${EFFECTS[verb]}${isChecked && !force ? CHECKS : ""}`}
      submit={{
        children: done > 0 && done < nodes.length ? `${verb} the rest` : verb,
        variant: verb === "Uncordon" && (claimed.length > 0 || force) ? "danger" : "primary",
      }}
      action={(form, stop) =>
        change(verb === "Cordon" ? { reason: textOf(form, "reason") || undefined } : { force }, stop)
      }
      stoppable={isMany || isWaiting}
      failure={done > 0 ? "Partly done." : undefined}
    >
      {verb === "Cordon" && <ReasonField hint="Colleagues see it here and in kubectl describe." />}
      {verb === "Uncordon" && claimed.length > 0 && (
        <Notice look={{ label: `A run holds ${listed(claimed)}.`, tone: "warn", icon: TriangleAlert }}>
          Uncordoning pauses that run, and pods can land there though it may be half drained or in maintenance. To end
          the run, cancel it on its own page.
        </Notice>
      )}
      {(isMany || hasChanged || verb === "Uncordon") && (
        <ScrollList label="Nodes">
          {nodes.map((node) => {
            const { state = "untried", message } = changes.get(node.name) ?? {};
            return (
              <li key={node.name} className="grid grid-cols-1 gap-0.5">
                <div className="flex justify-between gap-3 font-medium">
                  <Name of={node.name} />
                  <span className="shrink-0">{(hasBegun || isWaiting) && <Status look={CHANGES[state]} />}</span>
                </div>
                <CordonNotes node={node} />
                {node.leftBehind.length > 0 && verb === "Uncordon" && (
                  <p>It is not cordoned, but still has {listed(node.leftBehind)}, which this removes.</p>
                )}
                {node.trouble && verb === "Uncordon" && !message && (
                  <p className="text-warn">{node.trouble.summary}.</p>
                )}
                {state === "waiting" && <p role="status">{message}</p>}
                {isMany && state === "failed" && <p className="text-bad">{message}</p>}
              </li>
            );
          })}
        </ScrollList>
      )}
      {(isChecked || [...changes.values()].some(({ state }) => state === "failed")) &&
        verb === "Uncordon" &&
        !isWaiting && <CheckField label="Uncordon at once, healthy or not" checked={force} onChange={setForce} />}
      {hasBegun && (
        <p role="status" className="font-medium tabular-nums">
          {done} of {count(nodes.length, "node")} done
        </p>
      )}
    </DialogForm>
  );
}
