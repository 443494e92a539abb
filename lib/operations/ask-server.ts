import type { PreviewRequest } from "@/lib/api/preview";
import type { ClusterState } from "@/lib/cluster/state";
import { selectPods } from "@/lib/drain/pods/selection";
import type { Connection } from "@/lib/kube/connection";
import { dryRun, type Refusals } from "@/lib/kube/dry-run";
import type { Reply } from "@/lib/kube/http/reply";
import { serverAnswers } from "@/lib/kube/server-answers";

/** Dry-runs all that the drain needs. It returns the refusals of the drain's own requests, and notes the rest on `copy`. */
export async function askServer(
  connection: Connection,
  copy: ClusterState,
  { nodes, options }: Pick<PreviewRequest, "nodes" | "options">,
  signal?: AbortSignal,
): Promise<Refusals> {
  const { disableEviction } = options;
  const pods = nodes
    .flatMap((node) => selectPods(copy, node, options, Date.now()))
    .flatMap(({ pod, stays }) => (stays ? [] : [pod]));
  const warnings = new Set<string>();
  const onReply = (reply: Reply): void => reply.warnings?.forEach((warning) => warnings.add(warning));
  const [refusals, answers] = await Promise.all([
    dryRun(connection, { nodes, pods, disableEviction, onReply }, signal),
    serverAnswers(connection, copy, { pods, kubeletsDelete: !disableEviction, onReply, signal }),
  ]);
  copy.answers = { ...answers, warnings: [...warnings].sort() };
  return refusals;
}
