import type { RunEvent } from "../events";
import type { PolicyInput } from "../policy-input";
import type { NodeProgress } from "../run";
import { alarms } from "./alarms";
import { controlPlane } from "./control-plane";
import { askGates, changesIn, type Gate } from "./gate";
import { previousNodes } from "./previous-nodes";
import { services } from "./services";
import { operators } from "./operators";

export const BEFORE_BEGINNING: readonly Gate<NodeProgress>[] = [alarms, previousNodes, controlPlane, operators];
export const BEFORE_MAINTENANCE: readonly Gate<NodeProgress>[] = [controlPlane, services];

/** A preview does not wait at these. It reports them as findings. */
export function checkGates(input: PolicyInput, node: NodeProgress, gates: readonly Gate<NodeProgress>[]): RunEvent[] {
  const changes = input.run.forecast ? changesIn(node, askGates(input, gates, node)) : [];
  return changes.length > 0 ? [{ type: "node-gates", node: node.name, changes }] : [];
}
