import { isControlPlane } from "./nodes";
import type { Node, Pod } from "./objects";
import { isMirror, podsOn } from "./pods";
import type { ClusterState } from "./state";

const COMPONENTS = ["etcd", "kube-apiserver"];

/** kubeadm labels its static pods. OpenShift (cluster-etcd-operator at b4786ae33) and Talos only name their containers. */
const isComponent = ({ labels, spec }: Pod, component: string): boolean =>
  labels.component === component || spec.containers.some(({ name, role }) => name === component && role === "app");

const componentsOn = (state: ClusterState, node: Node): Pod[] =>
  podsOn(state, node.name).filter((pod) => isMirror(pod) && COMPONENTS.some((name) => isComponent(pod, name)));

const runs = (state: ClusterState, node: Node, component: string): boolean =>
  componentsOn(state, node).some((pod) => isComponent(pod, component));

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

/** Of `v1.34.2`, 34. */
export function minorOf(version: string | undefined): number | undefined {
  const minor = /^v?1\.(\d+)/.exec(version ?? "")?.[1];
  return minor === undefined ? undefined : Number(minor);
}

/** The versions of the API servers besides those on these nodes. Where none runs as a pod, that of the one that answered. */
export function apiServerVersions(state: ClusterState, besides: readonly string[]): string[] {
  const members = state.all("Node").filter((node) => runsApiServer(state, node));
  const versions = members
    .filter(({ name }) => !besides.includes(name))
    .flatMap((node) => componentsOn(state, node).flatMap(({ spec }) => spec.containers))
    .flatMap(({ image }) => /^kube-apiserver[\w-]*:(.+)/.exec(image)?.[1] ?? []);
  const answered = members.some(({ name }) => besides.includes(name)) ? undefined : state.answers?.version;
  return [...new Set(answered ? [...versions, answered] : versions)].sort();
}
