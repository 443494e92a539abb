import { isControlPlane } from "./nodes";
import type { Node, Pod } from "./objects";
import { isMirror, podsOn } from "./pods";
import type { ClusterState } from "./state";

const COMPONENTS = ["etcd", "kube-apiserver"];

const componentsOn = (state: ClusterState, node: Node): Pod[] =>
  podsOn(state, node.name).filter((pod) => isMirror(pod) && COMPONENTS.includes(pod.labels.component ?? ""));

const runs = (state: ClusterState, node: Node, component: string): boolean =>
  componentsOn(state, node).some(({ labels }) => labels.component === component);

export const runsEtcd = (state: ClusterState, node: Node): boolean =>
  "node-role.kubernetes.io/etcd" in node.labels || runs(state, node, "etcd");

/** RKE spells the role without its hyphen. */
export const runsApiServer = (state: ClusterState, node: Node): boolean =>
  isControlPlane(node) || "node-role.kubernetes.io/controlplane" in node.labels || runs(state, node, "kube-apiserver");

export const runsControlPlane = (state: ClusterState, node: Node): boolean =>
  runsApiServer(state, node) || runsEtcd(state, node);

/** What is wrong with each control-plane or etcd node besides these. */
export function unhealthyMembers(state: ClusterState, besides: readonly string[]): { node: string; problem: string }[] {
  return state.all("Node").flatMap((node) => {
    if (besides.includes(node.name) || !runsControlPlane(state, node)) return [];
    const isLearner = node.conditions.some(({ type, status }) => type === "EtcdIsVoter" && status !== "True");
    const unready = componentsOn(state, node).find(({ ready }) => !ready);
    const problem =
      (node.ready !== "True" && `${node.name} is not Ready`) ||
      (isLearner && `${node.name} has no vote in etcd`) ||
      (unready && `${unready.key} is not Ready`);
    return problem ? [{ node: node.name, problem }] : [];
  });
}
