/** Workloads that keep serving, and are made so that some requests to them fail whenever a pod moves. */
import { say } from "@/lib/api/message";
import { lacks, ownContainers } from "@/lib/cluster/application";
import { runsToCompletion } from "@/lib/cluster/completion";
import { workloadController } from "@/lib/cluster/workloads";
import { byWorkload, interrupted, type Move } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import { kubectl, workloadsNamed } from "./phrases";
import type { Breaches, Wording } from "./rule";

const servingAmong = ({ moves, how }: Prediction): Move[] =>
  (how === "lost" ? [] : interrupted(moves)).filter(({ pod }) => pod.ready && !runsToCompletion(pod));

/** Long enough for kube-proxy and most ingress controllers to stop sending requests. */
const PRE_STOP = { preStop: { sleep: { seconds: 5 } } };

export function noPreStop(_: Breaches, prediction: Prediction): Wording[] {
  const { state } = prediction;
  const about = servingAmong(prediction).filter(({ pod }) => lacks(state, pod, "hasPreStop"));
  if (about.length === 0) return [];
  const patches = byWorkload(about).flatMap(([{ pod, workload }]) => {
    const controller = workloadController(state, workload);
    const containers = ownContainers(pod).map(({ name }) => ({ name, lifecycle: PRE_STOP }));
    const patch = JSON.stringify({ spec: { template: { spec: { containers } } } });
    return controller && !controller.owner
      ? kubectl(controller, "patch", controller.kind.toLowerCase(), controller.name, "-p", patch)
      : [];
  });
  return [
    {
      code: "no-prestop",
      title: say`${workloadsNamed(about, 20)} may drop requests in flight.`,
      detail: "A pod without a preStop hook is told to stop while its Service still sends it requests.",
      remedy:
        "Have it sleep for a few seconds in a preStop hook, unless it delays its own shutdown. The patch rolls its pods.",
      command: patches.join(" && ") || undefined,
      about,
    },
  ];
}

export function noProbe(_: Breaches, prediction: Prediction): Wording[] {
  const about = servingAmong(prediction).filter(({ pod }) => lacks(prediction.state, pod, "probed"));
  if (about.length === 0) return [];
  const isPaced = prediction.options.pace === "careful";
  const surged = about.filter(({ surged }) => surged);
  return [
    {
      code: "no-readiness-probe",
      title: say`${workloadsNamed(about, 20)} may get requests before a new pod listens.`,
      detail: say`A pod without a readiness probe is Ready as soon as it runs.${isPaced && " Each replacement gets its minReadySeconds, or else 15s, before the next replica goes."}${surged.length > 0 && ` In a surge, only minReadySeconds keeps the old pod of ${workloadsNamed(surged)} meanwhile.`}`,
      remedy: "Give it a readiness probe.",
      about,
    },
  ];
}
