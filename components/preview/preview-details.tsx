import type { ReactNode } from "react";
import { Fold, Section } from "@/components/ui/section";
import { count } from "@/lib/api/common";
import type { Preview } from "@/lib/api/preview";
import type { Tracked } from "./finding-changes";
import { Findings } from "./findings";
import { FlowPicture } from "./flow-picture";
import { LoadTable } from "./load-table";
import { PodTables } from "./pod-table";
import type { PreviewState } from "./queries";
import { RollPlanSection } from "./roll-plan";
import { WayToSafe } from "./way-to-safe";
import { WorkloadTable } from "./workload-table";

interface Props extends Pick<PreviewState, "fixes"> {
  preview: Preview;
  findings: Tracked[];
  isOutdated: boolean;
}

export function PreviewDetails({ preview, findings, fixes, isOutdated }: Props): ReactNode {
  const { roll, workloads } = preview;
  const loads = roll ? preview.loads : preview.loads.filter(({ drained }) => !drained);
  return (
    <div
      aria-busy={isOutdated}
      className="grid grid-cols-1 content-start gap-7 transition-opacity aria-busy:opacity-60"
    >
      <WayToSafe preview={preview} fixes={fixes} />
      {roll && <RollPlanSection plan={roll} isOutdated={isOutdated} />}
      {findings.length > 0 && (
        <Section title="Findings">
          <Findings findings={findings} impacts={workloads} amendable />
        </Section>
      )}
      {preview.pods.some(({ outcome }) => outcome !== "stays") && (
        <Section title="Where pods go" note="The likeliest nodes: the scheduler may pick others">
          <FlowPicture preview={preview} />
          {loads.length > 0 && (
            <Fold label={`Load of ${count(loads.length, "node")}, before and after`}>
              <LoadTable loads={loads} />
            </Fold>
          )}
        </Section>
      )}
      {workloads.length > 0 && (
        <Section title="Workloads">
          <WorkloadTable workloads={workloads} />
        </Section>
      )}
      <PodTables preview={preview} />
    </div>
  );
}
