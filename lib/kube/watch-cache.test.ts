import type { ServerResponse } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { mockServer, send, type Handler } from "@/e2e/support/mock-server";
import type { Change } from "@/lib/cluster/state";
import { until } from "@/sandbox/until";
import { connectionTo } from "@/test/connection";
import { WatchCache } from "./watch-cache";

const QUICK = { settleMs: 5, steadyMs: 0, firstBackoffMs: 2, longestBackoffMs: 20, recheckMs: 20 };

const pod = (name: string, fields?: object) => ({ metadata: { name, uid: name, resourceVersion: "1", ...fields } });

/** Serves pods one a page. A rule, by plural, answers in its place. */
async function mockCluster(pods: object[] = []) {
  const cluster = { pods, rules: new Map<string, Handler>(), watch: undefined as ServerResponse | undefined };
  const { url, received } = await mockServer((request, response) => {
    const { pathname, searchParams } = request.url;
    const plural = pathname.split("/").at(-1)!;
    const rule = cluster.rules.get(plural);
    if (rule) return rule(request, response);
    if (searchParams.has("watch")) {
      if (plural === "pods") cluster.watch = response;
      return response.flushHeaders();
    }
    const all = plural === "pods" ? cluster.pods : [];
    const next = Number(searchParams.get("continue")) + 1;
    const metadata = { resourceVersion: "10", continue: next < all.length ? `${next}` : undefined };
    return { metadata, items: all.slice(next - 1, next) };
  });
  return Object.assign(cluster, {
    emit: (type: string, object: object) => cluster.watch?.write(`${JSON.stringify({ type, object })}\n`),
    /** "list", or the version that a watch began at. */
    podRequests: () =>
      received
        .filter(({ url }) => url.pathname.endsWith("/pods") && !url.searchParams.has("continue"))
        .map(({ url }) => url.searchParams.get("resourceVersion") ?? "list"),
    async start(timing = {}) {
      const cache = await WatchCache.start(connectionTo(url), { timing: { ...QUICK, ...timing } });
      onTestFinished(() => cache.stop());
      const [changes, staleness]: [Change[], boolean[]] = [[], []];
      cache.state.subscribe((change) => changes.push(change));
      cache.onHealth(({ stale }) => staleness.push(stale));
      const recovered = () => until("recovery", () => staleness.at(-1) === false);
      const names = () => cache.state.all("Pod").map(({ name }) => name);
      return { cache, changes, staleness, recovered, names };
    },
  });
}

const answering =
  (status: number): Handler =>
  (_, response) =>
    send(response, status, "no");

test("it lists every page, follows events, and skips an update that changes nothing it keeps", async () => {
  const cluster = await mockCluster([pod("a"), pod("b"), pod("c")]);
  const { changes, names } = await cluster.start();
  expect(names()).toEqual(["a", "b", "c"]);
  cluster.emit("MODIFIED", pod("a", { resourceVersion: "11", annotations: { note: "new" } }));
  cluster.emit("ADDED", pod("d"));
  cluster.emit("DELETED", pod("b"));
  await until("the events", () => !names().includes("b"));
  expect(changes.map(({ before, after }) => `${before?.name}>${after?.name}`)).toEqual(["undefined>d", "b>undefined"]);
});

test("a watch that ends cleanly is renewed from its bookmark, and is never stale", async () => {
  const cluster = await mockCluster();
  const { staleness } = await cluster.start();
  cluster.emit("BOOKMARK", { metadata: { resourceVersion: "42" } });
  cluster.watch?.end('{"type":"ADDED","obj');
  await until("the renewal", () => cluster.podRequests().length === 3);
  expect(cluster.podRequests()).toEqual(["list", "10", "42"]);
  expect(staleness).toEqual([]);
});

test("a cut watch is stale until it has resumed", async () => {
  const cluster = await mockCluster();
  const { staleness, recovered } = await cluster.start();
  cluster.watch?.destroy();
  await recovered();
  expect(staleness).toEqual([true, false]);
  expect(cluster.podRequests()).toEqual(["list", "10", "10"]);
});

test("after a 410 it lists again, and writes only the difference", async () => {
  const cluster = await mockCluster([pod("same"), pod("gone"), pod("reborn")]);
  const { changes, recovered } = await cluster.start();
  cluster.pods = [pod("same"), pod("reborn", { uid: "second" })];
  cluster.emit("ERROR", { kind: "Status", code: 410, message: "too old" });
  await recovered();
  expect(changes.map(({ before, after }) => `${before?.uid}>${after?.uid}`)).toEqual([
    "reborn>second",
    "gone>undefined",
  ]);
});

test("a failed list removes nothing, and says since when the data is old", async () => {
  const cluster = await mockCluster([pod("a")]);
  const { cache, names, recovered } = await cluster.start();
  cluster.rules.set("pods", answering(503));
  cache.resync("Pod");
  const { stale, syncedAt } = cache.health;
  await until("some failures", () => cluster.podRequests().length > 7);
  expect([stale, names()]).toEqual([true, ["a"]]);
  expect(cache.health).toEqual({ stale: true, syncedAt, reason: expect.stringContaining("answered 503") });
  cluster.rules.clear();
  await recovered();
});

