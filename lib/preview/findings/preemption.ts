import { listed } from "@/lib/api/common";
import { workloadName, workloadOf } from "@/lib/cluster/workloads";
import { distinct } from "@/lib/api/group";
import { goesDown } from "../outcomes/readiness";
import type { Simulation } from "../simulate/simulation";
import { costTo, podsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

/** The scheduler kills pods of lower priority to place a replacement, whatever their budgets say. */
export const preemption = ({ bystanders, impacts, after }: Simulation): RuleFinding[] =>
  byWorkload(bystanders).map((about) => {
    const [{ pod, workload, by }] = about;
    const impact = impacts.get(workload.uid);
    const nodes = listed(distinct(about.flatMap((victim) => victim.pod.node ?? [])));
    const cost = !pod.owner ? "Nothing recreates it." : impact ? costTo(impact) : "";
    return {
      code: "preemption",
      severity: "risk",
      cause: impact && goesDown(impact) ? "down" : "serving",
      title: `${podsNamed(about)} on ${nodes} will be preempted.`,
      detail: `The replacement of ${workloadName(workloadOf(after, by))} fits nowhere else, and its priority of ${by.spec.priority} outranks ${pod.spec.priority}. ${cost}`,
      remedy: "Make room or add a node first.",
      about,
    };
  });
