import { withFate } from "../outcomes/moves";
import type { Simulation } from "../simulate/simulation";
import { kubectl, podsNamed } from "./phrases";
import { byWorkload, type RuleFinding } from "./rule-finding";

export const unmanagedPod = ({ moves }: Simulation): RuleFinding[] =>
  byWorkload(withFate(moves, "gone").filter(({ fate }) => fate.why?.reason === "no-owner")).map((about) => {
    const [{ pod }] = about;
    return {
      code: "unmanaged-pod",
      severity: "risk",
      title: `${podsNamed(about)} will be gone for good.`,
      detail: pod.owner
        ? `Its ${pod.owner.kind} ${pod.owner.name} no longer exists or is being deleted, so nothing recreates it.`
        : "It has no controller, so nothing recreates it.",
      remedy: "Let it finish, or save its manifest to start it again elsewhere.",
      command: kubectl(pod, "get", "pod", ...about.map((move) => move.pod.name), "-o", "yaml"),
      about,
    };
  });
