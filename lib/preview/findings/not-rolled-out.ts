import { count } from "@/lib/api/common";
import { ownerFor } from "@/lib/cluster/owners/list";
import { isActive, isServing } from "@/lib/cluster/pods";
import { podsOfWorkload } from "@/lib/cluster/workloads";
import type { Question } from "../question";
import { supposedWorkloads } from "../what-if/marks";
import { sentence } from "./phrases";
import type { RuleFinding } from "./rule-finding";

/** A drain of a cluster in which the supposed change has not taken effect says little about that change. */
export const notRolledOut = ({ state, config }: Pick<Question, "state" | "config">): RuleFinding[] =>
  (config.hasManifests || state.snapshot ? supposedWorkloads(state) : []).flatMap((controller): RuleFinding[] => {
    const { kind, key, namespace, name, uid } = controller;
    const owner = ownerFor(controller);
    const workload = { apiVersion: owner.apiVersion ?? "", kind, namespace, name, uid };
    const pods = podsOfWorkload(state, workload).filter(isActive);
    const [ready, wanted] = [pods.filter(isServing).length, owner.wanted?.(controller) ?? 0];
    const stuck = pods.find(({ node }) => node === undefined);
    const isHalfWay = new Set(pods.map((pod) => pod.owner?.uid)).size > 1;
    // A replica that runs but is sick was so before.
    const started = pods.filter(({ phase }) => phase === "Running").length;
    if (!stuck && !isHalfWay && started >= wanted) return [];
    const cause = stuck
      ? `A new pod finds no node: ${sentence(stuck.unschedulable ?? "its scheduler is not modelled")}`
      : "Its new pods are not created, as under a full quota, or do not start.";
    return [
      {
        code: "not-rolled-out",
        severity: "risk",
        cause: `${kind} ${key}`,
        subject: name,
        title: `${kind} ${key} would not roll out.`,
        detail: `${cause} It is left with ${count(ready, "Ready pod")} of ${wanted}, and the drain is previewed from there.`,
        remedy: "Correct the manifest, or suppose more nodes as well.",
        about: pods.map((pod) => ({ pod, workload })),
      },
    ];
  });
