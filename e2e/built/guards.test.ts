import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { serveSluice, type ServedSluice } from "@/e2e/support/sluice";
import { MAX_BODY_BYTES, MAX_OPEN_STREAMS } from "@/lib/server/limits";
import { send, snapshotFile } from "./fixtures";

const APP = join(import.meta.dirname, "../../app");
const PROBES = ["GET /api/healthz", "GET /api/readyz"];
const CHANGE_NOTHING = /^POST \/api\/(previews(\/.+)?|checks|session\/sign-out)$/;

const onDisk = (name: string) =>
  (readdirSync(APP, { recursive: true }) as string[])
    .filter((file) => `/${file}`.endsWith(`/${name}`))
    .map((file) => ({
      path: `/${file.slice(0, -name.length - 1)}`.replace(/\[(\w+)\]/g, "{$1}"),
      source: readFileSync(join(APP, file), "utf8"),
    }));

const routes = onDisk("route.ts").flatMap(({ path, source }) =>
  [...source.matchAll(/export (?:const|(?:async )?function) ([A-Z]+)\b/g)].map(([, method]) => `${method} ${path}`),
);
const pages = onDisk("page.tsx").map(({ path }) => `GET ${path}`);
const filled = (line: string) => line.replace(/\{(action|wayOut)\}/, "skip").replace(/\{\w+\}/g, "absent");

const snapshot = snapshotFile();
let sluice: ServedSluice;
let readOnly: ServedSluice;
let bearer: Record<string, string>;

beforeAll(async () => {
  const env = { SLUICE_TOKEN: "a-token-of-the-test" };
  [sluice, readOnly] = await Promise.all([
    serveSluice(["--snapshot", snapshot, "--allowed-host", "sluice.example"], { env }),
    serveSluice(["--snapshot", snapshot, "--read-only"], { env }),
  ]);
  bearer = { authorization: `Bearer ${sluice.token}` };
});
afterAll(() => Promise.all([sluice.stop(), readOnly.stop()]));

const statusOf = async (line: string, headers?: Record<string, string>, body?: string) =>
  (await send(sluice.url, line, headers, body)).status;

async function signIn({ url, loginUrl }: ServedSluice, path = "/") {
  const { headers } = await send(url, `GET ${path}${new URL(loginUrl).search}`);
  const [setCookie = ""] = headers["set-cookie"] ?? [];
  return { setCookie, cookie: setCookie.split(";")[0]!, location: headers.location };
}

