import { previewRequestSchema, type Preview } from "@/lib/api/preview";
import type { ClusterState } from "@/lib/cluster/state";
import { readAssumed } from "@/lib/kube/objects/manifests";
import { previewWithAdvice } from "@/lib/preview/advice";
import { previewWork } from "@/lib/preview/preview";
import type { Json, Manifest } from "@/lib/sample/manifest";
import { node, NOW, object, type NodeOptions } from "./builders";
import { finish } from "./finish";

/** As the API would get it. Of node `a`, unless it says otherwise. */
const parsed = (request: object) =>
  previewRequestSchema.parse(JSON.parse(JSON.stringify({ nodes: ["a"], ...request })));

export const whatIf = (state: ClusterState, request: object = {}): Preview =>
  finish(previewWork(state, parsed(request), { now: NOW, readManifests: readAssumed }));

/** With its needs, its fixes and the shortest way to safe. */
export const advised = (state: ClusterState, request: object = {}): Preview =>
  finish(previewWithAdvice(state, parsed(request), { now: NOW, readManifests: readAssumed }));

export const pool = (name: string, nodes: readonly string[], options: NodeOptions = {}): Manifest[] =>
  nodes.map((one) => node(one, { ...options, labels: { pool: name, ...options.labels } }));

/** As with `--autoscaled`. */
export function autoscaled(state: ClusterState, name: string, max?: number): ClusterState {
  state.autoscaling = { pools: [{ name, max }] };
  return state;
}

export const autoscalerStatus = (status: string): Manifest =>
  object(["v1", "ConfigMap"], "cluster-autoscaler-status", { data: { status } }, { namespace: "kube-system" });

export const nodePool = (name: string, spec: Json = {}, status: Json = {}): Manifest =>
  object(["karpenter.sh/v1", "NodePool"], name, { spec, status });
