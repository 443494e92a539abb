import { budget } from "@/lib/sample/build-objects";
import { deployment } from "@/lib/sample/build-workloads";
import type { Json, Part } from "@/lib/sample/manifest";
import { application, serviceFor, type Behaviour } from "@/sandbox/real/application";

const START_SECONDS = 5;
const CAREFUL: Behaviour = { startSeconds: START_SECONDS, preStopSeconds: 3 };

interface Workload {
  heading: string;
  on: readonly string[];
  behaviour: Behaviour;
  patch?: Json;
}

/** Each differs from the first in one respect. All have a replica on the node that is drained. */
export const WORKLOADS: Record<string, Workload> = {
  "well-made": { heading: "Well made", on: ["a", "b"], behaviour: CAREFUL },
  single: { heading: "One replica", on: ["a"], behaviour: CAREFUL },
  "no-probe": { heading: "No probe", on: ["a", "c"], behaviour: { ...CAREFUL, probe: "none" } },
  "no-pre-stop": { heading: "No preStop", on: ["a", "b"], behaviour: { ...CAREFUL, preStopSeconds: undefined } },
  "min-ready": {
    heading: "minReadySeconds for a probe",
    on: ["a", "c"],
    behaviour: { ...CAREFUL, probe: "none" },
    patch: { spec: { minReadySeconds: START_SECONDS + 1 } },
  },
};

export const PARTS: Part = Object.entries(WORKLOADS).map(([name, { on, behaviour, patch }]) => [
  deployment(name, on, application(behaviour, { patch })),
  serviceFor(name),
  on.length > 1 ? budget(name, { maxUnavailable: 1 }) : [],
]);
