import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";

export type NextHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

export async function prepareNext(server: Server, dev: boolean): Promise<NextHandler> {
  // React and Next choose their builds as they load.
  Object.assign(process.env, { NODE_ENV: dev ? "development" : "production", NEXT_TELEMETRY_DISABLED: "1" });
  const { default: next } = await import("next");
  const app = next({
    dev,
    // The package's root is two folders up from this file, and from the bundle.
    dir: fileURLToPath(new URL("../..", import.meta.url)),
    port: (server.address() as AddressInfo).port,
    // Next answers upgrades on this server by itself, past the guards. Only hot reloading needs them.
    httpServer: dev ? server : createServer(),
  });
  await app.prepare();
  return app.getRequestHandler();
}
