import type { Options } from "@/lib/api/options";
import type { Check, PlanProgress, Preview, PreviewRequest } from "@/lib/api/preview";
import { nodesByName } from "@/lib/cluster/nodes";
import type { ClusterState } from "@/lib/cluster/state";
import { selectPods } from "@/lib/drain/pods/selection";
import type { Connection } from "@/lib/kube/connection";
import { dryRun, type Refusals } from "@/lib/kube/dry-run";
import { previewWork } from "@/lib/preview/preview";
import type { PreviewConfig } from "@/lib/preview/question";
import type { Cluster } from "@/lib/runs/cluster";
import type { Scope } from "./caller";
import { readCluster, requireCurrent, requireNodes } from "./reading";
import { authorizeReading } from "./rights";
import type { Sluice } from "./sluice";
import { checkAll } from "./verdicts";
import { inSlices } from "./waiting";

interface Asking {
  serverCheck?: boolean;
  onProgress?: PreviewConfig["onProgress"];
  signal?: AbortSignal;
}

function askServer(
  connection: Connection,
  state: ClusterState,
  { nodes, options }: PreviewRequest,
  signal?: AbortSignal,
): Promise<Refusals> {
  const pods = nodes
    .flatMap((node) => selectPods(state, node, options, Date.now()))
    .flatMap(({ pod, stays }) => (stays ? [] : [{ key: pod.key, uid: pod.uid }]));
  return dryRun(connection, { nodes, pods, disableEviction: options.disableEviction }, signal);
}

/** The dry run and the simulation see one and the same moment of the cluster. */
export async function predict(
  sluice: Sluice,
  cluster: Cluster,
  asked: PreviewRequest,
  { serverCheck = true, onProgress, signal }: Asking,
): Promise<Preview> {
  const began = performance.now();
  const { connection, state } = await requireCurrent(cluster);
  const request = { nodes: requireNodes(state, asked.nodes).map(({ name }) => name), options: asked.options };
  const preview = await state.frozen(async (copy) => {
    const refusals = connection && serverCheck ? await askServer(connection, copy, request, signal) : undefined;
    const { ownerLabel, ownPod } = sluice.settings;
    const checked = connection ? (serverCheck ? "done" : "not-asked") : "no-server";
    return inSlices(
      previewWork(copy, request, { now: Date.now(), ownerLabel, ownPod, refusals, serverCheck: checked, onProgress }),
      signal,
    );
  });
  sluice.activity.emit("preview", (performance.now() - began) / 1000);
  return preview;
}

export const previewDrain = async (scope: Scope, request: PreviewRequest, asking: Asking = {}): Promise<Preview> =>
  predict(scope.sluice, await readCluster(scope), request, asking);

/** A preview whose progress can be asked for meanwhile, under a name that the caller has made up. */
export async function previewUnder(
  scope: Scope,
  request: PreviewRequest,
  { track, ...asking }: Asking & { track?: string },
): Promise<Preview> {
  if (!track) return previewDrain(scope, request, asking);
  const { planning } = scope.sluice;
  const onProgress = (done: number, total: number): void => void planning.set(track, { done, total });
  return previewDrain(scope, request, { ...asking, onProgress }).finally(() => planning.delete(track));
}

export async function progressUnder(scope: Scope, track: string): Promise<{ progress: PlanProgress | null }> {
  await authorizeReading(scope);
  return { progress: scope.sluice.planning.get(track) ?? null };
}

interface Checking {
  nodes?: string[];
  options: Options;
  onProgress?(done: number, total: number): void;
  signal?: AbortSignal;
}

/** Could any one node, or any one zone, be lost? */
export async function checkCluster(scope: Scope, { nodes, options, onProgress, signal }: Checking): Promise<Check> {
  const { state } = await requireCurrent(await readCluster(scope));
  const chosen = nodes ? requireNodes(state, nodes) : nodesByName(state);
  const check = {
    options,
    settings: scope.sluice.settings,
    onNode: (_: unknown, done: number) => onProgress?.(done, chosen.length),
  };
  return state.frozen((copy) => inSlices(checkAll(copy, chosen, check), signal));
}
