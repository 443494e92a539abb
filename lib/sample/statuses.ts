/** What a kubelet reports. `materialize` and the sandbox's stand-in share it, so both clusters look alike. */
import type { Condition, Manifest, Status } from "./manifest";
import { scripted } from "./script";

/** The node lifecycle controller notices a new condition only by a new heartbeat time, which is in whole seconds. */
export const SILENCE_MS = 60_000;

export const timestamp = (time: number): string => new Date(time).toISOString().replace(/\.\d+/, "");

export const condition = (type: string, holds: boolean, since: number): Condition => ({
  type,
  status: holds ? "True" : "False",
  lastTransitionTime: timestamp(since),
});

export function nodeConditions(alive: boolean, since: number): Condition[] {
  const silent = { status: "Unknown", reason: "NodeStatusUnknown", message: "Kubelet stopped posting node status." };
  return ["MemoryPressure", "DiskPressure", "PIDPressure", "Ready"].map((type) => ({
    ...condition(type, type === "Ready", since),
    lastHeartbeatTime: timestamp(alive ? since : since - SILENCE_MS),
    ...(alive ? { reason: type === "Ready" ? "KubeletReady" : `KubeletHasNo${type}`, message: "" } : silent),
  }));
}

/** A pod whose containers have had the time to start. The PodScheduled condition is the scheduler's to add. */
export function startedStatus(pod: Manifest, boundAt: number, startedAt: number): Status {
  const phase = scripted(pod, "phase") ?? "Running";
  const crashes = Boolean(scripted(pod, "crashLoop"));
  const ready = phase === "Running" && !crashes && !scripted(pod, "neverReady");
  const states: Record<string, object> = {
    Pending: { waiting: { reason: "ImagePullBackOff" } },
    Running: crashes ? { waiting: { reason: "CrashLoopBackOff" } } : { running: { startedAt: timestamp(startedAt) } },
    Succeeded: { terminated: { exitCode: 0, reason: "Completed" } },
    Failed: { terminated: { exitCode: 1, reason: "Error" } },
  };
  return {
    phase,
    startTime: timestamp(boundAt),
    conditions: [condition("ContainersReady", ready, startedAt), condition("Ready", ready, startedAt)],
    containerStatuses: pod.spec?.containers?.map(({ name, image }) => ({
      name,
      image,
      imageID: image,
      ready,
      restartCount: crashes ? 5 : 0,
      state: states[phase],
    })),
  };
}