test("the OpenAPI document lists exactly the routes on disk", async () => {
  const { paths } = await (await sluice.fetch("/api/openapi.json")).json();
  const documented = Object.entries<object>(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(documented.sort()).toEqual([...routes].sort());
  expect(paths["/api/drains"].post.requestBody.content["application/json"].schema.required).toEqual(["nodes"]);
});

describe.each([...routes, ...pages, "GET /icon.svg"])("%s", (route) => {
  const line = filled(route);

  test("needs the token, unless it is a probe", async () => {
    const expected = PROBES.includes(route) ? 200 : 401;
    expect(await statusOf(line)).toBe(expected);
    expect(await statusOf(line, { authorization: "Bearer wrong" })).toBe(expected);
    expect(await statusOf(`${line}?token=${sluice.token}`)).toBe(PROBES.includes(route) ? 400 : 401);
  });

  test("refuses a foreign Origin or Host, even with the token", async () => {
    expect(await statusOf(line, { ...bearer, origin: "http://other.example" })).toBe(403);
    expect(await statusOf(line, { ...bearer, origin: readOnly.url })).toBe(403);
    expect(await statusOf(line, { ...bearer, host: "other.example" })).toBe(403);
  });

  test("is reached by Sluice's own page, and forbids framing", async () => {
    const response = await sluice.fetch(line.split(" ")[1]!, {
      method: line.split(" ")[0],
      headers: { origin: sluice.url },
    });
    expect([200, 400, 404]).toContain(response.status);
    expect(response.headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
    if (response.ok) await response.body?.cancel();
    else expect(await response.text()).not.toContain("no such route");
  });

  if (!route.startsWith("POST")) return;

  test("refuses an unknown key, and a body over the limit however it is sent", async () => {
    const large = JSON.stringify({ reason: "x".repeat(MAX_BODY_BYTES) });
    expect(await statusOf(line, bearer, '{"nodes":["safe"],"exec":"true"}')).toBe(400);
    expect(await statusOf(line, bearer, large)).toBe(413);
    expect(await statusOf(line, { ...bearer, "content-length": `${large.length}` }, large)).toBe(413);
  });

  test("is refused under --read-only, unless it is a preview", async () => {
    const { status } = await send(readOnly.url, line, bearer, '{"nodes":["safe"]}');
    if (CHANGE_NOTHING.test(route)) expect([200, 400]).toContain(status);
    else expect(status).toBe(403);
    if (route === "POST /api/previews") expect(status).toBe(200);
  });
});

test("another spelling of a path does not get past the guards", async () => {
  for (const path of [
    "/api/healthz/../nodes",
    "/api/healthz/%2e%2e/nodes",
    "//api/nodes",
    "/%61pi/nodes",
    "/api/nodes/",
  ]) {
    expect(await statusOf(`GET ${path}`), path).toBe(401);
  }
  const upgrade = { connection: "upgrade", upgrade: "websocket" };
  expect(await statusOf("GET /api/nodes", upgrade)).toBe(401);
});

test("an unknown route or method gets a JSON error", async () => {
  for (const [line, status] of [
    ["GET /api/absent", 404],
    ["POST /api/drains/1/nodes/safe/explode", 404],
    ["DELETE /api/nodes", 405],
    ["GET /api/nodes/safe/cordon", 405],
    ["POST /", 405],
    ["GET /api/nodes?contxt=other", 400],
  ] as const) {
    const reply = await send(sluice.url, line, bearer);
    expect([line, reply.status]).toEqual([line, status]);
    expect(JSON.parse(reply.body)).toEqual({ error: { code: expect.any(String), message: expect.any(String) } });
  }
});

test("a kubelet and Prometheus may call by address; others need an allowed name", async () => {
  const host = "192.0.2.7:3000";
  expect(await statusOf("GET /api/readyz", { host })).toBe(200);
  expect(await statusOf("GET /api/metrics", { ...bearer, host })).toBe(200);
  expect(await statusOf("GET /api/nodes", { ...bearer, host })).toBe(403);
  expect(await statusOf("GET /api/nodes", { ...bearer, host: "sluice.example" })).toBe(200);
});

test("the printed code is traded for a cookie that is not the token", async () => {
  const { setCookie, cookie, location } = await signIn(sluice, "/history");
  expect(location).toBe("/history");
  expect(setCookie).toMatch(/HttpOnly.*SameSite=Lax/);
  expect(sluice.loginUrl + setCookie).not.toContain(sluice.token);
  expect(await statusOf("GET /api/nodes", { cookie })).toBe(200);
  expect(await statusOf("GET /api/nodes", { authorization: `Bearer ${cookie.split("=")[1]}` })).toBe(401);
  expect((await signIn(sluice, "//other.example")).location).toBe("/other.example");
  expect((await signIn(readOnly)).cookie.split("=")[0]).not.toBe(cookie.split("=")[0]);
});

test("a signed-out browser is told how to get in", async () => {
  const { status, body, headers } = await send(sluice.url, "GET /?code=wrong", { accept: "text/html" });
  expect([status, headers["set-cookie"]]).toEqual([401, undefined]);
  expect(body).toContain("sluice serve");
});

test("every script of a page carries that reply's nonce", async () => {
  const [first, second] = await Promise.all([sluice.fetch("/"), sluice.fetch("/")]);
  const nonceOf = ({ headers }: Response) => headers.get("content-security-policy")!.match(/'nonce-(.+?)'/)![1];
  const scripts = (await first.text()).match(/<script[^>]*>/g)!;
  expect(scripts.filter((script) => !script.includes(`nonce="${nonceOf(first)}"`))).toEqual([]);
  expect(nonceOf(second)).not.toBe(nonceOf(first));
});

test("streams beyond the limit are refused until one closes", async () => {
  const all = new AbortController();
  onTestFinished(() => all.abort());
  const open = () => readOnly.fetch("/api/nodes/stream", { signal: all.signal });
  const streams = await Promise.all(Array.from({ length: MAX_OPEN_STREAMS + 1 }, open));
  const refused = streams.filter(({ ok }) => !ok);
  expect(refused.map(({ status, headers }) => [status, headers.get("retry-after")])).toEqual([[429, "1"]]);
  await streams.find(({ ok }) => ok)!.body!.cancel();
  await expect.poll(async () => (await open()).status, { timeout: 20_000 }).toBe(200);
});

test("a session outlives a restart with the same token, and the log holds no credential", async () => {
  const { cookie } = await signIn(sluice);
  await sluice.stop();
  const { stderr, exitCode } = await sluice.process;
  expect(exitCode).toBe(0);
  expect(stderr.split("\n").map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ path: "/api/nodes", status: 401 }),
  );
  for (const secret of [sluice.token, new URL(sluice.loginUrl).searchParams.get("code")!, cookie.split("=")[1]!]) {
    expect(stderr).not.toContain(secret);
  }
  const env = { SLUICE_TOKEN: sluice.token };
  sluice = await serveSluice(["--snapshot", snapshot, "--port", new URL(sluice.url).port], { env });
  expect((await fetch(`${sluice.url}/api/nodes`, { headers: { cookie } })).status).toBe(200);
});
