/**
 * Every write and single read is built by a generated class of `@kubernetes/client-node` and sent over a Connection.
 * The classes come from their own modules, on first use: the library's index loads every API that Kubernetes has.
 */
import type { Configuration } from "@kubernetes/client-node/dist/gen/configuration.js";
import type { RequestContext } from "@kubernetes/client-node/dist/gen/http/http.js";
import type { Connection, Request } from "./connection";
import type { Reply } from "./http/reply";

export type CallOptions = Pick<Request, "signal" | "timeoutMs" | "patient"> & { onReply?(reply: Reply): void };

/** Sends the request that `build` makes. Like `Connection.request`, it resolves with any status. */
export type Api<Factory> = (
  connection: Connection,
  build: (api: Factory) => Promise<RequestContext>,
  options?: CallOptions,
) => Promise<Reply>;

function generatedApi<Factory>(load: () => Promise<new (configuration: Configuration) => Factory>): Api<Factory> {
  async function create(): Promise<Factory> {
    const { ServerConfiguration } = await import("@kubernetes/client-node/dist/gen/servers.js");
    // Only the path is used: the address and the credentials are the Connection's.
    const baseServer = new ServerConfiguration("http://localhost", {});
    return new (await load())({ baseServer, authMethods: {} } as unknown as Configuration);
  }
  let factory: Promise<Factory> | undefined;
  return async (connection, build, { onReply, ...options } = {}) => {
    const request = await build(await (factory ??= create()));
    const { pathname, search } = new URL(request.getUrl());
    const body = request.getBody() as string | undefined;
    const reply = await connection.request({
      method: request.getHttpMethod(),
      path: pathname + search,
      body,
      ...options,
    });
    onReply?.(reply);
    return reply;
  };
}

export const coreV1 = generatedApi(
  async () => (await import("@kubernetes/client-node/dist/gen/apis/CoreV1Api.js")).CoreV1ApiRequestFactory,
);
export const appsV1 = generatedApi(
  async () => (await import("@kubernetes/client-node/dist/gen/apis/AppsV1Api.js")).AppsV1ApiRequestFactory,
);
export const authenticationV1 = generatedApi(
  async () =>
    (await import("@kubernetes/client-node/dist/gen/apis/AuthenticationV1Api.js")).AuthenticationV1ApiRequestFactory,
);
export const authorizationV1 = generatedApi(
  async () =>
    (await import("@kubernetes/client-node/dist/gen/apis/AuthorizationV1Api.js")).AuthorizationV1ApiRequestFactory,
);
