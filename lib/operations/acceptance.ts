import { hash } from "node:crypto";
import { unacceptedOf, type Acceptance } from "@/lib/api/acceptance";
import { count } from "@/lib/api/common";
import { SluiceError } from "@/lib/api/errors";
import type { Preview } from "@/lib/api/preview";
import { addedBy } from "@/lib/cluster/new-nodes";
import { nodesByName } from "@/lib/cluster/nodes";
import { batchesOf } from "@/lib/drain/forecast";
import type { Cluster } from "@/lib/runs/cluster";

/** What ties a plan to its cluster. A snapshot shares the UID of the cluster that it was taken of, if it holds that. */
export function planUidOf({ connection, state, uid }: Cluster): string {
  if (connection) return uid;
  const nodes = nodesByName(state).flatMap((node) => (addedBy(node) === undefined ? [node.uid] : []));
  const system = state.get("Namespace", "kube-system");
  return system && system.uid !== "Namespace:kube-system"
    ? system.uid
    : `snapshot-${hash("sha256", nodes.join()).slice(0, 16)}`;
}

export function requireSameCluster(cluster: Cluster, uid: string | undefined): void {
  if (uid === undefined || uid === planUidOf(cluster)) return;
  throw new SluiceError(
    "conflict",
    `Nothing was changed: the plan is for another cluster (UID ${uid}) than ${cluster.context} (UID ${planUidOf(cluster)}). Choose its cluster with --context, or make a new plan.`,
  );
}

/** A person accepts findings, not a button. `acceptsAll` is `--yes`. */
export function requireAcceptance(preview: Preview, acceptance: Acceptance, acceptsAll: boolean): void {
  const needsOption = preview.findings.find(({ acceptable, severity }) => !acceptable && severity !== "info");
  if (needsOption)
    throw new SluiceError("unaccepted", `Nothing was changed. ${needsOption.message} ${needsOption.remedy}`, {
      preview,
    });
  const unseen = acceptsAll ? [] : unacceptedOf(preview.findings, acceptance);
  if (unseen.length === 0) return;
  const message = `Nothing was changed: the preview has ${count(unseen.length, "finding")} to accept first. ${unseen[0]?.title}`;
  throw new SluiceError("unaccepted", message, { preview });
}

export function requireSameSteps(preview: Preview, planned: readonly string[][] | undefined): void {
  const named = (steps: readonly string[][]): string[] => steps.map((nodes) => nodes.join("+"));
  const [before, now] = [named(planned ?? []), named(batchesOf(preview))];
  const changed = before.findIndex((step, index) => step !== now[index]);
  if (changed < 0) return;
  throw new SluiceError(
    "conflict",
    `Nothing was changed: the plan's steps no longer hold. Step ${changed + 1} was ${before[changed]}, and would now be ${now[changed] ?? "none"}. Make a new plan.`,
  );
}
