import { listed } from "@/lib/api/common";
import { servicesNeeding } from "@/lib/cluster/daemon-services";
import { isServing, selecting } from "@/lib/cluster/pods";
import { isAway, type NodeProgress } from "../run";
import { daemonsOn } from "./baseline";
import type { Gate } from "./gate";

/** A Service's other backends may have failed since the preview. */
export const services: Gate<NodeProgress> = {
  name: "services",
  applies: ({ state, run }, node) =>
    run.plan.options.roll &&
    (node.gates.has("services") ||
      daemonsOn(state, node.name).some((pod) => isServing(pod) && selecting(state, "Service", pod).length > 0)),
  problem({ state, run }, node) {
    const away = [...run.nodes.values()].filter(isAway).map(({ name }) => name);
    const accepted = run.accepted.flatMap(({ code, workloads }) => (code === "daemon-outage" ? workloads : []));
    const keys = servicesNeeding(state, [node.name], away)
      .filter(({ backends }) => !backends.every((pod) => accepted.some(({ uid }) => uid === pod.owner?.uid)))
      .map(({ service }) => service.key);
    return keys.length > 0 ? `No other node has a Ready backend of ${listed(keys.sort())}.` : undefined;
  },
};
