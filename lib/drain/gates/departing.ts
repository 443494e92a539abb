import type { RunEvent } from "../events";
import type { PolicyInput } from "../policy-input";
import type { NodeProgress } from "../run";
import { alarms } from "./alarms";
import { controlPlane } from "./control-plane";
import { askGates, changesIn, type Gate } from "./gate";
import { operators } from "./operators";
import { previousNodes } from "./previous-nodes";
import { services } from "./services";
import { urgentDrain } from "./urgent-drain";

export const BEFORE_BEGINNING: readonly Gate<NodeProgress>[] = [
  urgentDrain,
  alarms,
  previousNodes,
  controlPlane,
  operators,
];
export const BEFORE_MAINTENANCE: readonly Gate<NodeProgress>[] = [previousNodes, controlPlane, services];

export function checkGates(input: PolicyInput, node: NodeProgress, gates: readonly Gate<NodeProgress>[]): RunEvent[] {
  const changes = changesIn(node, askGates(input, gates, node));
  return changes.length > 0 ? [{ type: "node-gates", node: node.name, changes }] : [];
}
