import { AsyncLocalStorage } from "node:async_hooks";
import { once, setMaxListeners } from "node:events";
import { createServer, type Server } from "node:http";
import { isIPv6, type AddressInfo } from "node:net";
import type { Logger } from "pino";
import { messageOf, SluiceError } from "@/lib/api/errors";
import type { Sluice } from "@/lib/operations/sluice";
import type { ServerContext } from "./api/request-context";
import { frontListener } from "./front";
import type { Access } from "./guards/guard";
import { HTTP_LIMITS, MAX_CONCURRENT_PREVIEWS, MAX_OPEN_STREAMS, Slots } from "./limits";
import { metricsOf } from "./metrics";
import { prepareNext, type NextHandler } from "./next-app";

const SHUTDOWN_GRACE_MS = 5000;

export interface ServerSettings {
  host: string;
  port: number;
  access: Access;
  dev: boolean;
  log: Logger;
}

export interface RunningServer {
  /** Opens the dashboard signed in, where there is a code. */
  url: string;
  /** Requests wait for this. */
  prepared: Promise<unknown>;
  /** Lets requests in flight finish. */
  close(): Promise<void>;
}

export async function startServer(sluice: Sluice, settings: ServerSettings): Promise<RunningServer> {
  const { access, dev, log } = settings;
  const closing = new AbortController();
  setMaxListeners(MAX_OPEN_STREAMS, closing.signal);
  const streams = new Slots(MAX_OPEN_STREAMS, "open streams");
  const context: ServerContext = {
    sluice,
    log,
    metrics: metricsOf(sluice, streams),
    streams,
    previews: new Slots(MAX_CONCURRENT_PREVIEWS, "previews at once"),
    closing: closing.signal,
    detached: AsyncLocalStorage.snapshot(),
  };

  const server = createServer(HTTP_LIMITS);
  await listen(server, settings);
  const prepared = prepareNext(server, dev);
  const next: NextHandler = async (request, response) => (await prepared)(request, response);
  server.on("request", frontListener({ access, server: context, next, dev }));

  return {
    url: urlOf(server, settings),
    prepared,
    async close() {
      server.close();
      closing.abort();
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), SHUTDOWN_GRACE_MS);
      await once(server, "close");
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}

async function listen(server: Server, { host, port }: ServerSettings): Promise<void> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new SluiceError(
      "invalid",
      (error as NodeJS.ErrnoException).code === "EADDRINUSE"
        ? `Port ${port} is already in use on ${host}; stop what holds it, or choose another with --port.`
        : `Cannot listen on ${host} port ${port} (${messageOf(error)}); choose another --host or --port.`,
    );
  }
}

function urlOf(server: Server, { host, access }: ServerSettings): string {
  const { address, port } = server.address() as AddressInfo;
  const name = ["0.0.0.0", "::"].includes(address) ? "localhost" : isIPv6(host) ? `[${host}]` : host;
  return `http://${name}:${port}/${access.code ? `?code=${access.code}` : ""}`;
}
