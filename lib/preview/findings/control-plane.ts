import { count } from "@/lib/api/common";
import { say } from "@/lib/api/message";
import { isControlPlane } from "@/lib/cluster/nodes";
import type { Prediction } from "../outcomes/prediction";
import { agreeing, nodesNamed } from "./phrases";
import type { Breaches, Rule, Wording } from "./rule";

export const controlPlaneDown: Rule = (breaches, { how }) =>
  breaches.of("control-plane-down").map((breach) => ({
    ...(how === "lost"
      ? {
          code: "quorum-lost",
          cause: "control-plane",
          subject: "the control plane",
          title: "The control plane loses its majority.",
          detail: say`${nodesNamed(breach.members)} would fail. ${breach.cause} No pod is replaced until it is back.`,
          remedy: "Spread the control plane over three zones.",
        }
      : {
          code: "control-plane-down",
          cause: breach.members.join(),
          title: say`The API server is down while ${nodesNamed(breach.members)} is in maintenance.`,
          detail: say`${breach.cause} Pods keep running, but none is scheduled or replaced. The roll waits for the API server, and goes on.`,
          remedy: "Accept the gap, or grow the control plane to three nodes first.",
        }),
    explains: [breach],
  }));

export const controlPlaneUnhealthy: Rule = (breaches) =>
  breaches.of("control-plane-unhealthy").map((breach) => ({
    code: "control-plane-unhealthy",
    cause: breach.node,
    title: say`No other control-plane node is taken until ${{ node: breach.node }} is healthy.`,
    detail: say`${breach.problem}, and a second member away could cost etcd its quorum. The roll waits for it, then pauses.`,
    remedy: say`Repair ${{ node: breach.node }} first, or roll it first.`,
    explains: [breach],
  }));

export const versionSkew: Rule<Prediction> = (breaches) =>
  breaches.of("version-skew").map((breach) => ({
    code: "version-skew",
    cause: `${breach.kubelet} ${breach.server}`,
    title: say`Kubelet ${breach.kubelet} is ${breach.problem} the API server.`,
    detail: say`An API server runs ${breach.server}, and Kubernetes supports no such kubelet beside it.`,
    remedy: say`Upgrade the control plane first, or correct ${{ option: "expectKubeletVersion" }}.`,
    explains: [breach],
  }));

/** A drain leaves the control plane's static pods running. The maintenance that follows does not. */
export function controlPlane(_: Breaches, { state, nodes, how }: Prediction): Wording[] {
  const names = nodes
    .flatMap((name) => state.get("Node", name) ?? [])
    .flatMap((node) => (isControlPlane(node) ? node.name : []));
  if (names.length === 0 || how === "lost") return [];
  const ready = state.all("Node").filter((node) => isControlPlane(node) && node.ready === "True");
  return [
    {
      code: "control-plane",
      cause: names.toSorted().join(),
      title: say`${nodesNamed(names)} ${agreeing(names, "is a control-plane node", "are control-plane nodes")}.`,
      detail: say`The drain leaves static pods running, but a reboot stops the API server and etcd there. The cluster has ${count(ready.length, "Ready control-plane node")} in all.`,
      remedy:
        how === "rolled"
          ? "Nothing to do: the roll takes one at a time, and none while another is unhealthy."
          : "Take them down one at a time, and check that etcd keeps its quorum.",
    },
  ];
}
