import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { drainRequestSchema } from "@/lib/api/runs";
import { remoteClient } from "./remote";

/** Starts a drain on a server that drops the connection, and later knows `id` for that start's key. */
async function startWithLostReply(id: string | null | undefined) {
  let started: string;
  const server = createServer(async (request, response) => {
    if (request.url === "/api/session") return response.end("{}");
    const { key } = (await json(request)) as { key: string };
    if (request.url === "/api/drains") started = key;
    if (request.url === "/api/drains" || id === undefined) return response.destroy();
    return response.end(JSON.stringify({ id: key && key === started ? id : null }));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  const client = await remoteClient({ server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
  return client.startRun(drainRequestSchema.parse({ nodes: ["a"] }));
}

test("a start whose reply is lost finds its run, or says what is known", async () => {
  expect(await startWithLostReply("0badcafe")).toEqual({ id: "0badcafe" });
  await expect(startWithLostReply(null)).rejects.toThrow("No run was started.");
  await expect(startWithLostReply(undefined)).rejects.toThrow("may have started");
}, 30_000);
