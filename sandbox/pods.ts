/** Readings of raw pods. */
import { conditionOf, type Manifest } from "@/lib/sample/manifest";

export const appOf = (pod: Manifest): string => pod.metadata.labels?.app ?? pod.metadata.name;

export const ownerOf = (object: Manifest): NonNullable<Manifest["metadata"]["ownerReferences"]>[number] | undefined =>
  object.metadata.ownerReferences?.find(({ controller }) => controller);

export const isTerminating = (object: Manifest): boolean => object.metadata.deletionTimestamp !== undefined;

export const isFinished = (pod: Manifest): boolean => ["Succeeded", "Failed"].includes(pod.status?.phase ?? "");

export const isServing = (pod: Manifest): boolean =>
  conditionOf(pod, "Ready")?.status === "True" && !isTerminating(pod);

/** Its kubelet has reported on it. */
export const hasStarted = (pod: Manifest): boolean => pod.status?.startTime !== undefined;
