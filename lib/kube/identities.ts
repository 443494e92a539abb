import { z } from "zod";
import { coreV1 } from "./client";
import type { Connection } from "./connection";
import { resultOf } from "./requests";
import type { Subject } from "./reviews";
import { StatusError } from "./status-error";

const identified = z.object({ metadata: z.object({ uid: z.string(), deletionTimestamp: z.string().nullish() }) });

/** The UID of kube-system, which serves as the cluster's. Undefined where the cluster does not say within the time. */
export async function clusterUid(connection: Connection, timeoutMs: number): Promise<string | undefined> {
  const _ = undefined;
  // A list, since that is the right which the cache takes too.
  const reply = await coreV1(connection, (api) => api.listNamespace(_, _, _, "metadata.name=kube-system"), {
    signal: AbortSignal.timeout(timeoutMs),
  }).catch(() => undefined);
  return z.object({ items: z.array(identified) }).safeParse(reply?.body).data?.items[0]?.metadata.uid;
}

/**
 * Whether the subject is a service account that has been deleted, or replaced by a namesake. Its role bindings outlive it,
 * so an access review does not show this. False where the connection may not get service accounts.
 */
export async function isDeletedAccount(connection: Connection, subject: Subject): Promise<boolean> {
  const [, namespace, name] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(subject.name) ?? [];
  if (!namespace || !name) return false;
  const reply = await coreV1(connection, (api) => api.readNamespacedServiceAccount(name, namespace), { patient: true });
  if (reply.status === 403) return false;
  if (resultOf(reply, { plural: "serviceaccounts", name }).outcome === "gone") return true;
  const account = identified.safeParse(reply.body).data?.metadata;
  if (!account) throw new StatusError(connection, reply, "get serviceaccounts");
  return Boolean(account.deletionTimestamp) || (subject.uid ?? account.uid) !== account.uid;
}
