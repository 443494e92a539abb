import type { ServerResponse } from "node:http";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { mockServer, send } from "@/e2e/support/mock-server";
import { connectionTo } from "@/test/connection";
import { listPages } from "./list";
import { pods } from "./objects/pods";

const path = "/version";

function issuing(lifetimeMs = Infinity) {
  let issued = 0;
  return vi.fn(async () => ({ authorization: `Bearer token-${++issued}`, expiresAt: Date.now() + lifetimeMs }));
}

test("requests that meet a 401 share one new credential, and are repeated once", async () => {
  const { url } = await mockServer(({ request }, response) =>
    request.headers.authorization === "Bearer token-2" ? {} : send(response, 401, "Unauthorized"),
  );
  const obtain = issuing();
  const connection = connectionTo(url, obtain);
  const replies = await Promise.all(Array.from({ length: 10 }, () => connection.request({ path })));
  expect(replies.map(({ status }) => status)).toEqual(Array(10).fill(200));
  expect(obtain).toHaveBeenCalledTimes(2);
});

test("an expired credential is not sent, and the connection is reused", async () => {
  const { url, received } = await mockServer(() => ({}));
  const connection = connectionTo(url, issuing(-1));
  await connection.request({ path });
  await connection.request({ path });
  expect(received.map(({ request }) => request.headers.authorization)).toEqual(["Bearer token-1", "Bearer token-2"]);
  expect(received[1]?.request.socket).toBe(received[0]?.request.socket);
});

test("a credential that a proxy echoes is kept out of the message", async () => {
  const { url } = await mockServer(({ request }, response) =>
    send(response, 502, `bad\n${request.headers.authorization}`),
  );
  expect((await connectionTo(url, issuing()).request({ path })).message).toBe("bad Bearer [credential]");
});

test("32 requests are in flight at most, and one aborted in the queue is never sent", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const held: ServerResponse[] = [];
  let fill = (): void => {};
  const full = new Promise<void>((resolve) => (fill = resolve));
  const { url, received } = await mockServer(({ url }, response) => {
    if (url.pathname !== path) return {};
    if (held.push(response) === 32) fill();
  });
  const connection = connectionTo(url);
  const first = Array.from({ length: 32 }, () => connection.request({ path }));
  const cancelled = new AbortController();
  const queued = connection.request({ path: "/cancelled", signal: cancelled.signal });
  const last = connection.request({ path: "/last" });
  await full;
  await connection.request({ path: "/list", skipsQueue: true });
  vi.useRealTimers();
  cancelled.abort(new Error("cancelled"));
  await expect(queued).rejects.toThrow("cancelled");
  for (const response of held) response.end();
  await Promise.all([...first, last]);
  expect(received.slice(32).map(({ url }) => url.pathname)).toEqual(["/list", "/last"]);
});

test("only a patient request waits out Retry-After", async () => {
  const { url, received } = await mockServer((_, response) =>
    received.length <= 2
      ? send(response, 429, "Too many requests", { "retry-after": "1" })
      : response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync('{"zipped":true}')),
  );
  const connection = connectionTo(url);
  expect(await connection.request({ path })).toMatchObject({ status: 429, retryAfterSeconds: 1 });
  expect(await connection.request({ path, patient: true })).toMatchObject({ body: { zipped: true } });
  expect(received).toHaveLength(3);
});

test("silence and a cut connection each get a sentence that names the server", async () => {
  const { url } = await mockServer(({ url }, response) => void (url.pathname === "/cut" && response.destroy()));
  const connection = connectionTo(url.replace("//", "//admin:secret@"));
  await expect(connection.request({ path, timeoutMs: 20 })).rejects.toThrow(`${url} did not answer`);
  await expect(connection.request({ path: "/cut" })).rejects.toThrow(`Cannot reach ${url} (the connection was cut)`);
});

test("Retry-After counts for a minute at most, and warnings are passed on", async () => {
  const headers = { "retry-after": "3600", warning: ['299 - "no \\"latest\\", please"', '299 - "second"'] };
  const { url } = await mockServer((_, response) => send(response, 429, "later", headers));
  const warnings = ['no "latest", please', "second"];
  expect(await connectionTo(url).request({ path })).toMatchObject({ retryAfterSeconds: 60, warnings });
});

test("a chunk size of 0 asks for a list without pages", async () => {
  const { url, received } = await mockServer(() => ({ metadata: {}, items: [] }));
  for (const chunkSize of [0, undefined]) await listPages(connectionTo(url), pods, { chunkSize }).next();
  expect(received.map(({ url }) => url.search)).toEqual(["", "?limit=500"]);
});
