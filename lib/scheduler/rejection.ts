import type { HostPort, InlineDisk, Resources } from "@/lib/cluster/pod-spec";
import type { Taint } from "@/lib/cluster/taints";

export type ClaimTrouble = "missing" | "lost" | "being deleted" | "unbound" | "bound to a missing volume";

/** Why a pod cannot go to a node. Claims are named as in the pod's namespace, other pods by their key. */
export type Rejection =
  | { reason: "gated"; gates: readonly string[] }
  | { reason: "cordoned" }
  | { reason: "taint"; taint: Taint }
  | { reason: "node-affinity" }
  | { reason: "host-port-taken"; port: HostPort }
  /** `lacking` is how much more the node would need of each resource; `pods` stands for pod slots. */
  | { reason: "no-room"; lacking: Resources }
  | { reason: "claim-in-use"; claim: string; by: string }
  | { reason: "disk-in-use"; disk: InlineDisk }
  | { reason: "attach-limit"; driver: string; limit: number; needed: number }
  | { reason: "claim-unusable"; claim: string; trouble: ClaimTrouble }
  | { reason: "volume-elsewhere"; claim: string; volume: string; local: boolean }
  | { reason: "no-volume"; claim: string }
  | { reason: "topology-label-missing"; topologyKey: string }
  | { reason: "spread"; topologyKey: string; skew: number; maxSkew: number }
  | { reason: "pod-affinity"; topologyKey: string }
  /** `theirs`: the rule is the other pod's. */
  | { reason: "pod-anti-affinity"; topologyKey: string; pod: string; theirs: boolean };

const LASTING: ReadonlySet<Rejection["reason"]> = new Set([
  "gated",
  "cordoned",
  "taint",
  "node-affinity",
  "claim-unusable",
  "volume-elsewhere",
  "topology-label-missing",
]);

/** It holds wherever other pods go. */
export const isLasting = ({ reason }: Rejection): boolean => LASTING.has(reason);

/** What is wrong with a node, to follow a count of nodes. Nodes that fail alike share a phrase. */
export function phrases(rejection: Rejection): string[] {
  if (rejection.reason !== "no-room") return [phrase(rejection)];
  return Object.keys(rejection.lacking).map((name) => (name === "pods" ? "no free pod slot" : `too little ${name}`));
}

function phrase(rejection: Exclude<Rejection, { reason: "no-room" }>): string {
  switch (rejection.reason) {
    case "gated":
      return `held by scheduling gate ${rejection.gates.join(", ")}`;
    case "cordoned":
      return "cordoned";
    case "taint": {
      const { key, value, effect } = rejection.taint;
      return `untolerated taint ${key}${value && `=${value}`}:${effect}`;
    }
    case "node-affinity":
      return "outside its node selector or affinity";
    case "host-port-taken":
      return `host port ${rejection.port.port}/${rejection.port.protocol} taken`;
    case "claim-in-use":
      return `single-pod claim ${rejection.claim} in use`;
    case "disk-in-use":
      return `disk ${rejection.disk.id} in use`;
    case "attach-limit":
      return `at the attach limit of ${rejection.driver}`;
    case "claim-unusable":
      return `claim ${rejection.claim} is ${rejection.trouble}`;
    case "volume-elsewhere":
      return `out of reach of volume ${rejection.volume}`;
    case "no-volume":
      return `no volume to be had for claim ${rejection.claim}`;
    case "topology-label-missing":
      return `no label ${rejection.topologyKey}`;
    case "spread":
      return `spread over ${rejection.topologyKey} would exceed a skew of ${rejection.maxSkew}`;
    case "pod-affinity":
      return `no pod that it must share ${rejection.topologyKey} with`;
    case "pod-anti-affinity":
      return `${rejection.theirs ? "another pod's" : "its"} anti-affinity on ${rejection.topologyKey}`;
  }
}
