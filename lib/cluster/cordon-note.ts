import { LASTING_MARKS, mergedInto, metadataOf, type Marks } from "@/lib/api/marks";
import { cordonNoteSchema, type CordonNote } from "@/lib/api/nodes";
import type { Step } from "@/lib/api/steps";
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

/** Another program has cordoned the node since the note was written. Kubernetes dates that in whole seconds. */
function isSuperseded({ at, wasCordoned }: CordonNote, { outsideCordon }: Node): boolean {
  const writtenAt = Math.floor(Date.parse(at) / 1000) * 1000;
  if (!outsideCordon) return false;
  return outsideCordon.at === writtenAt ? !wasCordoned : outsideCordon.at > writtenAt;
}

/**
 * Who cordoned or claimed the node. `kubectl uncordon` leaves the annotation behind, and then only a claim still counts.
 * A cordon that follows is not the note's, and the claiming run does not lift it.
 */
export const noteOf = memo((node: Node): CordonNote | null => {
  const note = parseNote(node.annotations[ANNOTATIONS.cordon]);
  if (!note || !node.unschedulable) return note?.run ? note : null;
  if (!isSuperseded(note, node)) return note;
  return note.run ? { ...note, wasCordoned: true, inherited: undefined, earlier: undefined } : null;
});

/** A node's annotations as they would be without the shields that a roll has set. */
export function ownAnnotations(node: Node): Labels {
  const restore = noteOf(node)?.restore;
  return restore ? mergedInto(node.annotations, metadataOf(restore).annotations) : node.annotations;
}

/** What Sluice has yet to put back. Unlike the rest of a note, this outlasts another program's uncordon or cordon. */
export const restoreOf = (node: Node): Marks | undefined => parseNote(node.annotations[ANNOTATIONS.cordon])?.restore;

/** The label and the taint that Sluice has put on the node, as far as they are still there. */
export const marksOn = (node: Node): string[] =>
  LASTING_MARKS.filter(
    (mark) => restoreOf(node)?.[mark] === null && (mark in node.labels || node.taints.some(({ key }) => key === mark)),
  );

/** The annotations that a step writes, as a merge patch has them. */
export function annotationsOf({
  note,
  marks,
  beforeDrain,
}: Step & { action: "patch-node" }): Record<string, string | null> {
  const before = note ? beforeDrain : null;
  return {
    ...metadataOf(marks).annotations,
    [ANNOTATIONS.cordon]: note && JSON.stringify(note),
    ...(before !== undefined && { [ANNOTATIONS.beforeDrain]: before }),
  };
}
