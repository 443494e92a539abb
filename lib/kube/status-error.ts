import { isSluiceError, SluiceError, type ErrorCode } from "@/lib/api/errors";
import type { Connection } from "./connection";
import type { Reply } from "./http/reply";

function explain(
  { context, server, missingUser }: Connection,
  { status, message }: Reply,
  action: string,
): [ErrorCode, string] {
  const words = message.replace(/\.$/, "");
  if (missingUser !== undefined && (status === 401 || status === 403)) {
    const lack = missingUser
      ? `names the user "${missingUser}", which the kubeconfig does not define`
      : "names no user";
    return [
      "cluster-login",
      `The context "${context}" ${lack}, so ${server} got no credentials: add the user, or use another context.`,
    ];
  }
  if (status === 401) {
    return [
      "cluster-login",
      `${server} rejected the credentials of the context "${context}": log in again, then retry.`,
    ];
  }
  if (status === 403) {
    return [
      "forbidden",
      `The context "${context}" may not ${action} (${words}): ask for that right, or use another context.`,
    ];
  }
  const wayOut = status === 429 || status >= 500 ? "try again shortly" : "check the kubeconfig's server address";
  return ["unreachable", `${server} answered ${status} when asked to ${action} (${words}): ${wayOut}.`];
}

/** The server answered, and not with what was asked for. `action` completes "may not …". */
export class StatusError extends SluiceError {
  constructor(
    connection: Connection,
    readonly reply: Reply,
    action: string,
  ) {
    super(...explain(connection, reply, action));
  }
}

/** Not by `instanceof`: the dashboard's routes have their own copy of this class. */
export const isStatusError = (error: unknown): error is StatusError => isSluiceError(error) && "reply" in error;

export const httpStatusOf = (error: unknown): number | undefined =>
  isStatusError(error) ? error.reply.status : undefined;
