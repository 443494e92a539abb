import type { ClusterObject, Pod } from "@/lib/cluster/objects";
import type { PodSpec } from "@/lib/cluster/pod-spec";
import { convert } from "./convert";
import { pods } from "./pods";
import type { Resource } from "./resource";
import { isAlike } from "./share";

interface RawPod {
  spec?: { nodeName?: unknown } | null;
  status?: { extendedResourceClaimStatus?: unknown } | null;
}

const isToken = (name: unknown): boolean => typeof name === "string" && name.startsWith("kube-api-access-");

/** Each pod has its own name for the volume that holds the service account's token. */
const areTokens = (one: unknown, other: unknown): boolean => isToken(one) && isToken(other);

export type Converter = (resource: Resource, raw: unknown) => ClusterObject;

/**
 * Converts the objects of one list, watch or file, where a workload's replicas follow each other. Comparing a pod's spec with
 * the last one's takes a fraction of the time that checking and converting it does.
 */
export function listConverter(): Converter {
  let last: { raw: unknown; spec: PodSpec } | undefined;
  const replicas: Resource = { ...pods, convert: (raw) => pods.convert(raw, last?.spec) };
  return (resource, raw) => {
    const { spec, status } = (raw ?? {}) as RawPod;
    if (resource !== pods || !spec || status?.extendedResourceClaimStatus) return convert(resource, raw);
    const anywhere = { ...spec, nodeName: null };
    if (last && isAlike(last.raw, anywhere, areTokens)) {
      return convert(replicas, { ...(raw as RawPod), spec: { nodeName: spec.nodeName } });
    }
    const pod = convert(pods, raw) as Pod;
    last = { raw: anywhere, spec: pod.spec };
    return pod;
  };
}