test("a watch that outlives its timeout in silence is taken for dead", async () => {
  const { cache } = await (await mockCluster()).start({ shortWatchSeconds: 0.1, graceMs: 2500 });
  const health = await new Promise((resolve) => cache.onHealth(resolve));
  expect(health).toMatchObject({ stale: true, reason: expect.stringContaining("did not answer") });
});

test("a hang is dated by the short watches, and not by a long one that is silent anyway", async () => {
  const cluster = await mockCluster();
  const { cache } = await cluster.start({ longWatchSeconds: 0.1, graceMs: 2500, settleMs: 200 });
  const lastHeard = Date.now();
  cache.resync("Pod");
  cache.resync("Node");
  cache.resync("PodDisruptionBudget");
  await until("the new lists", () => !cache.health.stale);
  await until("the silence to be noticed", () => cache.health.reason?.includes("did not answer"));
  expect(cache.health.syncedAt).toBeGreaterThanOrEqual(lastHeard);
});

test.each([3_600_000, -3_600_000])("a clock jump of %i ms is stale before any timer fires", async (jump) => {
  const cluster = await mockCluster();
  const { cache, recovered } = await cluster.start();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + jump });
  onTestFinished(() => void vi.useRealTimers());
  expect(cache.health.stale).toBe(true);
  await recovered();
  expect(cluster.podRequests()).toEqual(["list", "10", "list", "10"]);
});

test("a kind that may not be listed or watched is a gap until it may, and one that is not served is empty", async () => {
  const cluster = await mockCluster();
  cluster.rules.set("jobs", answering(403)).set("csinodes", answering(404));
  cluster.rules.set("services", ({ url }, response) =>
    url.searchParams.has("watch") ? send(response, 403, "no") : { metadata: {}, items: [] },
  );
  const { cache } = await cluster.start();
  expect(Object.fromEntries(cache.state.gaps)).toEqual({ Job: "forbidden", Service: "forbidden" });
  cluster.rules.clear();
  await until("the gaps to close", () => cache.state.gaps.size === 0);
});

test("one refusal of a kind that was readable is not believed", async () => {
  const cluster = await mockCluster();
  const { cache, recovered } = await cluster.start({ recheckMs: 600_000 });
  cluster.rules.set("poddisruptionbudgets", (_, response) => {
    cluster.rules.clear();
    send(response, 403, "starting");
  });
  cache.resync("PodDisruptionBudget");
  await recovered();
  expect(cache.state.gaps.size).toBe(0);
});

test.each<[string, Handler, string, RegExp]>([
  ["pods", answering(403), "forbidden", /may not list pods/],
  ["nodes", answering(401), "cluster-login", /rejected the credentials/],
  ["nodes", answering(200), "unreachable", /not a Kubernetes list/],
  ["poddisruptionbudgets", answering(500), "unreachable", /answered 500/],
  ["nodes", (_, response) => response.destroy(), "unreachable", /Cannot reach/],
])("the start fails when %s cannot be had (%#)", async (plural, rule, code, message) => {
  const cluster = await mockCluster();
  cluster.rules.set(plural, rule);
  await expect(cluster.start()).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

const discovery =
  (...names: string[]): Handler =>
  () => ({ kind: "APIResourceList", resources: names.map((name) => ({ name })) });

test("a 404 for a kind that was served is an outage, until discovery says that the kind is gone", async () => {
  const cluster = await mockCluster();
  cluster.rules.set("poddisruptionbudgets", ({ url }, response) =>
    url.searchParams.has("watch") ? response.flushHeaders() : { metadata: {}, items: [pod("budget")] },
  );
  const { cache, staleness, recovered } = await cluster.start({ recheckMs: 600_000 });
  let asked = 0;
  cluster.rules.set("poddisruptionbudgets", (_, response) => (asked++, send(response, 404, `no backend ${asked}`)));
  cluster.rules.set("v1", answering(404)).set("apis", answering(404));
  cache.resync("PodDisruptionBudget");
  await until("many 404s", () => asked > 8);
  cluster.rules.set("v1", discovery("poddisruptionbudgets"));
  await until("more 404s", () => asked > 12);
  expect([staleness.includes(false), cache.state.all("PodDisruptionBudget").length]).toEqual([false, 1]);
  expect(cache.health.reason).toContain("no backend 1)");

  cluster.rules.set("v1", discovery());
  await recovered();
  expect(cache.state.all("PodDisruptionBudget")).toEqual([]);
});

test("the start does not take a kind for empty that discovery lists", async () => {
  const cluster = await mockCluster();
  cluster.rules.set("poddisruptionbudgets", answering(404)).set("v1", discovery("poddisruptionbudgets"));
  await expect(cluster.start()).rejects.toThrow("answered 404 when asked to list poddisruptionbudgets");
});

test("the reason for being stale follows the current cause", async () => {
  const cluster = await mockCluster();
  const { cache } = await cluster.start();
  cluster.rules.set("pods", (_, response) => response.destroy());
  cluster.watch?.destroy();
  await until("the cut", () => cache.health.reason?.includes("network"));
  cluster.rules.set("pods", answering(401));
  await until("the 401", () => cache.health.reason?.includes("rejected the credentials"));
});

test("a cluster on which nothing changes is known to be current as time passes", async () => {
  const { cache } = await (await mockCluster()).start({ tickMs: 5 });
  const started = Date.now();
  await until("a later time", () => cache.state.currentAt! > started);
  expect(cache.state.fork().currentAt).toBeGreaterThan(started);
});
