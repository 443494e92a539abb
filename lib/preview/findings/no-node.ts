import { count, listed } from "@/lib/api/common";
import { capitalised, say, type Message } from "@/lib/api/message";
import { formatAmount } from "@/lib/cluster/quantity";
import type { Explanation } from "@/lib/scheduler/explain";
import type { Rejection } from "@/lib/scheduler/rejection";

const MOST_REASONS = 6;

/** What stands in the way on the nearest node, room aside. */
export const causeOfNoNode = ({ cure }: Explanation): string =>
  cure ? (cure.rejections.find(({ reason }) => reason !== "no-room")?.reason ?? "no-room") : "no-other-node";

export function describeNoNode({ nodes, reasons, cure, newNode }: Explanation): { detail: Message; remedy: Message } {
  const counted = reasons.slice(0, MOST_REASONS).map(({ phrase, nodes }) => `${phrase} (${count(nodes, "node")})`);
  const local = cure?.rejections.find((rejection) => rejection.reason === "volume-elsewhere" && rejection.local);
  const disk = local?.reason === "volume-elsewhere" ? ` Claim ${local.claim} is on the disk of one node.` : "";
  const detail = `0 of ${count(nodes, "node")} can take it: ${counted.join(", ")}${reasons.length > MOST_REASONS ? ", and more" : ""}.${disk}`;

  const place = cure ? `${cure.node}${inZone(cure.zone)}` : "";
  const steps = cure?.rejections.map((rejection) => cureFor(rejection, place)) ?? [];
  const isZonal = cure?.rejections.some(({ reason }) => reason === "volume-elsewhere") && newNode;
  const ways = [
    ...(steps.length > 0 && !isZonal ? [listed(steps)] : []),
    ...(newNode ? [`add a node like ${newNode.like}${inZone(newNode.zone)}`] : []),
  ];
  const remedy = say`${capitalised(ways.join(", or ") || "keep one of the nodes open")}.`;
  return {
    detail: say`${detail}`,
    remedy: newNode ? remedy : say`${remedy} A new node of a kind that the cluster has would not help.`,
  };
}

const inZone = (zone: string | undefined): string => (zone ? ` in ${/zone/i.test(zone) ? "" : "zone "}${zone}` : "");

function lack(resource: string, amount: number): string {
  if (resource === "pods") return count(amount, "more pod slot");
  return `${formatAmount(resource, amount)} more ${resource === "cpu" ? "CPU" : resource}`;
}

function cureFor(rejection: Rejection, place: string): string {
  switch (rejection.reason) {
    case "no-room":
      return `free ${listed(Object.entries(rejection.lacking).map(([name, amount]) => lack(name, amount)))} on ${place}`;
    case "gated":
      return `see that a controller lifts scheduling gate ${listed(rejection.gates)}`;
    case "cordoned":
      return `uncordon ${place}`;
    case "taint":
      return `let it tolerate taint ${rejection.taint.key} of ${place}`;
    case "node-affinity":
      return `label ${place} to match its node selector and affinity`;
    case "host-port-taken":
      return `free host port ${rejection.port.port} on ${place}`;
    case "claim-in-use":
      return `stop ${rejection.by}, which holds claim ${rejection.claim}`;
    case "disk-in-use":
      return `free disk ${rejection.disk.id} on ${place}`;
    case "attach-limit":
      return `detach volumes from ${place}, which takes ${rejection.limit}`;
    case "claim-unusable":
      return `repair claim ${rejection.claim}`;
    case "volume-elsewhere":
      return `move the data of claim ${rejection.claim} to a volume that another node reaches`;
    case "no-volume":
      return `provide a volume for claim ${rejection.claim} on ${place}`;
    case "topology-label-missing":
      return `give ${place} the label ${rejection.topologyKey}`;
    case "spread":
      return `relax its spread over ${rejection.topologyKey} (cordoned nodes count unless nodeTaintsPolicy is Honor)`;
    case "pod-affinity":
      return `first move the pods that it must share ${rejection.topologyKey} with`;
    case "pod-anti-affinity":
      return `make ${rejection.theirs ? `the anti-affinity of ${rejection.pod}` : "its anti-affinity"} preferred instead of required`;
  }
}
