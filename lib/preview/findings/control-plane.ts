import { count, listed } from "@/lib/api/common";
import { isControlPlane } from "@/lib/cluster/nodes";
import type { Prediction } from "../prediction";
import { agreeing } from "./phrases";
import type { RuleFinding } from "./rule-finding";

/** A drain leaves the control plane's static pods running. The maintenance that follows does not. */
export function controlPlane({ state, nodes, options }: Prediction): RuleFinding[] {
  const names = nodes.filter((name) => {
    const node = state.get("Node", name);
    return node && isControlPlane(node);
  });
  if (names.length === 0) return [];
  const ready = state.all("Node").filter((node) => isControlPlane(node) && node.ready === "True");
  return [
    {
      code: "control-plane",
      severity: "info",
      cause: names.toSorted().join(),
      title: `${listed(names)} ${agreeing(names, "is a control-plane node", "are control-plane nodes")}.`,
      detail: `The drain leaves static pods running, but a reboot stops the API server and etcd there. The cluster has ${count(ready.length, "Ready control-plane node")} in all.`,
      remedy: options.roll
        ? "Nothing to do: the roll takes one at a time, and none while another is unhealthy."
        : "Take them down one at a time, and check that etcd keeps its quorum.",
      about: [],
    },
  ];
}
