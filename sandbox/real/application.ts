import { object } from "@/lib/sample/build-objects";
import type { PodOptions } from "@/lib/sample/build-workloads";
import { merged, type Manifest } from "@/lib/sample/manifest";
import { EXIT_CODE } from "../pod-statuses";
import { IMAGE } from "./image";
import { MACHINE } from "./node";

const PORT = 8080;

export interface Behaviour {
  /** Until it listens. */
  startSeconds?: number;
  /** From SIGTERM until it exits. It serves meanwhile. */
  stopSeconds?: number;
  /** After SIGTERM. By default 143, as of a process that the signal has ended. */
  exitCode?: number;
  preStopSeconds?: number;
  graceSeconds?: number;
  /** Its readiness probe. Without one it is Ready as soon as it runs. */
  probe?: "passes" | "fails" | "none";
  /**
   * A BusyBox shell script to run in place of the server, such as `exit 3` or `request-reboot; sleep 60`.
   * It has a folder of the node's as /machine.
   */
  script?: string;
}

/** Options for any workload builder, which make its pods run the test application. `options` are merged in. */
export function application<T extends PodOptions>(behaviour: Behaviour = {}, options?: T): PodOptions & T {
  const { startSeconds = 0, stopSeconds = 0, preStopSeconds, graceSeconds, probe = "passes", script } = behaviour;
  // The long timeout is for a busy host.
  const readinessProbe = { httpGet: { path: "/ready", port: PORT }, periodSeconds: 1, timeoutSeconds: 10 };
  const own: PodOptions = {
    cpu: "10m",
    memory: "8Mi",
    // The stand-in kubelets go by these.
    startMs: probe === "none" ? undefined : startSeconds * 1000 || undefined,
    stopMs: stopSeconds * 1000 || undefined,
    annotations: behaviour.exitCode === undefined ? undefined : { [EXIT_CODE]: `${behaviour.exitCode}` },
    neverReady: probe === "fails",
    container: {
      image: IMAGE,
      command: script === undefined ? ["serve"] : ["sh", "-c", script],
      env: [
        { name: "START_SECONDS", value: `${startSeconds}` },
        { name: "STOP_SECONDS", value: `${stopSeconds}` },
        { name: "EXIT_CODE", value: `${behaviour.exitCode ?? 143}` },
        { name: "NEVER_READY", value: probe === "fails" ? "true" : "" },
        { name: "NODE", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } },
      ],
      volumeMounts: script && [{ name: "machine", mountPath: "/machine" }],
      readinessProbe: probe === "none" || script !== undefined ? null : readinessProbe,
      lifecycle: preStopSeconds ? { preStop: { httpGet: null, sleep: { seconds: preStopSeconds } } } : null,
    },
    spec: {
      terminationGracePeriodSeconds: graceSeconds,
      volumes: script && [{ name: "machine", hostPath: { path: MACHINE } }],
    },
  };
  return merged(own, options) as PodOptions & T;
}

/** It leads to the application in the pods of `app`. */
export const serviceFor = (app: string, namespace = "default"): Manifest =>
  object(
    ["v1", "Service"],
    app,
    { spec: { selector: { app }, ports: [{ port: 80, targetPort: PORT }] } },
    { namespace },
  );
