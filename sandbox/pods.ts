/** Readings of raw pods. */
import { conditionOf, type Manifest } from "@/lib/sample/manifest";

export const appOf = (pod: Manifest): string => pod.metadata.labels?.app ?? pod.metadata.name;

export const ownerOf = (object: Manifest): NonNullable<Manifest["metadata"]["ownerReferences"]>[number] | undefined =>
  object.metadata.ownerReferences?.find(({ controller }) => controller);

export const isTerminating = (object: Manifest): boolean => object.metadata.deletionTimestamp !== undefined;

export const isFinished = (pod: Manifest): boolean => ["Succeeded", "Failed"].includes(pod.status?.phase ?? "");

export const isMirror = (pod: Manifest): boolean => "kubernetes.io/config.mirror" in (pod.metadata.annotations ?? {});

export const isServing = (pod: Manifest): boolean =>
  conditionOf(pod, "Ready")?.status === "True" && !isTerminating(pod);

/** Its kubelet has found one of its disks in use elsewhere, and has not started it since. */
export const awaitsVolume = (pod: Manifest): boolean =>
  conditionOf(pod, "PodReadyToStartContainers")?.status === "False";

/** Its kubelet has tried to run its containers. */
export const hasStarted = (pod: Manifest): boolean =>
  pod.status?.startTime !== undefined &&
  !containersOf(pod).some(({ state }) => state.waiting?.reason === "ContainerCreating");

export const claimsOf = ({ spec }: Manifest): string[] =>
  (spec?.volumes ?? []).flatMap(
    ({ persistentVolumeClaim }) => (persistentVolumeClaim as { claimName: string } | undefined)?.claimName ?? [],
  );

/** Those of the volumes that are bound to the pod's claims. */
export const volumesOf = (pod: Manifest, volumes: readonly Manifest[]): Manifest[] =>
  volumes.filter(({ spec }) => {
    const claim = spec?.claimRef as { namespace: string; name: string } | undefined;
    return claim !== undefined && claim.namespace === pod.metadata.namespace && claimsOf(pod).includes(claim.name);
  });

export interface ContainerStatus {
  name: string;
  ready: boolean;
  restartCount: number;
  containerID?: string;
  state: Partial<Record<"waiting" | "running" | "terminated", { reason?: string; exitCode?: number }>>;
}

export const containersOf = (pod: Manifest): ContainerStatus[] =>
  (pod.status?.containerStatuses as ContainerStatus[] | undefined) ?? [];
