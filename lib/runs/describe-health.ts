import { listed } from "@/lib/api/common";
import { describeExit } from "@/lib/api/gates";
import type { RunEventOf } from "@/lib/drain/events";

export type HealthEvent = RunEventOf<
  | "node-registered"
  | "pools-recorded"
  | "node-recorded"
  | "node-gates"
  | "node-away"
  | "node-replaced"
  | "exec-ended"
  | "status-recorded"
>;

function describeGates({ node, changes, after }: RunEventOf<"node-gates">): string {
  const passed = changes.flatMap(({ name, problem }) => (problem ? [] : name));
  const sentences = [
    ...(passed.length > 0 ? [`${node} passes ${listed(passed, Infinity)}.`] : []),
    ...changes.flatMap(({ name, problem }) => (problem ? `${node} waits at ${name}: ${problem}` : [])),
  ];
  return sentences.join(" ") || `${node} now has kernel ${after?.kernelVersion} and kubelet ${after?.kubeletVersion}.`;
}

export function describeHealth(event: HealthEvent): string {
  switch (event.type) {
    case "node-registered":
      return `${event.node} was deleted and has registered again. It is rolled as it is now.`;
    case "pools-recorded":
      return "Noted which nodes are there already, and so replace none.";
    case "node-recorded":
      return `Noted how ${event.node} is before its maintenance.`;
    case "status-recorded":
      return `Noted the last status of ${event.node}. Only what it reports from now on counts.`;
    case "node-gates":
      return describeGates(event);
    case "node-away":
      return `${event.node} ${event.away ? "has gone away" : "is Ready again, and has not rebooted"}.`;
    case "node-replaced":
      return `${event.node} was deleted${event.successor ? `, and a new ${event.successor.name} takes its place` : ""}.`;
    case "exec-ended":
      return `The command for ${event.node} ${describeExit(event.result)}.`;
  }
}
