import type { Check, CheckRequest, PlanProgress, Preview, PreviewRequest } from "@/lib/api/preview";
import { readAssumed } from "@/lib/kube/objects/manifests";
import { previewWithAdvice } from "@/lib/preview/advice";
import { previewWork } from "@/lib/preview/preview";
import { readinessWork } from "@/lib/preview/readiness";
import type { PreviewConfig } from "@/lib/preview/scenario";
import type { Cluster } from "@/lib/runs/cluster";
import { planUidOf } from "./acceptance";
import { askServer } from "./ask-server";
import type { Scope } from "./caller";
import { requireOff } from "./powered-off";
import { readCluster, requireCurrent, requireNodes } from "./reading";
import { authorizeReading } from "./rights";
import type { Sluice } from "./sluice";
import { inSlices } from "./waiting";

interface Asking {
  serverCheck?: boolean;
  /** The dry run that the same request has just had will do. */
  reusesCheck?: boolean;
  /** Whether needs and fixes are worked out. */
  fixes?: boolean;
  onProgress?: PreviewConfig["onProgress"];
  onTrial?: PreviewConfig["onTrial"];
  signal?: AbortSignal;
}

/** The dry run and the simulation see one and the same moment of the cluster. */
export async function predict(
  sluice: Sluice,
  cluster: Cluster,
  { nodes, options, assume }: PreviewRequest,
  { serverCheck = true, reusesCheck, fixes, onProgress, onTrial, signal }: Asking,
): Promise<Preview> {
  const began = performance.now();
  const { connection, state } = await requireCurrent(cluster);
  const request = { nodes: requireNodes(state, nodes).map(({ name }) => name), options, assume };
  // Kubernetes has watched the Lease of an unreachable node, which is enough where nothing is changed.
  const heardFrom = requireNodes(state, nodes).filter(({ ready }) => ready !== "Unknown");
  await requireOff(cluster, heardFrom, options, signal);
  const preview = await state.frozen(async (copy) => {
    const { settings } = sluice;
    // A node that fails asks nobody.
    const asks = connection && serverCheck && !assume?.lose;
    const { answers, ...refusals } = asks
      ? await askServer(connection, copy, request, { settings, reusesCheck, signal })
      : {};
    copy.answers = answers;
    const config: PreviewConfig = {
      ...refusals,
      now: Date.now(),
      ownerLabel: settings.ownerLabel,
      ownPod: settings.ownPod,
      serverCheck: connection ? (serverCheck ? "done" : "not-asked") : "no-server",
      readManifests: readAssumed,
      onProgress,
      onTrial,
    };
    return inSlices((fixes ? previewWithAdvice : previewWork)(copy, request, config), signal);
  });
  sluice.activity.emit("preview", (performance.now() - began) / 1000);
  return { ...preview, cluster: { uid: planUidOf(cluster), context: cluster.context } };
}

export const previewDrain = async (scope: Scope, request: PreviewRequest, asking: Asking = {}): Promise<Preview> =>
  predict(scope.sluice, await readCluster(scope), request, { ...asking, fixes: asking.fixes ?? true });

/** A preview whose progress can be asked for meanwhile, under a name that the caller has made up. */
export async function previewUnder(
  scope: Scope,
  request: PreviewRequest,
  { track, ...asking }: Asking & { track?: string },
): Promise<Preview> {
  if (!track) return previewDrain(scope, request, asking);
  const { planning } = scope.sluice;
  const onProgress: Asking["onProgress"] = (done, total, first) => planning.set(track, { done, total, first });
  return previewDrain(scope, request, { ...asking, onProgress }).finally(() => planning.delete(track));
}

export async function progressUnder(scope: Scope, track: string): Promise<{ progress: PlanProgress | null }> {
  await authorizeReading(scope);
  return { progress: scope.sluice.planning.get(track) ?? null };
}

type Checking = CheckRequest & Pick<Asking, "onProgress" | "signal">;

/** Could any one node be drained, and any one zone be drained or lost? */
export async function checkCluster(scope: Scope, { onProgress, signal, ...asked }: Checking): Promise<Check> {
  const { state } = await requireCurrent(await readCluster(scope));
  const nodes = asked.nodes && requireNodes(state, asked.nodes).map(({ name }) => name);
  const { ownerLabel, ownPod } = scope.sluice.settings;
  const config = { now: Date.now(), ownerLabel, ownPod, readManifests: readAssumed, onProgress };
  return state.frozen((copy) => inSlices(readinessWork(copy, { ...asked, nodes }, config), signal));
}
