import { Download, Pause, Play, Wrench, X } from "lucide-react";
import type { ReactNode } from "react";
import { hasCode } from "@/components/api/http";
import { merge } from "@/components/api/merge";
import { runPath } from "@/components/api/paths";
import { useApi } from "@/components/api/use-api";
import { useAcceptance } from "@/components/preview/acceptance";
import { CordonButtons } from "@/components/nodes/cordon-buttons";
import { useNodes } from "@/components/nodes/queries";
import { useClusterName, useDenial } from "@/components/shell/use-session";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Dialog, DialogForm } from "@/components/ui/dialog";
import { Menu, MenuDownload } from "@/components/ui/menu";
import { Notice } from "@/components/ui/notice";
import { listed } from "@/lib/api/common";
import { hasEnded, type RunView } from "@/lib/api/runs";
import { useResume, useSteer } from "./queries";
import { isInterrupted } from "./run-looks";
import { cordonsAfterCancel, staysCordoned } from "./run-phrases";

export function RunControls({ run }: { run: RunView }): ReactNode {
  const { url } = useApi();
  const steer = useSteer(run.id);
  const denied = useDenial("drain");
  const exportUrl = (format: string): string => url(`/api${runPath(run.id)}/export`, { format });
  const inMaintenance = run.nodes.filter(({ phase }) => phase === "maintenance").map(({ name }) => name);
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
      {run.state === "running" && run.attended && (
        <Confirm
          button={{ icon: Pause, children: "Pause…", denied }}
          title="Pause this run?"
          description={`No more pods are evicted; those already leaving go on. ${staysCordoned(run)}`}
          submit={{ children: "Pause" }}
          action={() => steer(["pause"])}
        />
      )}
      {(run.state === "paused" || isInterrupted(run)) && (
        <Dialog
          trigger={
            <Button variant="primary" icon={Play} denied={denied}>
              Resume…
            </Button>
          }
        >
          {(close) => <ResumeForm run={run} onDone={close} />}
        </Dialog>
      )}
      {hasEnded(run.state) && <LeftCordoned run={run} />}
      {!hasEnded(run.state) && (
        <Confirm
          button={{ icon: X, children: "Cancel…", denied }}
          title="Cancel this run?"
          description={`${cordonsAfterCancel(run)} Pods that have left do not come back.`}
          submit={{ children: "Cancel the run", variant: "danger" }}
          action={() => steer(["cancel"])}
        >
          {inMaintenance.length > 0 && (
            <Notice look={{ label: "Still in maintenance:", tone: "warn", icon: Wrench }}>
              {listed(inMaintenance)}. Pods can land on a node as soon as it is uncordoned.
            </Notice>
          )}
        </Confirm>
      )}
    </>
  );
}

/** What follows a drain: lifting the cordons that it left, unless another run has those nodes by now. */
function LeftCordoned({ run }: { run: RunView }): ReactNode {
  const left = new Set(run.nodes.filter(({ cordoned }) => cordoned).map(({ name }) => name));
  const nodes = useNodes().value?.nodes.filter(
    (node) => left.has(node.name) && node.unschedulable && !node.cordon?.run,
  );
  return useClusterName() === run.context && nodes && <CordonButtons nodes={nodes} />;
}

function ResumeForm({ run, onDone }: { run: RunView; onDone: () => void }): ReactNode {
  const resume = useResume(run.id);
  const fresh = hasCode(resume.error, "unaccepted") ? (resume.error.details.findings as RunView["unaccepted"]) : [];
  const { accept, denied, list } = useAcceptance(merge(run.unaccepted, fresh, ({ id }) => id));
  return (
    <DialogForm
      title="Resume this run?"
      description={`It goes on where it stopped. ${staysCordoned(run)}`}
      submit={{ children: "Resume", denied, busy: resume.isPending }}
      onSubmit={() => resume.mutate(accept, { onSuccess: onDone })}
      error={resume.error}
    >
      {list}
    </DialogForm>
  );
}
