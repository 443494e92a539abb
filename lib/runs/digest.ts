import { listed } from "@/lib/api/common";
import { workloadName } from "@/lib/cluster/workloads";
import { leftOutSummary, sentencesAbout } from "@/lib/drain/nodes/summary";
import { isOver, type Run } from "@/lib/drain/run";

/** A roll follows the workloads that it moves, and only while it watches. */
export function outageSummary({ workloads, gaps }: Run): string {
  const down = [...workloads.values()].filter(({ outages }) => outages.length > 0);
  const named = down.map(({ workload, ready }) => `${workloadName(workload)}${ready === 0 ? " (still down)" : ""}`);
  if (down.length > 0) return `Went down: ${listed(named)}.`;
  return `No workload that it moved went down${gaps.length > 0 ? " while Sluice watched, which was not all the time" : ""}.`;
}

/** What a roll has done, in one line for the morning after. */
export function digestOf(run: Run): string {
  const sentence = sentencesAbout([...run.nodes.values()]);
  const [rolled = "Rolled no node."] = sentence(
    "Rolled",
    ({ phase, handedOverAt }) => phase === "done" && handedOverAt,
  );
  return [
    rolled,
    ...sentence("Failed:", ({ phase }) => phase === "failed"),
    ...sentence("Skipped by hand:", ({ phase, leftOut }) => phase === "skipped" && !leftOut),
    ...sentence("Deleted before any maintenance:", ({ phase, handedOverAt }) => phase === "done" && !handedOverAt),
    ...leftOutSummary(run),
    ...sentence("Still to do:", (node) => !isOver(node)),
    outageSummary(run),
  ].join(" ");
}
