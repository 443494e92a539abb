/** What the stand-in kubelet says of a pod. `e2e/nodes/kubelets.test.ts` holds it to what a real one says. */
import { randomUUID } from "node:crypto";
import type { Condition, Json, Manifest, Status } from "@/lib/sample/manifest";
import { scripted } from "@/lib/sample/script";
import { condition, startedStatus, timestamp } from "@/lib/sample/statuses";
import { containersOf, type ContainerStatus } from "./pods";

/** On a pod: how its containers exit after SIGTERM. */
export const EXIT_CODE = "scenario/exit-code";
const BY_SIGTERM = 143;
const BY_SIGKILL = 137;
/** containerd's code for a container that it finds dead after a boot. */
const LOST = 255;
/** A container has this long after SIGTERM, even if its preStop hook has used up the grace period. */
const LEAST_GRACE_MS = 2000;

interface Container extends Json {
  name: string;
  image: string;
  lifecycle?: { preStop?: { sleep?: { seconds: number } } };
}

const specsOf = (pod: Manifest): Container[] => pod.spec?.containers ?? [];

export const hasProbe = (pod: Manifest): boolean => specsOf(pod).some(({ readinessProbe }) => readinessProbe);

const notReady = (): Condition[] => ["ContainersReady", "Ready"].map((type) => condition(type, false, Date.now()));

function inState(pod: Manifest, state: Json): Json[] {
  const known = containersOf(pod);
  return specsOf(pod).map(({ name, image }, n) => ({ name, image, imageID: "", ...known[n], ready: false, state }));
}

/** How long a deleted pod takes to stop, and how it ends. */
export function stopOf(pod: Manifest, usualMs: number): { ms: number; exitCode: number } {
  const graceMs = (pod.metadata.deletionGracePeriodSeconds ?? 0) * 1000;
  const hooks = specsOf(pod).map(({ lifecycle }) => (lifecycle?.preStop?.sleep?.seconds ?? 0) * 1000);
  const hookMs = Math.min(graceMs, Math.max(...hooks));
  const ownMs = hookMs + Number(scripted(pod, "stopMs") ?? usualMs);
  const killMs = Math.max(graceMs, hookMs + LEAST_GRACE_MS);
  return ownMs > killMs
    ? { ms: killMs, exitCode: BY_SIGKILL }
    : { ms: ownMs, exitCode: Number(pod.metadata.annotations?.[EXIT_CODE] ?? BY_SIGTERM) };
}

export const rejectedStatus = (reason: string): Status => ({
  phase: "Failed",
  reason,
  message: `Pod was rejected: ${reason}`,
  startTime: timestamp(Date.now()),
});

export const creatingStatus = (pod: Manifest, hasVolumes: boolean): Status => ({
  startTime: timestamp(Date.now()),
  conditions: [condition("PodReadyToStartContainers", hasVolumes, Date.now()), ...notReady()],
  containerStatuses: inState(pod, { waiting: { reason: "ContainerCreating" } }),
});

/** A container that runs already stays as it is, and one that has ended counts a restart. */
export function runningStatus(pod: Manifest, tookMs: number): Status {
  const boundAt = Date.now() - tookMs;
  const status = startedStatus(pod, boundAt, Date.now());
  const earlier = containersOf(pod);
  const succeed = (started: ContainerStatus, index: number): object => {
    const before = earlier[index];
    if (before?.state.running && started.state.running) return { ...before, ready: started.ready };
    const again = before?.state.terminated && { restartCount: before.restartCount + 1, lastState: before.state };
    return { ...started, containerID: `containerd://${randomUUID()}`, ...again };
  };
  const placed = pod.status?.phase === "Running" ? [] : ["PodScheduled", "PodReadyToStartContainers"];
  return {
    ...status,
    startTime: pod.status?.startTime ?? status.startTime,
    conditions: [...(status.conditions ?? []), ...placed.map((type) => condition(type, true, boundAt))],
    containerStatuses: containersOf({ ...pod, status }).map(succeed),
  };
}

/** The same, before a readiness probe has passed. */
export const unready = (status: Status): Status => ({
  phase: status.phase,
  startTime: status.startTime,
  conditions: notReady(),
  containerStatuses: (status.containerStatuses as Json[] | undefined)?.map((each) => ({ ...each, ready: false })),
});

export function endedStatus(pod: Manifest, exitCode: number): Status {
  const reason = { 0: "Completed", [LOST]: "Unknown" }[exitCode] ?? "Error";
  return {
    phase: exitCode === 0 ? "Succeeded" : "Failed",
    conditions: notReady(),
    containerStatuses: inState(pod, { terminated: { exitCode, reason, finishedAt: timestamp(Date.now()) } }),
  };
}

/** A kubelet's first word on a pod after a reboot. */
export const lostStatus = (pod: Manifest): Status => ({
  ...endedStatus(pod, LOST),
  phase: pod.spec?.restartPolicy === "Never" ? "Failed" : "Running",
});
