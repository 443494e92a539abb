import { groupBy } from "@/lib/api/group";
import { OUTCOMES } from "@/components/ui/look";
import type { Outcome } from "@/lib/api/common";
import type { NodeLoad, PreviewPod } from "@/lib/api/preview";

/** More nodes than this on one side share its last box. */
const MOST_NODES = 7;

export interface FlowBox {
  key: string;
  /** None for the pods that have no place. */
  nodes: string[];
  outcome: Outcome;
  /** Set for nodes that do not exist yet. */
  added?: NodeLoad["added"];
  pods: PreviewPod[];
}

export interface Flow {
  sources: FlowBox[];
  /** Nodes, busiest first, then one box for each other outcome. */
  targets: FlowBox[];
  links: { source: FlowBox; target: FlowBox; pods: number }[];
}

/** Nodes that do not exist yet are never hidden in one box with those that do. */
function nodeBoxes(pods: PreviewPod[], nodeOf: (pod: PreviewPod) => string, added?: FlowBox["added"]): FlowBox[] {
  const boxes = [...groupBy(pods, nodeOf)]
    .map(([node, members]): FlowBox => ({ key: `node/${node}`, nodes: [node], outcome: "moves", added, pods: members }))
    .sort((a, b) => b.pods.length - a.pods.length);
  if (boxes.length <= MOST_NODES) return boxes;
  const rest = boxes.splice(MOST_NODES - 1);
  const nodes = rest.flatMap((box) => box.nodes);
  return [...boxes, { key: `others/${added}`, nodes, outcome: "moves", added, pods: rest.flatMap((box) => box.pods) }];
}

export function flowOf(pods: PreviewPod[], loads: NodeLoad[] = []): Flow {
  const leaving = pods.filter(({ outcome }) => outcome !== "stays");
  const byOutcome = groupBy(leaving, ({ outcome }) => outcome);
  const sources = nodeBoxes(leaving, ({ node }) => node);
  const addedNodes = new Map(loads.map(({ node, added }) => [node, added]));
  const moving = groupBy(
    byOutcome.get("moves") ?? [],
    ({ target, newNode }) => addedNodes.get(target ?? "") ?? (newNode ? "autoscaled" : undefined),
  );
  const targets = [
    ...([undefined, "supposed", "autoscaled"] as const).flatMap((added) =>
      nodeBoxes(moving.get(added) ?? [], ({ target }) => target ?? "Another node", added),
    ),
    ...(Object.keys(OUTCOMES) as Outcome[]).flatMap((outcome) => {
      const members = byOutcome.get(outcome);
      return members && outcome !== "moves" ? [{ key: outcome, nodes: [], outcome, pods: members }] : [];
    }),
  ];
  const links = sources.flatMap((source) => {
    const from = new Set(source.nodes);
    return targets.map((target) => ({ source, target, pods: target.pods.filter(({ node }) => from.has(node)).length }));
  });
  return { sources, targets, links: links.filter((link) => link.pods > 0) };
}
