/** A node that is unhealthy, dead, or about to be lost. */
import { count } from "@/lib/api/common";
import { groups } from "@/lib/api/group";
import { say, type Message } from "@/lib/api/message";
import { ownerOf } from "@/lib/cluster/owners/list";
import type { ClusterState } from "@/lib/cluster/state";
import { troubleOf } from "@/lib/cluster/trouble";
import { byWorkload } from "../outcomes/moves";
import { atCostTo, podsNamed, sentence, withOption, workloadsNamed } from "./phrases";
import type { Rule } from "./rule";

export const ONLY_IF_OFF =
  "A silent kubelet is no proof that the machine is off: if only the kubelet or its network has failed, the containers run on, and two members that write to one disk lose data.";

function silence(state: ClusterState, node: string): Message {
  const live = state.get("Node", node);
  if (live?.ready !== "Unknown") return say`${{ node }} is taken to be off`;
  const { since } = troubleOf(live) ?? {};
  if (!since) return say`${{ node }} is unreachable`;
  return say`${{ node }} has been unreachable since ${new Date(since).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

/** Only a kubelet confirms that a pod has stopped. */
export const deadNode: Rule = (breaches, { state, how }) =>
  groups(breaches.blockedBy("dead-node"), ({ node }) => node).map((explains) => {
    const [{ node }] = explains;
    const ifOff =
      how === "rolled" ? say`drain it by itself with ${{ option: "poweredOff" }}` : [withOption("poweredOff")];
    return {
      code: "dead-node",
      cause: node,
      title: say`${silence(state, node)}.`,
      detail: say`No kubelet confirms the end of ${workloadsNamed(explains)}, so ${count(explains.length, "pod")} will stay Terminating.`,
      remedy: say`Bring the node back. Or make sure that the machine is off, and ${ifOff}. ${ONLY_IF_OFF}`,
      explains,
    };
  });

/** A risk where a second copy could write, and a note elsewhere. */
export const poweredOff: Rule = (breaches, { state, nodes, options }) =>
  (options.poweredOff ? nodes : []).map((node) => {
    const explains = breaches.of("may-still-run").filter((move) => move.node === node);
    return {
      code: "powered-off",
      cause: node,
      subject: node,
      title: say`${silence(state, node)}, and will be marked out of service.`,
      detail: say`Kubernetes then replaces its pods and detaches their volumes, without a budget and without hearing that they have stopped. ${ONLY_IF_OFF}`,
      remedy: "See that it is off at its console or its provider, and keep it off until the drain has ended.",
      explains,
    };
  });

export const nodeUnhealthy: Rule = (breaches) =>
  breaches.of("needs-repair").map((breach) => ({
    code: "node-unhealthy",
    cause: breach.node,
    subject: breach.node,
    title: say`The roll pauses at ${{ node: breach.node }}, unless its maintenance repairs it.`,
    detail: say`${breach.problem} No further node is taken until it is healthy, or is skipped.`,
    remedy: "Repair it first, or leave it out of the roll. If the maintenance is the repair, accept this.",
    explains: [breach],
  }));

export const staysDown: Rule = (breaches) =>
  byWorkload(breaches.of("stays-down")).map((explains) => {
    const [{ node, fate }] = explains;
    const isNameTaken = fate.why.reason === "name-taken";
    return {
      code: "stays-down",
      cause: fate.why.reason,
      title: say`${podsNamed(explains)} went down with ${{ node }}, and will not run elsewhere.`,
      detail: isNameTaken
        ? "It stays Terminating, and its replacement is not created while it exists."
        : fate.why.reason === "no-node"
          ? "No other node can take its replacement."
          : "Its replacement is not created.",
      remedy: isNameTaken
        ? say`Bring the node back, or see that the pod is removed: with ${{ option: "poweredOff" }} if the machine is off, and without its finalizers. ${ONLY_IF_OFF}`
        : "Bring the node back, or give it another place to run.",
      explains,
    };
  });

export const missesDeadline: Rule = (breaches, { impacts }) =>
  byWorkload(breaches.of("misses-deadline"), ({ late }) => `${late.evicted}`).map((explains) => {
    const [{ node, workload, late }] = explains;
    const replaced = ownerOf(workload).keepsNames
      ? "A member is replaced only once its Node is deleted or marked out of service, which this preview supposes."
      : !late.evicted && "Kubernetes replaces it when its Node is deleted, or after about six minutes.";
    return {
      code: "deadline",
      cause: late.evicted ? "stopping" : "held",
      title: say`${podsNamed(explains)} will still be on ${{ node }} at the deadline.`,
      detail: atCostTo(
        impacts.get(workload.uid),
        say`${sentence(late.why)} It is lost with the node, without a clean shutdown.${replaced && ` ${replaced}`}`,
      ),
      remedy: late.evicted
        ? say`A shorter ${{ option: "gracePeriodSeconds" }} gets it replaced sooner. Or accept the loss.`
        : "Lift what holds it, or accept the loss.",
      explains,
    };
  });
