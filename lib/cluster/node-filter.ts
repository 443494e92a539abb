import type { NodeFilter } from "@/lib/api/node-filter";
import { matchesVersion, nodesByName, poolOf, zoneOf } from "./nodes";
import type { Node } from "./objects";
import { matches, parseSelector } from "./selector";
import type { ClusterState } from "./state";

const poolsIn = ({ pool }: NodeFilter): string[] => (pool ? pool.split(",") : []);

/** Says of a node why the filter does not choose it, as a clause. */
export function whyNotChosen(filter: NodeFilter): (node: Node) => string | undefined {
  const { selector = "", zone, kubeletVersion, kernelVersion, condition } = filter;
  const [labels, pools] = [parseSelector(selector), poolsIn(filter)];
  return (node) => {
    if (condition && !node.conditions.some(({ type, status }) => type === condition && status === "True"))
      return `it does not report ${condition}`;
    if (kubeletVersion && !matchesVersion(node.kubeletVersion, kubeletVersion))
      return `it has kubelet ${node.kubeletVersion}`;
    if (kernelVersion && !matchesVersion(node.kernelVersion, kernelVersion))
      return `it has kernel ${node.kernelVersion}`;
    if (!matches(labels, node.labels)) return `it does not match ${selector}`;
    if (pools.length > 0 && !pools.includes(poolOf(node) ?? "")) return `it is not in ${pools.join(" or ")}`;
    return zone && zoneOf(node) !== zone ? `it is not in ${zone}` : undefined;
  };
}

/** By name, and pool by pool where several are named. */
export function nodesMatching(state: ClusterState, filter: NodeFilter): Node[] {
  const [whyNot, pools] = [whyNotChosen(filter), poolsIn(filter)];
  const place = (node: Node): number => pools.indexOf(poolOf(node) ?? "");
  return nodesByName(state)
    .filter((node) => !whyNot(node))
    .sort((a, b) => place(a) - place(b));
}
