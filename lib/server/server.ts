import { AsyncResource } from "node:async_hooks";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { isIPv6, type AddressInfo } from "node:net";
import type { Logger } from "pino";
import { messageOf, SluiceError } from "@/lib/api/errors";
import type { Sluice } from "@/lib/operations/sluice";
import { Gateway } from "./api/gateway";
import { answerRoutesWith } from "./api/route";
import { frontListener } from "./front";
import type { Access } from "./guards/guard";
import { HTTP_LIMITS } from "./limits";
import { prepareNext } from "./next-app";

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
  const gateway = new Gateway(sluice, log);
  // A run outlives the request that starts it, so it must not inherit Next's context of that request.
  answerRoutesWith(AsyncResource.bind(gateway.answer.bind(gateway)));

  const server = createServer(HTTP_LIMITS);
  await listen(server, settings);
  const prepared = prepareNext(server, dev);
  server.on(
    "request",
    frontListener({
      access,
      gateway,
      rehearsal: !sluice.connection(),
      dev,
      log,
      next: async (request, response) => (await prepared)(request, response),
    }),
  );

  return {
    url: urlOf(server, settings),
    prepared,
    async close() {
      server.close();
      gateway.dropStreams();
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
