/** How a node was before its drain, kept on the node, so that any Sluice can check it when it comes back. */
import { z } from "zod";
import { isTrouble } from "@/lib/api/conditions";
import { nodeVersionsSchema } from "@/lib/api/gates";
import { ANNOTATIONS } from "@/lib/cluster/annotations";
import { noteOf } from "@/lib/cluster/cordon-note";
import { memo } from "@/lib/cluster/memo";
import type { Node } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import type { NodeBaseline } from "../events";
import { baselineOf, versionsOf } from "../gates/baseline";

const labels = z.record(z.string(), z.string());

/** This is stored, so fields are only ever added. */
const baselineSchema = z.object({
  versions: nodeVersionsSchema.optional(),
  pool: z.string().optional(),
  controlPlane: z.boolean(),
  labels,
  conditions: labels,
  taints: z.array(z.string()),
  allocatable: z.record(z.string(), z.number()),
  daemons: z.array(
    z.object({
      name: z.string(),
      namespace: z.string(),
      owner: z.object({ apiVersion: z.string(), kind: z.string(), name: z.string(), uid: z.string() }).optional(),
      start: z.string(),
      toleratesCordon: z.boolean(),
    }),
  ),
});

/** It counts for as long as the cordon that it came with. Anyone may edit it, and one that cannot be read is none. */
export const baselineOn = memo((node: Node): NodeBaseline | undefined => {
  const text = node.unschedulable && noteOf(node) && node.annotations[ANNOTATIONS.beforeDrain];
  try {
    return text ? baselineSchema.parse(JSON.parse(text)) : undefined;
  } catch {
    return undefined;
  }
});

/** A node that is down already is held to what it should be: with all of its daemons, and none of its faults. */
export function baselineToKeep(state: ClusterState, node: Node): NodeBaseline {
  if (node.ready === "True") return baselineOf(state, node, false);
  const sound = node.conditions.filter((each) => each.status !== "Unknown" && !isTrouble(each));
  const conditions = Object.fromEntries(sound.map(({ type, status }) => [type, status]));
  return { ...baselineOf(state, node, true), versions: versionsOf(node), conditions };
}
