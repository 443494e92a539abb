import { merge } from "@/components/api/merge";
import type { NodesPatch, NodesReply } from "@/lib/api/nodes";

export function applyNodesPatch(reply: NodesReply | undefined, { reset, removed, ...patch }: NodesPatch): NodesReply {
  if (reset || !reply) return patch;
  const gone = new Set(removed);
  const kept = gone.size === 0 ? reply.nodes : reply.nodes.filter(({ name }) => !gone.has(name));
  return { ...patch, nodes: merge(kept, patch.nodes, ({ name }) => name) };
}
