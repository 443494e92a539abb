import { listed } from "@/lib/api/common";
import { groupBy } from "@/lib/api/group";
import type { PolicyInput } from "../policy-input";
import { hasRestarted, type NodeProgress, type Run } from "../run";

const doneIn = (run: Run): NodeProgress[] => [...run.nodes.values()].filter(({ phase }) => phase === "done");

const wasMaintained = (node: NodeProgress): boolean => node.handedOverAt !== undefined;

/** A node that was deleted before its maintenance, and has come back, is as it was. */
export const unpatched = ({ state, run }: PolicyInput): string[] =>
  doneIn(run).flatMap((node) =>
    !wasMaintained(node) && state.get("Node", node.name)
      ? `${node.name} was not rolled: it was deleted before its maintenance, and has registered again.`
      : [],
  );

const keptKernel = (node: NodeProgress): boolean =>
  hasRestarted(node) &&
  Boolean(node.after?.kernelVersion) &&
  node.after?.kernelVersion === node.before?.versions?.kernelVersion;

/** Makes a sentence that names those of the nodes of which something holds, or none. */
export const sentencesAbout =
  (nodes: readonly NodeProgress[]) =>
  (start: string, holds: (node: NodeProgress) => unknown): string[] => {
    const names = nodes.filter(holds).map(({ name }) => name);
    return names.length > 0 ? [`${start} ${listed(names)}.`] : [];
  };

export const leftOutSummary = (run: Run): string[] =>
  [...groupBy([...run.nodes.values()], ({ leftOut }) => leftOut?.cause)].flatMap(([cause, nodes]) =>
    cause
      ? `${nodes[0]?.leftOut?.isStillDue ? "Still to do:" : "Skipped"} ${listed(nodes.map(({ name }) => name))} (${cause}).`
      : [],
  );

/** What a roll did, with all that a person might wrongly take for granted. */
export function rollSummary(run: Run): string[] {
  const sentence = sentencesAbout(doneIn(run));
  return [
    ...sentence("Rolled", wasMaintained),
    ...leftOutSummary(run),
    ...sentence("Deleted before any maintenance:", (node) => !wasMaintained(node)),
    ...sentence("Deleted without a successor:", ({ deleted, successor }) => deleted && !successor),
    ...sentence("Back with the same kernel:", keptKernel),
    ...sentence(
      "A gate was waived for",
      ({ gates, deleted, successor }) =>
        (!deleted || successor) && [...gates.values()].some(({ waivedBy }) => waivedBy),
    ),
  ];
}
