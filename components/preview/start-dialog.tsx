import { Boxes } from "lucide-react";
import { type ReactNode, useState } from "react";
import { hasCode } from "@/components/api/http";
import { nodesWords } from "@/components/drain/run-phrases";
import { useStaleness } from "@/components/nodes/queries";
import { RehearsalBadge } from "@/components/shell/rehearsal-badge";
import { useSession } from "@/components/shell/use-session";
import { Button } from "@/components/ui/button";
import { CheckField } from "@/components/ui/checkbox";
import { Dialog, DialogForm } from "@/components/ui/dialog";
import { ReasonField, textOf } from "@/components/ui/field";
import { count, listed } from "@/lib/api/common";
import type { Session } from "@/lib/api/nodes";
import type { Preview } from "@/lib/api/preview";
import { useAcceptance } from "./acceptance";
import { type PreviewState, useStartRun } from "./queries";
import { scheduleOf } from "./schedule";
import { ScheduleFields, type Start } from "./schedule-fields";
import { useRequest } from "./use-request";
import { missingOption, needsAcceptance } from "./finding-labels";

const NOT_FINAL: Record<PreviewState["stage"], string | null> = {
  outdated: "The preview is being made again.",
  checking: "The API server's check is still running.",
  unchecked: "The API server's check failed: preview again.",
  final: null,
};

function missingRight({ denied }: Session, { options }: Preview): string | null {
  const eviction = options.disableEviction ? (denied.cordon ?? denied.delete) : denied.drain;
  return eviction ?? (options.surge ? denied.surge : null);
}

export function StartButton({ preview, stage }: { preview: Preview; stage: PreviewState["stage"] }): ReactNode {
  const session = useSession();
  const staleness = useStaleness();
  const denied = session
    ? (missingRight(session, preview) ?? staleness?.title ?? NOT_FINAL[stage] ?? missingOption(preview.findings))
    : "Your rights are not known yet.";
  const isBlocked = preview.verdict === "blocked";
  const trigger = (
    <Button variant={isBlocked ? "secondary" : "primary"} size="large" denied={denied} className="max-sm:w-full">
      {preview.options.roll ? "Start roll" : "Drain"}
      {isBlocked && " anyway"}…
    </Button>
  );
  return (
    <Dialog trigger={trigger}>
      {() => session && <StartForm preview={preview} session={session} denied={denied} />}
    </Dialog>
  );
}

function consequence({ nodes, options, pods }: Preview): string {
  const leaving = count(pods.filter(({ outcome }) => outcome !== "stays").length, "pod");
  const taken = options.disableEviction ? "deleted, bypassing budgets" : "evicted";
  return options.roll
    ? `In turn, ${listed(nodes)} will be drained, wait for maintenance and be uncordoned.`
    : `${listed(nodes)} will be cordoned and ${leaving} ${taken}. The cordon stays until you lift it.`;
}

function StartForm({ preview, session, denied }: { preview: Preview; session: Session; denied?: string }): ReactNode {
  const [request] = useRequest();
  const start = useStartRun(request);
  const acceptance = useAcceptance(preview.findings.filter(needsAcceptance));
  const [when, setWhen] = useState<Start>("now");
  const [takeOver, setTakeOver] = useState(false);
  const verb = preview.options.roll ? "Roll" : "Drain";
  const submit = (form: FormData): void =>
    start.mutate({
      nodes: request.nodes,
      options: preview.options,
      reason: textOf(form, "reason") || undefined,
      accept: acceptance.accept,
      schedule: scheduleOf(form),
      takeOver,
    });
  return (
    <DialogForm
      title={`${verb} ${nodesWords(preview.nodes)}?`}
      description={consequence(preview)}
      onSubmit={submit}
      error={start.error}
      submit={{
        children: when === "now" ? `${verb} ${count(preview.nodes.length, "node")}` : `Schedule ${verb.toLowerCase()}`,
        variant: preview.verdict === "safe" ? "primary" : "danger",
        denied: denied ?? acceptance.denied,
        busy: start.isPending || start.isSuccess,
      }}
    >
      <div className="bg-raised flex items-center gap-3 rounded-lg px-3 py-2.5">
        <Boxes className="text-muted size-5" />
        <p className="min-w-0 flex-1">
          <span className="text-muted block text-xs">{["Cluster", session.server].filter(Boolean).join(" at ")}</span>{" "}
          <strong className="text-base font-semibold">{session.context}</strong>
        </p>
        {session.rehearsal && <RehearsalBadge />}
      </div>
      <ReasonField hint={`Optional. Kept in the history and on the node, under the name ${session.user}.`} />
      {acceptance.list}
      <ScheduleFields start={when} onChange={setWhen} />
      {(takeOver || hasCode(start.error, "claimed")) && (
        <CheckField
          label="Take the node over"
          hint="Only if the run that claimed it was abandoned. Ask its owner first."
          checked={takeOver}
          onChange={setTakeOver}
        />
      )}
    </DialogForm>
  );
}
