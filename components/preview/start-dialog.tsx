import { useQueryClient } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { hasCode } from "@/components/api/http";
import { nodesWords } from "@/components/drain/run-phrases";
import { useNodes, useStaleness } from "@/components/nodes/queries";
import { useDenial, useSession } from "@/components/shell/use-session";
import { CheckField } from "@/components/ui/checkbox";
import { DialogForm } from "@/components/ui/dialog";
import { DialogButton } from "@/components/ui/dialog-host";
import { ReasonField, textOf } from "@/components/ui/field";
import { useClock } from "@/components/ui/time";
import { batchesOf } from "@/lib/api/batches";
import { count } from "@/lib/api/common";
import type { Session } from "@/lib/api/nodes";
import type { Preview } from "@/lib/api/preview";
import { useAcceptance } from "./acceptance";
import { missingOption, needsAcceptance } from "./finding-labels";
import { ClaimNotices, givesWay, QueueNotice, useClaims, useRunAhead, type Claim } from "./other-runs";
import type { PreviewState } from "./queries";
import { defaultWhen, timingOf } from "./schedule";
import { ScheduleFields } from "./schedule-fields";
import { consequence, StartSummary } from "./start-summary";
import { useRequest } from "./use-request";
import { useStart } from "./use-start";

const NOT_FINAL: Record<PreviewState["stage"], string | null> = {
  outdated: "The preview is being made again.",
  checking: "The API server's check is still running.",
  unchecked: "The API server's check failed: preview again.",
  final: null,
};

const heldBy = (claims: Claim[]): string | undefined =>
  claims
    .filter((claim) => !givesWay(claim))
    .map(({ id }) => `Run ${id} has claimed it: wait for that run, or cancel it.`)[0];

/** Why this preview cannot be started, whatever is ticked. */
function useObstacle({ nodes, options, pods, findings }: Preview): string | undefined {
  const taken = pods.filter(({ outcome }) => outcome !== "stays");
  const denied = useDenial(
    [
      "drain",
      ...(options.disableEviction ? (["delete"] as const) : []),
      ...(options.surge ? (["surge"] as const) : []),
    ],
    { nodes, namespaces: [...new Set(taken.map(({ namespace }) => namespace))] },
  );
  const staleness = useStaleness();
  const unread = useNodes().value ? undefined : "The cluster is still being read.";
  const claims = useClaims(nodes);
  return denied ?? staleness?.title ?? unread ?? heldBy(claims) ?? missingOption(findings);
}

export function StartButton({ preview, stage }: { preview: Preview; stage: PreviewState["stage"] }): ReactNode {
  const session = useSession();
  const [{ nodes }] = useRequest();
  const isBlocked = preview.verdict === "blocked";
  return (
    <DialogButton
      variant={isBlocked ? "secondary" : "primary"}
      size="large"
      denied={useObstacle(preview) ?? NOT_FINAL[stage]}
      className="max-sm:w-full"
      dialog={session && <StartDialog nodes={nodes} shown={preview} session={session} />}
    >
      {preview.options.roll ? "Start roll" : "Drain"}
      {isBlocked && " anyway"}…
    </DialogButton>
  );
}

function StartDialog({ nodes, shown, session }: { nodes: string[]; shown: Preview; session: Session }): ReactNode {
  const client = useQueryClient();
  const start = useStart();
  // Only the server's refusal replaces the preview, and the person then confirms anew.
  const [{ preview, earlier }, setPreviews] = useState<{ preview: Preview; earlier?: Preview }>({ preview: shown });
  const acceptance = useAcceptance(preview.findings.filter(needsAcceptance));
  const [when, setWhen] = useState(defaultWhen);
  const timing = timingOf(when, useClock());
  const claims = useClaims(nodes);
  const [takesOver, setTakesOver] = useState<string[]>([]);
  const isTaking = claims.every(({ id }) => takesOver.includes(id));
  const runAhead = useRunAhead();
  const ahead = when.start === "now" && claims.length === 0 ? runAhead : undefined;
  const obstacle = useObstacle(preview);
  const verb = preview.options.roll ? "Roll" : "Drain";

  async function confirm(form: FormData, stop: AbortSignal): Promise<void> {
    const request = {
      nodes,
      options: preview.options,
      reason: textOf(form, "reason") || undefined,
      accept: acceptance.accept,
      acceptListedOnly: true,
      schedule: timing.schedule,
      takeOver: takesOver.length > 0,
      confirmed: { batches: batchesOf(preview), takesOver },
    };
    try {
      await start(request, stop);
    } catch (error) {
      if (hasCode(error, "unaccepted")) {
        setPreviews({ preview: error.details.preview as Preview, earlier: preview });
        void client.invalidateQueries({ queryKey: ["preview", "simulated"] });
      }
      throw error;
    }
  }

  const waits = when.start !== "now" ? "Schedule" : ahead && "Queue";
  return (
    <DialogForm
      title={`${verb} ${nodesWords(preview.nodes)}?`}
      description={consequence(preview)}
      action={confirm}
      stoppable
      submit={{
        children: waits ? `${waits} ${verb.toLowerCase()}` : `${verb} ${count(preview.nodes.length, "node")}`,
        variant: preview.verdict === "safe" ? "primary" : "danger",
        denied: obstacle ?? acceptance.denied ?? timing.problem ?? (isTaking ? null : "Tick the take-over first."),
      }}
    >
      <StartSummary session={session} preview={preview} earlier={earlier} />
      <ReasonField hint={`Optional. Kept in the history and on the node, under the name ${session.user}.`} />
      {acceptance.list}
      <ScheduleFields when={when} timing={timing} onChange={setWhen} />
      {ahead && <QueueNotice run={ahead} />}
      <ClaimNotices nodes={nodes} />
      {claims.length > 0 && claims.every(givesWay) && (
        <CheckField
          label="Take the node over"
          hint="Only if the run that claimed it was abandoned. Ask its owner first."
          checked={isTaking}
          onChange={(on) => setTakesOver(on ? claims.map(({ id }) => id) : [])}
        />
      )}
    </DialogForm>
  );
}
