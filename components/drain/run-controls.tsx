import { Download, Pause, Play, Wrench, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { runPath } from "@/components/api/paths";
import { useApi } from "@/components/api/use-api";
import { useAcceptance } from "@/components/preview/acceptance";
import { useDenial } from "@/components/shell/use-session";
import { Button } from "@/components/ui/button";
import { CheckField } from "@/components/ui/checkbox";
import { Confirm } from "@/components/ui/confirm";
import { DialogForm } from "@/components/ui/dialog";
import { DialogButton } from "@/components/ui/dialog-host";
import { qualifiedName } from "@/components/ui/format";
import { VERDICTS } from "@/components/ui/look";
import { Menu, MenuDownload } from "@/components/ui/menu";
import { Notice } from "@/components/ui/notice";
import { listed } from "@/lib/api/common";
import { hasEnded, type RunView } from "@/lib/api/runs";
import { useRun, useSteer } from "./queries";
import { isInterrupted } from "./run-looks";
import { cordonsAfterCancel, effectOfResuming, staysCordoned } from "./run-phrases";

export function RunControls({ run }: { run: RunView }): ReactNode {
  const { url } = useApi();
  const steer = useSteer(run.id);
  const denied = useDenial("drain", { nodes: run.nodes.filter(({ claimed }) => claimed).map(({ name }) => name) });
  const exportUrl = (format: string): string => url(`/api${runPath(run.id)}/export`, { format });
  return (
    <>
      <Menu align="end" trigger={<Button icon={Download}>Export</Button>}>
        <MenuDownload href={exportUrl("markdown")} name={`sluice-${run.id}.md`}>
          Markdown
        </MenuDownload>
        <MenuDownload href={exportUrl("json")} name={`sluice-${run.id}.json`}>
          JSON
        </MenuDownload>
      </Menu>
      {run.state === "running" && run.attended && !run.damaged && (
        <Confirm
          button={{ icon: Pause, children: "Pause…", denied }}
          title="Pause this run?"
          description={`No more pods are evicted; those already leaving go on. ${staysCordoned(run)}`}
          submit={{ children: "Pause" }}
          action={() => steer(["pause"])}
        />
      )}
      {(run.state === "paused" || isInterrupted(run)) && !run.damaged && (
        <DialogButton variant="primary" icon={Play} denied={denied} dialog={<ResumeDialog shown={run} />}>
          Resume…
        </DialogButton>
      )}
      {!hasEnded(run.state) && (
        <DialogButton icon={X} denied={denied} dialog={<CancelDialog shown={run} />}>
          Cancel…
        </DialogButton>
      )}
    </>
  );
}

/** The subject of these two dialogs is the run. What follows from the choice is kept current, since the run goes on. */
const useCurrent = (shown: RunView): RunView => useRun(shown.id).value ?? shown;

function CancelDialog({ shown }: { shown: RunView }): ReactNode {
  const run = useCurrent(shown);
  const steer = useSteer(run.id);
  const [chosen, setKeeps] = useState<boolean>();
  const keeps = chosen ?? run.nodes.some(({ unfit }) => unfit);
  const unverified = run.nodes.filter((node) => node.unverified && !node.wasCordoned).map(({ name }) => name);
  return (
    <DialogForm
      title="Cancel this run?"
      description={`${cordonsAfterCancel(run, keeps ? unverified : [])} Pods that have left do not come back.`}
      submit={{ children: "Cancel the run", variant: "danger" }}
      action={() => steer(["cancel"], { keepCordoned: keeps || chosen })}
    >
      {unverified.length > 0 && (
        <>
          <Notice look={{ label: "Not proved healthy since maintenance began:", tone: "warn", icon: Wrench }}>
            {listed(unverified)}. Pods can land on a node as soon as it is uncordoned.
          </Notice>
          <CheckField label={`Keep ${listed(unverified)} cordoned`} checked={keeps} onChange={setKeeps} />
        </>
      )}
    </DialogForm>
  );
}

function ResumeDialog({ shown }: { shown: RunView }): ReactNode {
  const run = useCurrent(shown);
  const steer = useSteer(run.id);
  const { accept, denied, list } = useAcceptance(run.unaccepted);
  const pending = run.pods.flatMap((pod) => (pod.pendingWayOut ? `${pod.pendingWayOut} ${qualifiedName(pod)}` : []));
  return (
    <DialogForm
      title="Resume this run?"
      description={effectOfResuming(run)}
      submit={{ children: "Resume", denied, variant: pending.length > 0 ? "danger" : "primary" }}
      action={() => steer(["resume"], { accept })}
    >
      {pending.length > 0 && (
        <Notice look={{ ...VERDICTS.risky, label: "It will then, as was chosen:" }}>
          {listed(pending, Infinity)}.
        </Notice>
      )}
      {list}
    </DialogForm>
  );
}
