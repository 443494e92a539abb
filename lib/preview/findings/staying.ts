/** Pods that the run itself leaves on a node, or that come back to it. */
import { count } from "@/lib/api/common";
import { say } from "@/lib/api/message";
import { whyUnhealthy } from "@/lib/cluster/operators/list";
import { replacementFor } from "@/lib/cluster/replacement";
import { byWorkload } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import { goesDown } from "../outcomes/readiness";
import { atCostTo, nodesNamed, podsNamed, withOption, withoutOption } from "./phrases";
import type { Rule } from "./rule";

export const heldByPace: Rule = (breaches, { state }) =>
  byWorkload(breaches.blockedBy("pace")).map((explains) => {
    const [{ pod, why }] = explains;
    const fast = withOption("pace", "fast");
    const isUnhealthy = whyUnhealthy(state, pod) !== undefined;
    return {
      code: "held-by-pace",
      title: say`The careful pace never takes ${podsNamed(explains)}.`,
      detail: say`${why.message}${!isUnhealthy && " The replacement that it waits for does not become Ready."}`,
      remedy: isUnhealthy
        ? say`Get its operator to report health first, or ${fast}.`
        : say`Make room for the replacement, or ${fast} and accept the loss.`,
      explains,
    };
  });

export const neverFinishes: Rule = (breaches) =>
  byWorkload(breaches.blockedBy("never-finishes")).map((explains) => ({
    code: "never-finishes",
    title: say`The run would wait in vain for ${podsNamed(explains)} to finish.`,
    detail: say`${{ option: "waitForSelector" }} selects it, but its ${explains[0].workload.kind} keeps it running. The run pauses when the time is up, with the node not empty.`,
    remedy: "Narrow that selector to pods that end by themselves.",
    explains,
  }));

export const returns: Rule = (breaches, { state }) =>
  byWorkload(breaches.of("returns")).map((explains) => {
    const [{ pod, fate }] = explains;
    const pinned = replacementFor(state, pod)?.node !== undefined;
    return {
      code: "returns",
      cause: pinned ? "node-name" : "toleration",
      title: say`${podsNamed(explains)} will come back to ${{ node: fate.node }}.`,
      detail: say`${pinned ? "Its template names that node, which bypasses the scheduler and the cordon" : "It tolerates the cordon, so the scheduler may choose that node"}. A replacement is not evicted again, so the node does not end up empty.`,
      remedy: pinned
        ? "Take nodeName out of its template, or scale it to zero for the maintenance."
        : "Narrow its tolerations so that they leave out node.kubernetes.io/unschedulable.",
      explains,
    };
  });

export const leftOnNode: Rule = (breaches, { impacts }) =>
  byWorkload(breaches.of("left-on-node")).map((about) => {
    const [{ node, workload }] = about;
    const impact = impacts.get(workload.uid);
    return {
      code: "left-on-node",
      cause: impact && goesDown(impact) ? "down" : "serving",
      title: say`${podsNamed(about)} will be left on ${{ node }} during its maintenance.`,
      detail: atCostTo(
        impact,
        say`${{ option: "podSelector" }} does not select it, so it stops with the node, and no budget or grace period protects it.`,
      ),
      remedy: say`${withoutOption("podSelector")}, or widen it.`,
      explains: [...about, ...breaches.shortfallOf(workload)],
      about,
    };
  });

export const nothingSelected: Rule<Prediction> = (breaches, { options: { podSelector }, nodes }) =>
  breaches.of("nothing-selected").map((breach) => ({
    code: "nothing-selected",
    cause: podSelector,
    title: "Nothing would be drained.",
    detail: say`The pod selector ${podSelector} matches no pod that a drain takes. ${nodesNamed(nodes)} would be cordoned but not empty: ${count(breach.left, "pod stays", "pods stay")}.`,
    remedy: say`Correct ${{ option: "podSelector" }}, or leave it out.`,
    explains: [breach],
  }));
