/** The requests that change a cluster, and how to read their answers. */
import type { V1DeleteOptions, V1Eviction } from "@kubernetes/client-node";
import { z } from "zod";
import type { PodRef, StepResult } from "@/lib/api/steps";
import type { Connection, Request } from "./connection";
import { statusOf, type Reply } from "./http/reply";
import { refusalOf } from "./refusals";

export interface Address {
  plural: string;
  namespace?: string;
  name: string;
  path: string;
}

function namespaced(root: string, plural: string, key: string): Address {
  const [namespace = "", name = ""] = key.split("/");
  const path = `${root}/namespaces/${encodeURIComponent(namespace)}/${plural}/${encodeURIComponent(name)}`;
  return { plural, namespace, name, path };
}

export const podAddress = (key: string): Address => namespaced("/api/v1", "pods", key);
export const deploymentAddress = (key: string): Address => namespaced("/apis/apps/v1", "deployments", key);
export const nodeAddress = (name: string): Address => ({
  plural: "nodes",
  name,
  path: `/api/v1/nodes/${encodeURIComponent(name)}`,
});

const kubernetesObject = z.object({ kind: z.string() });

/** Only the API server's own Status for this very object shows that it does not exist. */
function isMissing({ status, body }: Reply, { plural, name }: Address): boolean {
  const { reason, details } = statusOf(body) ?? {};
  return status === 404 && reason === "NotFound" && details?.kind === plural && details.name === name;
}

export function resultOf(reply: Reply, address: Address): StepResult {
  // A proxy's login page is a 200 too.
  if (reply.ok && kubernetesObject.safeParse(reply.body).success) return { outcome: "done" };
  if (isMissing(reply, address)) return { outcome: "gone" };
  const message = reply.ok ? "The answer did not come from Kubernetes." : reply.message;
  return { outcome: "refused", ...refusalOf({ ...reply, message }) };
}

export interface Removal {
  action: "evict" | "delete";
  pod: PodRef;
  gracePeriodSeconds?: number;
  dryRun?: boolean;
}

export async function removePod(
  connection: Connection,
  { action, pod, gracePeriodSeconds = -1, dryRun }: Removal,
  limits: Pick<Request, "signal" | "timeoutMs">,
): Promise<StepResult> {
  const address = podAddress(pod.key);
  const deleteOptions: V1DeleteOptions = {
    preconditions: { uid: pod.uid },
    gracePeriodSeconds: gracePeriodSeconds < 0 ? undefined : gracePeriodSeconds,
    dryRun: dryRun ? ["All"] : undefined,
  };
  const eviction: V1Eviction = {
    apiVersion: "policy/v1",
    kind: "Eviction",
    metadata: { namespace: address.namespace, name: address.name },
    deleteOptions,
  };
  const request: Request =
    action === "evict"
      ? { method: "POST", path: `${address.path}/eviction`, body: eviction }
      : { method: "DELETE", path: address.path, body: { apiVersion: "v1", kind: "DeleteOptions", ...deleteOptions } };
  // Admission learns of a dry run from the URL alone, and a DELETE from its body alone.
  const reply = await connection.request({ ...request, ...limits, query: { dryRun: deleteOptions.dryRun?.[0] } });
  const result = resultOf(reply, address);
  const isConflict = result.outcome === "refused" && result.cause === "conflict";
  const isNamesake =
    isConflict && /UID in (the )?precondition/.test(result.message) && result.message.includes(pod.uid);
  return isNamesake ? { outcome: "gone" } : result;
}
