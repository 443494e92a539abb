import type { Node } from "@/lib/cluster/objects";
import type { GateChange } from "../events";
import type { PolicyInput } from "../policy-input";
import type { NodeProgress } from "../run";
import { conditions } from "./conditions";
import { daemons } from "./daemons";
import { askGates, type Gate, type ReturnedNode } from "./gate";
import { kubelet } from "./kubelet";
import { ready } from "./ready";
import { resources } from "./resources";
import { taints } from "./taints";
import { versions } from "./versions";

/** What "healthy again" means. */
const GATES: readonly Gate<ReturnedNode>[] = [ready, kubelet, conditions, taints, daemons, resources, versions];

/** A node that was deleted before its cordon has no baseline. */
export const askReturnGates = (input: PolicyInput, node: NodeProgress, live: Node): GateChange[] =>
  node.before ? askGates(input, GATES, { node, before: node.before, live }) : askGates(input, [ready], { live });
