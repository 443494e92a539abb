import { once } from "node:events";
import { createServer, type AddressInfo, type Socket } from "node:net";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { runSluice, serveSluice, type ServedSluice } from "@/e2e/support/sluice";
import { nodeDetailSchema, nodesReplySchema, sessionSchema } from "@/lib/api/nodes";
import { previewSchema } from "@/lib/api/preview";
import { runViewSchema } from "@/lib/api/runs";
import { MAX_CONCURRENT_PREVIEWS } from "@/lib/server/limits";
import { kubeconfigFor, snapshotFile } from "./fixtures";

const PATIENTLY = { timeout: 60_000 };
let sluice: ServedSluice;

beforeAll(async () => void (sluice = await serveSluice(["--snapshot", snapshotFile()])));
afterAll(() => sluice.stop());

const get = async (path: string) => (await sluice.fetch(path)).json();
const post = (path: string, body?: unknown) => sluice.fetch(path, { method: "POST", body: JSON.stringify(body) });
const nodeNamed = async (name: string) => nodeDetailSchema.parse(await get(`/api/nodes/${name}/detail`));
const runNamed = async (id: string) => runViewSchema.parse(await get(`/api/drains/${id}`));

async function start(body: object): Promise<string> {
  const response = await post("/api/drains", body);
  const reply = await response.json();
  expect([response.status, reply.error]).toEqual([201, undefined]);
  return reply.id;
}

async function eventsOf(id: string, headers = {}): Promise<EventSourceMessage[]> {
  const events: EventSourceMessage[] = [];
  const response = await sluice.fetch(`/api/drains/${id}/events`, { headers });
  createParser({ onEvent: (event) => events.push(event) }).feed(await response.text());
  return events;
}

test("replies have the shapes that the schemas give", async () => {
  expect(sessionSchema.parse(await get("/api/session")).rehearsal).toBe(true);
  const { stale, nodes } = nodesReplySchema.parse(await get("/api/nodes"));
  expect([stale, nodes.find(({ name }) => name === "risky")?.podCount]).toEqual([false, 2]);
  expect(await get("/api/nodes/select?selector=role%3Dspare&zone=west&pool=")).toEqual({
    nodes: ["empty-1", "empty-2"],
  });
  for (const name of ["safe", "risky", "blocked"]) {
    expect(previewSchema.parse(await (await post("/api/previews", { nodes: [name] })).json()).verdict).toBe(name);
  }
});

test.each([
  ["no body", undefined],
  ["no nodes", { nodes: [] }],
  ["a node that does not exist", { nodes: ["absent"] }],
  ["an unknown option", { nodes: ["safe"], options: { forse: true } }],
  ["a list", ["safe"]],
  ["a broken selector", { nodes: ["safe"], options: { podSelector: "a in (" } }],
])("%s is a bad request", async (_name, body) => {
  for (const path of ["/api/previews", "/api/drains"]) {
    const response = await post(path, body);
    expect([response.status, (await response.json()).error.code]).toEqual([400, "invalid"]);
  }
});

test("a body with a byte-order mark is read, and one that is cut short is refused", async () => {
  const statusFor = async (body: string) => (await sluice.fetch("/api/previews", { method: "POST", body })).status;
  expect(await statusFor('\uFEFF{"nodes":["safe"]}\r\n')).toBe(200);
  expect(await statusFor('{"nodes":["sa')).toBe(400);
});

test("a list that is too long is refused before its items are looked at", async () => {
  const reply = await post("/api/drains", { nodes: ["safe"], accept: Array(400_000).fill(1) });
  expect([reply.status, (await reply.json()).error.message]).toEqual([
    400,
    expect.stringContaining('"accept" is over the limit'),
  ]);
});

test("a cordon needs no body, and may give a reason", async () => {
  const reply = await post("/api/nodes/bare/cordon", { reason: "disk" });
  expect(await reply.json()).toEqual({ ok: true, changed: true });
  expect(await nodeNamed("bare")).toMatchObject({ unschedulable: true, cordon: { reason: "disk" } });
  await post("/api/nodes/bare/uncordon");
  expect((await nodeNamed("bare")).unschedulable).toBe(false);
  await post("/api/nodes/bare/cordon");
  expect((await nodeNamed("bare")).unschedulable).toBe(true);
});

