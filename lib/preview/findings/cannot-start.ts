import { count, listed } from "@/lib/api/common";
import { distinct } from "@/lib/api/group";
import { say, type Message } from "@/lib/api/message";
import { keyOf } from "@/lib/cluster/objects";
import type { WhyNotStarted } from "@/lib/cluster/starting";
import { byWorkload, withFate } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import { atCostTo, podsNamed } from "./phrases";
import type { Breaches, Rule, Wording } from "./rule";

function describe(why: WhyNotStarted, node: { node: string }): { detail: Message; remedy: Message } {
  const cordon = say`Cordon ${node} first`;
  switch (why.reason) {
    case "missing-reference":
      return {
        detail: say`It needs ${why.missing}, which does not exist. Only a pod that runs already can do without.`,
        remedy: say`Create ${why.missing} again, or take it out of the template.`,
      };
    case "image-absent":
      return {
        detail: say`Its image ${why.image} is never pulled, and ${node} does not list it.`,
        remedy: say`Load the image on the other nodes, or let it be pulled.`,
      };
    case "driver-absent":
      return {
        detail: say`Its volume needs the CSI driver ${why.driver}, which ${node} has not registered. The scheduler does not check that.`,
        remedy: say`${cordon}, or run the driver there.`,
      };
    case "other-platform":
      return {
        detail: say`${node} is ${why.platform}. No replica runs on such a node, and nothing keeps the pod off it.`,
        remedy: say`Name the platforms that its image is built for in its node affinity.`,
      };
    case "kubelet-rejects":
      return {
        detail: say`The kubelet of ${node} has rejected its last ${count(why.pods, "pod")} with ${why.stopReason}.`,
        remedy: say`${cordon}, or repair it.`,
      };
    case "kubelet-stuck":
      return {
        detail: say`${node} is Ready, but its last ${count(why.pods, "pod")} have been stuck in ContainerCreating for minutes.`,
        remedy: say`${cordon}, or repair it.`,
      };
  }
}

export const cannotStart: Rule = (breaches, { impacts }) =>
  byWorkload(breaches.of("cannot-start"), ({ why }) => why.reason).map((about) => {
    const [{ workload, why, target }] = about;
    const { detail, remedy } = describe(why, { node: target });
    const impact = impacts.get(workload.uid);
    const shortfall = impact && impact.after < impact.now ? breaches.shortfallOf(workload) : [];
    return {
      code: "cannot-start",
      cause: why.reason,
      title: say`The replacement of ${podsNamed(about)} ${why.reason === "missing-reference" ? "cannot start" : say`may land on ${{ node: target }} and not start`}.`,
      detail: atCostTo(shortfall[0], detail),
      remedy,
      explains: [...about, ...shortfall],
      about,
    };
  });

/** It is said once, and not of every pod. */
export function referencesNotChecked(_: Breaches, { state, moves, config, how }: Prediction): Wording[] {
  const unchecked = withFate(moves, "moves").flatMap(({ pod: { namespace, spec } }) =>
    spec.references
      .filter((reference) => !state.answers?.references.has(keyOf(namespace, reference)))
      .map((one) => `${one} ${namespace}`),
  );
  if (unchecked.length === 0 || config.serverCheck === "not-asked" || how === "lost") return [];
  const kinds = (["ConfigMap", "Secret"] as const).flatMap((kind) => {
    const amount = distinct(unchecked).filter((one) => one.startsWith(kind)).length;
    return amount > 0 ? count(amount, kind) : [];
  });
  const orEvents = state.gaps.has("MountFailure") ? "" : "No kubelet reports a mounted one as missing. ";
  return [
    {
      code: "references-not-checked",
      title: say`Sluice could not check that ${listed(kinds)} still exist.`,
      detail: say`The replacements need them to start. ${orEvents}At the careful pace, a run finds out with one replica.`,
      remedy: "To have it checked, preview on the cluster as someone who may get them. No value is read.",
    },
  ];
}
