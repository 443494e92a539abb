import { sharersOf } from "@/lib/cluster/volumes";
import { workloadName } from "@/lib/cluster/workloads";
import type { Impact } from "../outcomes/impacts";
import { interrupted } from "../outcomes/moves";
import { goesDown } from "../outcomes/readiness";
import type { Simulation } from "../simulate/simulation";
import { roughDuration, sentence } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";
import { isOneOff, runsToCompletion } from "@/lib/cluster/completion";

/** A workload that has no Ready replica for a while. One that stays down, a Job and a lone pod have findings of their own. */
export const outage = ({ state, moves, impacts, options }: Simulation): RuleFinding[] =>
  byWorkload(interrupted(moves)).flatMap((about): RuleFinding[] => {
    const [{ workload }] = about;
    const impact = impacts.get(workload.uid);
    if (
      !impact ||
      !goesDown(impact) ||
      impact.after === 0 ||
      about.some(({ pod }) => runsToCompletion(pod) || isOneOff(state, pod))
    )
      return [];
    if (about.some(({ fate }) => fate.outcome === "pending")) return [];
    const title = `${workloadName(workload)} will be down for ${roughDuration(impact.outageMs)}.`;
    const sharesDisk = about.some(({ pod }) => sharersOf(state, pod).length > 0);
    const cause = impact.now === 1 ? onlyReplica(impact) : allAtOnce(impact, options.pace === "fast", sharesDisk);
    return [{ code: "outage", severity: "risk", title, ...cause, about }];
  });

type Cause = Pick<RuleFinding, "cause" | "detail" | "remedy" | "option">;

function onlyReplica({ surge, whyNoSurge }: Impact): Cause {
  const detail = "Its only Ready replica stops before the replacement is Ready.";
  if (surge === "possible") {
    return { cause: "only-replica", detail, remedy: "Add --surge to start the replacement first.", option: "surge" };
  }
  const why = whyNoSurge ? ` Surge cannot save it: ${sentence(whyNoSurge)}` : "";
  return {
    cause: "only-replica",
    detail: detail + why,
    remedy: "Run a second replica if it can have one, or accept the gap.",
  };
}

function allAtOnce({ now }: Impact, fast: boolean, sharesDisk: boolean): Cause {
  const cause = "all-replicas";
  const detail = `${now === 2 ? "Both" : `All ${now}`} of its Ready replicas stop before a replacement is Ready.`;
  if (sharesDisk) {
    const why = "They share a disk that attaches to one node at a time.";
    return { cause, detail: `${detail} ${why}`, remedy: "Give them a ReadWriteMany volume, or accept the gap." };
  }
  const remedy = fast
    ? "Use --pace careful, or give it a disruption budget, so that they leave in steps."
    : "Make room, so that none of its replicas is preempted while another moves.";
  return { cause, detail, remedy };
}