test("a blocked drain needs its findings accepted, claims its node, and gives it back when cancelled", async () => {
  const refusal = await post("/api/drains", { nodes: ["blocked"] });
  expect(refusal.status).toBe(409);
  const accept = previewSchema.parse((await refusal.json()).preview).findings.map(({ id }) => id);
  const id = await start({ nodes: ["blocked"], accept });
  await expect.poll(async () => (await nodeNamed("blocked")).unschedulable, PATIENTLY).toBe(true);
  expect((await post("/api/drains", { nodes: ["blocked"], accept })).status).toBe(409);

  await post(`/api/drains/${id}/pause`);
  expect((await runNamed(id)).state).toBe("paused");
  expect((await post(`/api/drains/${id}/resume`)).status).toBe(200);
  await post(`/api/drains/${id}/cancel`);
  await eventsOf(id);
  expect([(await runNamed(id)).state, (await nodeNamed("blocked")).unschedulable]).toEqual(["cancelled", false]);
});

test("a roll waits for its maintenance to be called done", async () => {
  const id = await start({ nodes: ["empty-1"], options: { roll: true } });
  await expect.poll(async () => (await runNamed(id)).nodes[0]?.phase, PATIENTLY).toBe("maintenance");
  await post(`/api/drains/${id}/nodes/empty-1/done`);
  await eventsOf(id);
  expect([(await runNamed(id)).state, (await nodeNamed("empty-1")).unschedulable]).toEqual(["succeeded", false]);
});

test("a drain's events stream to its end, go on after Last-Event-ID, and are counted", async () => {
  const id = await start({ nodes: ["safe"], reason: "kernel" });
  const events = await eventsOf(id);
  expect(events.map((event) => event.id)).toEqual(events.map((_event, index) => `${index + 1}`));
  expect(JSON.parse(events.at(-1)!.data)).toMatchObject({ type: "ended", state: "succeeded" });
  expect(await eventsOf(id, { "last-event-id": "3" })).toEqual(events.slice(3));

  expect((await get("/api/drains?search=kernel")).drains).toMatchObject([{ id, state: "succeeded" }]);
  const exported = await sluice.fetch(`/api/drains/${id}/export?format=markdown`);
  expect(exported.headers.get("content-disposition")).toBe(`attachment; filename="sluice-${id}.md"`);
  expect(await exported.text()).toContain("kernel");
  const metrics = await (await sluice.fetch("/api/metrics")).text();
  expect(metrics).toMatch(/^sluice_evictions_total 1$/m);
  expect(metrics).toMatch(/^sluice_runs_total\{state="succeeded"\} [12]$/m);
  expect(metrics).toMatch(/^sluice_preview_seconds_count [1-9]/m);
});

test("a port in use is refused in a sentence", async () => {
  const { exitCode, stderr, stdout } = await runSluice(["--port", new URL(sluice.url).port]);
  expect([exitCode, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/^error: Port \d+ is already in use.*--port\.$/);
});

test("the sample needs no token and has no other context; a shutdown cuts streams rather than ending them", async () => {
  const sample = await serveSluice();
  onTestFinished(() => sample.stop());
  expect(await (await fetch(`${sample.url}/api/session`)).json()).toMatchObject({ rehearsal: true, server: null });
  expect((await fetch(`${sample.url}/api/nodes?context=production`)).status).toBe(400);
  const stream = await fetch(`${sample.url}/api/nodes/stream`);
  await sample.stop();
  await expect(stream.text()).rejects.toThrow();
  expect((await sample.process).exitCode).toBe(0);
});

test("while its cluster is out of reach the server is alive but not ready, and previews do not pile up", async () => {
  const sockets: Socket[] = [];
  const silent = createServer((socket) => sockets.push(socket)).listen(0, "127.0.0.1");
  await once(silent, "listening");
  const kubeconfig = kubeconfigFor(`https://127.0.0.1:${(silent.address() as AddressInfo).port}`);
  const waiting = await serveSluice(["--kubeconfig", kubeconfig]);
  onTestFinished(() => waiting.stop().finally(() => silent.close()));
  const statusOf = async (path: string, init?: RequestInit) => (await waiting.fetch(`/api/${path}`, init)).status;
  const preview = () => statusOf("previews", { method: "POST", body: '{"nodes":["a"]}' });

  const previews = Array.from({ length: MAX_CONCURRENT_PREVIEWS + 1 }, preview);
  expect(await Promise.race(previews)).toBe(429);
  silent.on("connection", (socket) => socket.destroy());
  for (const socket of sockets) socket.destroy();
  expect(new Set(await Promise.all(previews))).toEqual(new Set([429, 503]));
  expect([await statusOf("healthz"), await statusOf("readyz"), await preview()]).toEqual([200, 503, 503]);
});

test("compresses a long reply, and not a short one", async () => {
  const encodingOf = async (path: string) =>
    (await sluice.fetch(path, { headers: { "accept-encoding": "gzip" } })).headers.get("content-encoding");
  expect([await encodingOf("/api/nodes"), await encodingOf("/api/healthz")]).toEqual(["gzip", null]);
});
