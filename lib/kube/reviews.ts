import type { V1ResourceAttributes } from "@kubernetes/client-node";
import { z } from "zod";
import { authenticationV1, authorizationV1 } from "./client";
import type { Connection } from "./connection";
import type { Reply } from "./http/reply";
import { StatusError } from "./status-error";

export interface Subject {
  name: string;
  groups: string[];
  uid?: string;
  extra?: Record<string, string[]>;
}

/** An absent namespace asks about all of them. */
export interface Access extends Pick<V1ResourceAttributes, "subresource" | "namespace" | "name"> {
  verb: string;
  group: string;
  resource: string;
}

const userInfo = z.object({
  username: z.string().optional(),
  groups: z.array(z.string()).default([]),
  uid: z.string().optional(),
  extra: z.record(z.string(), z.array(z.string())).optional(),
});

const PATIENT = { patient: true };

function statusIn<T>(connection: Connection, reply: Reply, resource: string, status: z.ZodType<T>): T {
  const answer = reply.ok && z.object({ status }).safeParse(reply.body).data;
  if (!answer) throw new StatusError(connection, reply, `create ${resource}`);
  return answer.status;
}

/** Undefined where the cluster will not say. */
export async function whoAmI(connection: Connection): Promise<string | undefined> {
  const review = { apiVersion: "authentication.k8s.io/v1", kind: "SelfSubjectReview" };
  const reply = await authenticationV1(connection, (api) => api.createSelfSubjectReview(review), PATIENT).catch(
    () => undefined,
  );
  return z.object({ status: z.object({ userInfo }) }).safeParse(reply?.body).data?.status.userInfo.username;
}

/** Undefined for a token that the cluster does not accept. Throws if the cluster cannot be asked. */
export async function reviewToken(connection: Connection, token: string): Promise<Subject | undefined> {
  if (!token) return undefined;
  const review = { apiVersion: "authentication.k8s.io/v1", kind: "TokenReview", spec: { token } };
  const reply = await authenticationV1(connection, (api) => api.createTokenReview(review), PATIENT);
  const status = z.object({ authenticated: z.boolean().optional(), user: userInfo.optional() });
  const { authenticated, user } = statusIn(connection, reply, "tokenreviews.authentication.k8s.io", status);
  if (!authenticated || !user?.username) return undefined;
  return { name: user.username, groups: user.groups, uid: user.uid, extra: user.extra };
}

/** Without a subject it asks about the connection's own user. Throws if the cluster cannot be asked. */
export async function isAllowed(connection: Connection, access: Access, subject?: Subject): Promise<boolean> {
  const who = subject && { user: subject.name, groups: subject.groups, uid: subject.uid, extra: subject.extra };
  const kind = subject ? "SubjectAccessReview" : "SelfSubjectAccessReview";
  const review = { apiVersion: "authorization.k8s.io/v1", kind, spec: { resourceAttributes: access, ...who } };
  const reply = await authorizationV1(connection, (api) => api[`create${kind}`](review), PATIENT);
  const status = z.object({ allowed: z.boolean().default(false) });
  return statusIn(connection, reply, `${kind.toLowerCase()}s.authorization.k8s.io`, status).allowed;
}
