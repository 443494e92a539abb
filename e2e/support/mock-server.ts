import { once } from "node:events";
import http, { type IncomingMessage, type ServerResponse } from "node:http";
import https from "node:https";
import { connect, createServer, type AddressInfo, type Server, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Received {
  method: string;
  url: URL;
  body: string;
  request: IncomingMessage;
}

/** An object is sent as JSON with status 200. With nothing, the handler sees to the response itself. */
export type Handler = (received: Received, response: ServerResponse) => unknown;

export function send(response: ServerResponse, status: number, body: object | string, headers = {}): void {
  const [type, content] = typeof body === "string" ? ["text/plain", body] : ["application/json", JSON.stringify(body)];
  response.writeHead(status, { "content-type": type, ...headers }).end(content);
}

async function listen(server: Server): Promise<number> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}

/** A server on loopback that lasts as long as the test. */
export async function mockServer(
  handle: Handler,
  tls?: https.ServerOptions,
): Promise<{ url: string; received: Received[] }> {
  const received: Received[] = [];
  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const url = new URL(request.url ?? "", "http://127.0.0.1");
    const one = { method: request.method ?? "", url, body: await text(request), request };
    received.push(one);
    const answer = await handle(one, response);
    if (answer?.constructor === Object) send(response, 200, answer);
  };
  const port = await listen(tls ? https.createServer(tls, serve) : http.createServer(serve));
  return { url: `${tls ? "https" : "http"}://127.0.0.1:${port}`, received };
}

function splice(client: Socket, port: number, greeting: string | Buffer): void {
  const upstream = connect(port, "127.0.0.1", () => {
    client.write(greeting);
    client.pipe(upstream).pipe(client);
  });
  for (const socket of [client, upstream]) socket.on("error", () => {}).on("close", () => upstream.destroy());
}

/** An HTTP proxy that tunnels to ports on loopback, and logs each CONNECT. */
export async function tunnelProxy(status = 200): Promise<{ host: string; tunnels: IncomingMessage[] }> {
  const tunnels: IncomingMessage[] = [];
  const server = http.createServer().on("connect", (request: IncomingMessage, client: Socket) => {
    tunnels.push(request);
    splice(client, Number(request.url?.split(":").at(-1)), `HTTP/1.1 ${status} Status\r\n\r\n`);
  });
  return { host: `127.0.0.1:${await listen(server)}`, tunnels };
}

/** A SOCKS 5 proxy to ports on loopback, which logs them. */
export async function socksProxy(): Promise<{ host: string; ports: number[] }> {
  const ports: number[] = [];
  const server = createServer(async (client) => {
    await once(client, "data");
    client.write(Buffer.from([5, 0]));
    const [request] = (await once(client, "data")) as [Buffer];
    const port = request.readUInt16BE(request.length - 2);
    ports.push(port);
    splice(client, port, Buffer.from([5, 0, 0, 1, 127, 0, 0, 1, 0, 0]));
  });
  return { host: `127.0.0.1:${await listen(server)}`, ports };
}
