import type { V1ResourceAttributes, V1SubjectAccessReviewSpec } from "@kubernetes/client-node";
import { z } from "zod";
import type { Connection } from "./connection";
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

async function review<T>(
  connection: Connection,
  group: "authentication.k8s.io" | "authorization.k8s.io",
  kind: string,
  spec: object | undefined,
  status: z.ZodType<T>,
): Promise<T> {
  const plural = `${kind.toLowerCase()}s`;
  const body = { apiVersion: `${group}/v1`, kind, spec };
  const reply = await connection.request({ method: "POST", path: `/apis/${group}/v1/${plural}`, body, patient: true });
  const answer = reply.ok && z.object({ status }).safeParse(reply.body).data;
  if (!answer) throw new StatusError(connection, reply, `create ${plural}.${group}`);
  return answer.status;
}

/** Undefined where the cluster will not say. */
export const whoAmI = (connection: Connection): Promise<string | undefined> =>
  review(connection, "authentication.k8s.io", "SelfSubjectReview", undefined, z.object({ userInfo })).then(
    (status) => status.userInfo.username,
    () => undefined,
  );

/** Undefined for a token that the cluster does not accept. Throws if the cluster cannot be asked. */
export async function reviewToken(connection: Connection, token: string): Promise<Subject | undefined> {
  if (!token) return undefined;
  const status = z.object({ authenticated: z.boolean().optional(), user: userInfo.optional() });
  const { authenticated, user } = await review(connection, "authentication.k8s.io", "TokenReview", { token }, status);
  if (!authenticated || !user?.username) return undefined;
  return { name: user.username, groups: user.groups, uid: user.uid, extra: user.extra };
}

/** Without a subject it asks about the connection's own user. Throws if the cluster cannot be asked. */
export async function isAllowed(connection: Connection, access: Access, subject?: Subject): Promise<boolean> {
  const who = subject && { user: subject.name, groups: subject.groups, uid: subject.uid, extra: subject.extra };
  const spec: V1SubjectAccessReviewSpec = { resourceAttributes: access, ...who };
  const kind = subject ? "SubjectAccessReview" : "SelfSubjectAccessReview";
  const status = z.object({ allowed: z.boolean().default(false) });
  return (await review(connection, "authorization.k8s.io", kind, spec, status)).allowed;
}
