import { mergedInto, metadataOf } from "@/lib/api/marks";
import { cordonNoteSchema, type CordonNote } from "@/lib/api/nodes";
import { ANNOTATIONS } from "./annotations";
import { memo } from "./memo";
import type { Node } from "./objects";
import type { Labels } from "./selector";

function parseNote(text: string | undefined): CordonNote | null {
  if (text === undefined) return null;
  try {
    return cordonNoteSchema.parse(JSON.parse(text));
  } catch {
    // Anyone may edit an annotation. One that cannot be read claims nothing.
    return null;
  }
}

/** Who cordoned or claimed the node. `kubectl uncordon` leaves the annotation behind, and then only a claim still counts. */
export const noteOf = memo((node: Node): CordonNote | null => {
  const note = parseNote(node.annotations[ANNOTATIONS.cordon]);
  return node.unschedulable || note?.run ? note : null;
});

/** A node's annotations as they would be without the shields that a roll has set. */
export function ownAnnotations(node: Node): Labels {
  const restore = noteOf(node)?.restore;
  return restore ? mergedInto(node.annotations, metadataOf(restore).annotations) : node.annotations;
}
