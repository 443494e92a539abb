import { skipToken, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { FileCheck, FolderOpen, OctagonX } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useRef } from "react";
import { useApi } from "@/components/api/use-api";
import { useNodes } from "@/components/nodes/queries";
import { useSession } from "@/components/shell/use-session";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { unacceptedOf } from "@/lib/api/acceptance";
import { batchesOf } from "@/lib/api/batches";
import { count } from "@/lib/api/common";
import { LARGEST_PLAN_MIB, parsePlan, type PlannedRun } from "@/lib/api/plan";
import type { Preview } from "@/lib/api/preview";
import { requestPath, useRequest } from "./use-request";

export interface OpenPlan extends PlannedRun {
  file: string;
  /** Why it cannot be run here. */
  refusal?: string;
}

/** What a plan accepts is kept in the tab and not in the link, so that no link can tick a risk for its reader. */
const planKey = (path: string): string[] => ["plan", path];

/** The plan that was opened for exactly this request. */
export function usePlan(preview: Preview | undefined): OpenPlan | undefined {
  const { context } = useApi();
  const [request] = useRequest();
  const session = useSession();
  const shown = useNodes().value?.cluster;
  const { data: plan } = useQuery<OpenPlan>({ queryKey: planKey(requestPath(request, context)), queryFn: skipToken });
  // Another cluster seldom has the plan's nodes, and then there is no preview to name it.
  const uid = preview?.cluster?.uid ?? (session?.rehearsal === false ? shown : undefined);
  if (!plan || uid === undefined || uid === plan.cluster.uid) return plan;
  const refusal = `${plan.file} is for another cluster: ${plan.cluster.context}, with the UID ${plan.cluster.uid}.`;
  return { ...plan, refusal };
}

export function OpenPlanButton(): ReactNode {
  const { context } = useApi();
  const client = useQueryClient();
  const router = useRouter();
  const input = useRef<HTMLInputElement>(null);
  const { mutate, error } = useMutation({
    async mutationFn(file: File) {
      if (file.size > LARGEST_PLAN_MIB * 2 ** 20) throw new Error(`${file.name} is over ${LARGEST_PLAN_MIB} MiB.`);
      const plan: OpenPlan = { ...parsePlan(new Uint8Array(await file.arrayBuffer()), file.name), file: file.name };
      const path = requestPath(plan, context);
      client.setQueryData(planKey(path), plan);
      router.push(path);
    },
  });
  return (
    <>
      {error && (
        <p role="alert" className="text-bad max-w-96 text-xs">
          {error.message}
        </p>
      )}
      <Button variant="ghost" icon={FolderOpen} onClick={() => input.current?.click()}>
        Open a plan
      </Button>
      <input
        ref={input}
        type="file"
        accept=".json,application/json"
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) mutate(target.files[0]);
          // The same file can then be chosen again.
          target.value = "";
        }}
      />
    </>
  );
}

/** `preview` is absent until it is final. */
export function PlanNotice({ plan, preview }: { plan: OpenPlan; preview?: Preview }): ReactNode {
  if (plan.refusal)
    return <Notice look={{ label: "This plan cannot run here.", tone: "bad", icon: OctagonX }}>{plan.refusal}</Notice>;
  const added = preview && unacceptedOf(preview.findings, { accept: plan.accept, acceptListedOnly: true });
  const goesOtherwise = preview && plan.steps && JSON.stringify(plan.steps) !== JSON.stringify(batchesOf(preview));
  const titles = added?.slice(0, 3).map(({ title }) => title);
  return (
    <Notice
      look={{ label: `Plan ${plan.file}.`, tone: added?.length || goesOtherwise ? "warn" : "accent", icon: FileCheck }}
    >
      It was made on {plan.cluster.context}, and accepts {count(plan.accept.length, "finding")}.{" "}
      {added && (added.length > 0 ? `${added.length} not in it: ${titles?.join(" ")}` : "No risk is new since.")}
      {goesOtherwise && " The roll's steps are no longer the plan's."}
    </Notice>
  );
}
