import type { HostPort } from "@/lib/cluster/pod-spec";
import { isFinished } from "@/lib/cluster/pods";
import type { Filter } from "../plugin";

const conflicts = (a: HostPort, b: HostPort): boolean =>
  a.port === b.port && a.protocol === b.protocol && (a.ip === b.ip || a.ip === "0.0.0.0" || b.ip === "0.0.0.0");

/** A node may not hold two pods that bind the same host port. */
export const nodePorts: Filter = ({ spec: { hostPorts } }) => {
  if (hostPorts.length === 0) return undefined;
  return ({ residents }) => {
    const port = hostPorts.find((wanted) =>
      residents.some((other) => !isFinished(other) && other.spec.hostPorts.some((used) => conflicts(wanted, used))),
    );
    return port && { reason: "host-port-taken", port };
  };
};
