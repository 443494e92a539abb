import { keyOf } from "@/lib/cluster/objects";
import { volumeOf } from "@/lib/cluster/volumes";
import type { Filter } from "../plugin";

const BETA = "failure-domain.beta.kubernetes.io";
const STABLE = "topology.kubernetes.io";
const KEYS = [BETA, STABLE].flatMap((prefix) => [`${prefix}/zone`, `${prefix}/region`]);

/** A volume's zone and region labels must include the node's. A node with no such label is in a cluster without zones. */
export const volumeZone: Filter = (pod, state) => {
  const bounds = pod.spec.claims.flatMap((claim) => {
    const volume = volumeOf(state, state.get("PersistentVolumeClaim", keyOf(pod.namespace, claim)) ?? {});
    return KEYS.flatMap((key) =>
      volume?.labels[key] ? { claim, volume, key, values: volume.labels[key].split("__") } : [],
    );
  });
  if (bounds.length === 0) return undefined;
  return ({ node: { labels } }) => {
    if (!KEYS.some((key) => key in labels)) return undefined;
    const bound = bounds.find(
      ({ key, values }) => !values.includes(labels[key] ?? labels[key.replace(BETA, STABLE)] ?? ""),
    );
    return (
      bound && { reason: "volume-elsewhere", claim: bound.claim, volume: bound.volume.name, local: bound.volume.local }
    );
  };
};
