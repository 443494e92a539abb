import { say } from "@/lib/api/message";
import { workloadName, workloadOf } from "@/lib/cluster/workloads";
import { byWorkload, interrupted } from "../outcomes/moves";
import { goesDown } from "../outcomes/readiness";
import { atCostTo, nodesNamed, podsNamed, roughDuration, workloadsNamed } from "./phrases";
import type { Rule } from "./rule";

/** The scheduler kills pods of lower priority to place a replacement, whatever their budgets say. */
export const preemption: Rule = (breaches, { impacts, after }) =>
  byWorkload(breaches.of("preempted")).map((about) => {
    const [{ pod, workload, by }] = about;
    const impact = impacts.get(workload.uid);
    const cause = say`The replacement of ${workloadName(workloadOf(after, by))} fits nowhere else, and its priority of ${by.spec.priority} outranks ${pod.spec.priority}.`;
    return {
      code: "preemption",
      cause: impact && goesDown(impact) ? "down" : "serving",
      title: say`${podsNamed(about)} on ${nodesNamed(about.map(({ pod }) => pod.node))} will be preempted.`,
      detail: pod.owner ? atCostTo(impact, cause) : say`${cause} Nothing recreates it.`,
      remedy: "Make room or add a node first.",
      explains: [...about, ...breaches.shortfallOf(workload)],
      about,
    };
  });

/** Sluice can drain its own node, but only a Sluice that starts again can finish the run. */
export const ownPod: Rule = (breaches, { moves, config, how }) =>
  interrupted(how === "lost" ? [] : moves)
    .filter(({ pod }) => pod.key === config.ownPod)
    .map((move) => {
      const { node, fate } = move;
      const explains = breaches.of("run-stops");
      if (explains.length === 0) {
        return {
          code: "own-pod",
          title: say`Sluice itself runs on ${{ node }}.`,
          detail: "It leaves last. The dashboard is away until its replacement starts, and that one resumes the run.",
          remedy: "Nothing to do.",
          about: [move],
        };
      }
      const reasons = fate.outcome === "pending" && fate.why.reason === "no-node" ? fate.why.explanation.reasons : [];
      const pinned = reasons.some(({ rejection }) => rejection.reason === "volume-elsewhere");
      return {
        code: "own-pod-stranded",
        title: say`Sluice itself runs on ${{ node }}, and would not start again.`,
        detail: say`${pinned ? "Its volume, which holds the journal, is out of reach of the nodes that could take it" : "No replacement would run"}. The run stops there, with the node cordoned.`,
        remedy: "Drain this node with the command line from another machine, or give Sluice another node to go to.",
        explains,
      };
    });

export const volumeHangs: Rule = (breaches) =>
  byWorkload(breaches.of("volume-hangs")).map((explains) => {
    const [{ workload, outage }] = explains;
    return {
      code: "volume-server-down",
      title: say`${workloadName(workload)} will hang on its volume.`,
      detail: say`${workloadsNamed(outage.backends)} serves that volume, and is down ${outage.after > 0 ? say`for ${roughDuration(outage.outageMs)}` : "from then on"}. Meanwhile a pod that mounts it can neither work nor stop.`,
      remedy: "Stop the pods that mount it first, or accept the pause.",
      explains,
    };
  });
