import type { Options } from "@/lib/api/options";
import { isAway } from "@/lib/drain/run";
import type { Runs } from "@/lib/runs/runs";

interface NewRoll {
  id?: string;
  options: Options;
  /** The runs that it takes nodes from, and so goes on with. */
  takesOver: readonly string[];
}

/** Whatever has broken one node may break the next, so no other roll begins a node until a person has seen to it. */
export function haltedRoll(runs: Runs, cluster: string, roll: NewRoll): { run: string; message: string } | undefined {
  for (const record of roll.options.roll ? runs.journal.unfinished() : []) {
    const { id, state } = record;
    if (record.cluster !== cluster || state !== "paused" || id === roll.id || roll.takesOver.includes(id)) continue;
    const { run } = runs.log(record);
    const node = [...run.nodes.values()].find((each) => each.phase === "failed" || (!run.pausedBy && isAway(each)));
    if (!run.plan.options.roll || !node) continue;
    const why = node.phase === "failed" ? node.message : run.message;
    const message = `Roll ${id} is paused on ${node.name}, so no other roll begins a node. ${why} Retry or skip that node, or end the roll with "sluice cancel ${id}".`;
    return { run: id, message };
  }
  return undefined;
}
