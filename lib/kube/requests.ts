/** The requests that change a cluster, and how to read their answers. */
import type { V1DeleteOptions } from "@kubernetes/client-node";
import { z } from "zod";
import type { PodRef, StepResult } from "@/lib/api/steps";
import { coreV1, type CallOptions } from "./client";
import type { Connection } from "./connection";
import { statusOf, type Reply } from "./http/reply";
import { refusalOf } from "./refusals";

export interface Address {
  plural: string;
  namespace: string;
  name: string;
}

export function addressOf(plural: string, key: string): Address {
  const [namespace = "", name = ""] = key.split("/");
  return { plural, namespace, name };
}

const kubernetesObject = z.object({ kind: z.string() });

/** Only the API server's own Status for this very object shows that it does not exist. */
function isMissing({ status, body }: Reply, { plural, name }: Omit<Address, "namespace">): boolean {
  const { reason, details } = statusOf(body) ?? {};
  return status === 404 && reason === "NotFound" && details?.kind === plural && details.name === name;
}

export function resultOf(reply: Reply, address: Omit<Address, "namespace">): StepResult {
  // A proxy's login page is a 200 too.
  if (reply.ok && kubernetesObject.safeParse(reply.body).success) return { outcome: "done" };
  if (isMissing(reply, address)) return { outcome: "gone" };
  const message = reply.ok ? "The answer did not come from Kubernetes." : reply.message;
  return { outcome: "refused", ...refusalOf({ ...reply, message }) };
}

export async function patchNode(
  connection: Connection,
  name: string,
  patch: object,
  { dryRun, ...options }: CallOptions & { dryRun?: "All" },
): Promise<StepResult> {
  const reply = await coreV1(connection, (api) => api.patchNode(name, patch, undefined, dryRun), options);
  return resultOf(reply, { plural: "nodes", name });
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
  options: CallOptions,
): Promise<StepResult> {
  const address = addressOf("pods", pod.key);
  const { namespace, name } = address;
  // Admission learns of a dry run from the URL alone, and a DELETE from its body alone.
  const all = dryRun ? "All" : undefined;
  const deleteOptions: V1DeleteOptions = {
    preconditions: { uid: pod.uid },
    gracePeriodSeconds: gracePeriodSeconds < 0 ? undefined : gracePeriodSeconds,
    dryRun: all && [all],
  };
  const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { namespace, name }, deleteOptions };
  const deletion = { apiVersion: "v1", kind: "DeleteOptions", ...deleteOptions };
  const _ = undefined;
  const reply = await coreV1(
    connection,
    (api) =>
      action === "evict"
        ? api.createNamespacedPodEviction(name, namespace, eviction, all)
        : api.deleteNamespacedPod(name, namespace, _, all, _, _, _, _, deletion),
    options,
  );
  const result = resultOf(reply, address);
  const isConflict = result.outcome === "refused" && result.cause === "conflict";
  const isNamesake =
    isConflict && /UID in (the )?precondition/.test(result.message) && result.message.includes(pod.uid);
  return isNamesake ? { outcome: "gone" } : result;
}
