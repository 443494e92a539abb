import { useState, type ReactNode } from "react";
import { Unplug } from "lucide-react";
import { hasCode } from "@/components/api/http";
import { nodesWords } from "@/components/drain/run-phrases";
import { useNodes, useStaleness } from "@/components/nodes/queries";
import { useDenial, useSession } from "@/components/shell/use-session";
import { CheckField } from "@/components/ui/checkbox";
import { DialogForm } from "@/components/ui/dialog";
import { DialogButton } from "@/components/ui/dialog-host";
import { ReasonField, textOf } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { useClock } from "@/components/ui/time";
import { batchesOf } from "@/lib/api/batches";
import { count } from "@/lib/api/common";
import type { Session } from "@/lib/api/nodes";
import type { Preview } from "@/lib/api/preview";
import { useAcceptance } from "./acceptance";
import { useConsents } from "./consents";
import { hardStop } from "./finding-labels";
import { ClaimNotices, givesWay, QueueNotice, useClaims, useRunAhead, type Claim } from "./other-runs";
import type { OpenPlan } from "./plan-file";
import { useShare, useShared, type PreviewState } from "./queries";
import { defaultWhen, timingOf } from "./schedule";
import { ScheduleFields } from "./schedule-fields";
import { consequence, StartSummary } from "./start-summary";
import { useRefusal, useRequest } from "./use-request";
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
function useObstacle({ nodes, options, pods, findings, whatIf }: Preview, heedsClaims = true): string | undefined {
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
  const refusal = useRefusal();
  if (whatIf) return "No run starts from a what-if: make the change, and go back to the real cluster.";
  return refusal ?? denied ?? staleness?.title ?? unread ?? heldBy(heedsClaims ? claims : []) ?? hardStop(findings);
}

interface Props extends Pick<PreviewState, "replace"> {
  preview: Preview;
  plan?: OpenPlan;
}

export function StartButton({ stage, ...props }: Props & Pick<PreviewState, "stage">): ReactNode {
  const { preview, plan } = props;
  useShare(preview);
  const session = useSession();
  const [{ nodes }] = useRequest();
  const obstacle = useObstacle(preview) ?? plan?.refusal;
  const isBlocked = preview.verdict === "blocked";
  return (
    <DialogButton
      variant={isBlocked ? "secondary" : "primary"}
      size="large"
      denied={obstacle ?? NOT_FINAL[stage]}
      deferred={!obstacle && stage !== "unchecked"}
      className="max-sm:w-full"
      dialog={session && <StartDialog {...props} nodes={nodes} session={session} />}
    >
      {preview.options.roll ? "Start roll" : "Drain"}
      {isBlocked && " anyway"}…
    </DialogButton>
  );
}

/** Its cluster, nodes and options are those that it opened with. What follows from them is kept as current as the page. */
function StartDialog(props: Props & { nodes: string[]; session: Session }): ReactNode {
  const { nodes, preview: opened, plan, session, replace } = props;
  const { start, status } = useStart();
  const preview = useShared() ?? opened;
  const acceptance = useAcceptance(preview.findings, plan?.accept);
  const stepsOf = (each: Preview): string => JSON.stringify(batchesOf(each));
  const firstSteps = plan?.steps ? JSON.stringify(plan.steps) : stepsOf(opened);
  const [agreedSteps, setAgreedSteps] = useState(firstSteps);
  const hasAgreed = agreedSteps === stepsOf(preview);
  const [when, setWhen] = useState(defaultWhen);
  const consents = useConsents(preview, preview.options.roll || when.start !== "now", plan?.options);
  // Once the start is sent, the run that appears is likely the person's own.
  const isUnsent = status === "unsent";
  const claims = useClaims(nodes).filter(() => isUnsent);
  const [takesOver, setTakesOver] = useState<string[]>([]);
  const isTaking = claims.every(({ id }) => takesOver.includes(id));
  const runAhead = useRunAhead();
  const queues = isUnsent && !preview.options.deadlineSeconds && !claims.some(({ id }) => id === runAhead?.id);
  const ahead = queues ? runAhead : undefined;
  const timing = timingOf(when, useClock(), ahead !== undefined);
  const obstacle = useObstacle(preview, isUnsent);
  const verb = preview.options.roll ? "Roll" : "Drain";

  async function confirm(form: FormData, stop: AbortSignal): Promise<void> {
    const request = {
      nodes,
      options: consents.options,
      reason: textOf(form, "reason") || undefined,
      accept: acceptance.accept,
      acceptListedOnly: true,
      cluster: opened.cluster?.uid,
      schedule: timing.schedule,
      takeOver: takesOver.length > 0,
      confirmed: { batches: batchesOf(preview), takesOver },
    };
    try {
      await start(request, stop);
    } catch (error) {
      if (hasCode(error, "unaccepted")) replace(error.details.preview as Preview);
      throw error;
    }
  }

  const waits = ahead && !timing.isLater ? "Queue" : when.start !== "now" && "Schedule";
  return (
    <DialogForm
      title={`${verb} ${nodesWords(preview.nodes)}?`}
      description={consequence(preview)}
      action={confirm}
      stoppable
      submit={{
        children: waits ? `${waits} ${verb.toLowerCase()}` : `${verb} ${count(preview.nodes.length, "node")}`,
        variant: preview.verdict === "safe" ? "primary" : "danger",
        denied:
          obstacle ??
          (hasAgreed ? null : "Tick the changed steps first.") ??
          acceptance.denied ??
          consents.denied ??
          timing.problem ??
          (isTaking ? null : "Tick the take-over first."),
      }}
    >
      <StartSummary session={session} preview={preview} before={plan?.steps ?? batchesOf(opened)} />
      <ReasonField hint={`Optional. Kept in the history and on the node, under the name ${session.user}.`} />
      {acceptance.list}
      {consents.list}
      {(!hasAgreed || agreedSteps !== firstSteps) && (
        <CheckField
          label="Go by the changed steps"
          hint={`The cluster has changed since ${plan ? "the plan was made" : "this dialog opened"}, and the roll's steps with it.`}
          checked={hasAgreed}
          onChange={(on) => setAgreedSteps(on ? stepsOf(preview) : "")}
        />
      )}
      <ScheduleFields when={when} timing={timing} onChange={setWhen} />
      {ahead && !timing.isLater && <QueueNotice run={ahead} />}
      {isUnsent && <ClaimNotices nodes={nodes} />}
      {status === "unanswered" && (
        <Notice look={{ label: "The run may have started.", tone: "warn", icon: Unplug }}>
          Sluice's reply was lost.
        </Notice>
      )}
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
