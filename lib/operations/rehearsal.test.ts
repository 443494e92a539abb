import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { Operator } from "@/e2e/support/operator";
import { temporaryFolder } from "@/e2e/support/sluice";
import { previewRequestSchema } from "@/lib/api/preview";
import { drainRequestSchema } from "@/lib/api/runs";
import { until } from "@/sandbox/until";
import { budget, deployment, node, nodes, pod, snapshotOf } from "@/test/builders";
import { cordonNode } from "./cordon";
import { exportRun, listRuns, runEvents } from "./history";
import { listNodes, selectNodes, watchNodes } from "./nodes";
import { previewUnder, progressUnder } from "./previews";
import type { Settings } from "./sluice";
import { startRun } from "./start-run";
import { actOnNode, cancelRun } from "./steer";
import { uncordonNode } from "./uncordon";

async function rehearse(parts, settings: Settings = {}): Promise<Operator> {
  const snapshot = join(temporaryFolder(), "cluster.json");
  writeFileSync(snapshot, JSON.stringify(snapshotOf(parts)));
  const operator = await Operator.open({ snapshot, ...settings });
  onTestFinished(() => operator.close());
  return operator;
}

async function listen(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

const cordoned = async ({ scope }: Operator) =>
  (await listNodes(scope)).nodes.flatMap((row) => (row.unschedulable ? row.name : []));
const FROZEN = [nodes("a", "b", "c"), deployment("db", ["a", "b"]), budget("db", { maxUnavailable: 0 })];

test("a risk that was not accepted, or a missing option, stops a drain before anything is cordoned", async () => {
  const operator = await rehearse([nodes("a", "b"), deployment("api", ["a"]), pod("debug", "b")]);
  const unaccepted = { code: "unaccepted", details: { preview: { verdict: "risky" } } };
  await expect(startRun(operator.scope, drainRequestSchema.parse({ nodes: ["a"] }))).rejects.toMatchObject(unaccepted);
  await expect(operator.start(["b"])).rejects.toThrow("--force");
  expect([await cordoned(operator), await listRuns(operator.scope)]).toEqual([[], []]);
});

test("of two simultaneous drains of one node, one starts", async () => {
  const operator = await rehearse(FROZEN);
  const results = await Promise.allSettled([operator.start(["a"]), operator.start(["a"])]);
  expect(results.map((result) => (result.status === "rejected" ? result.reason.code : "started")).sort()).toEqual([
    "claimed",
    "started",
  ]);
});

test("a second run queues, touches nothing, and starts when the first is cancelled", async () => {
  const operator = await rehearse(FROZEN);
  const [first, second] = [await operator.start(["a"]), await operator.start(["c"])];
  await operator.until(second, ({ message }) => message.includes(first));
  await operator.until(first, ({ progress }) => progress.stuck);
  expect(await cordoned(operator)).toEqual(["a"]);
  await cancelRun(operator.scope, first);
  expect([(await operator.end(second)).state, await cordoned(operator)]).toEqual(["succeeded", ["c"]]);
  await expect(cancelRun(operator.scope, first)).rejects.toMatchObject({ code: "conflict" });
});

test("a run that waits for its time holds no other up, and starts no sooner", async () => {
  const operator = await rehearse(nodes("a", "b", "c"));
  const at = (ms: number) => ({ schedule: { startAt: new Date(Date.now() + ms).toISOString() } });
  await operator.start(["a"], {}, at(3_600_000));
  const soon = at(500);
  const { startedAt } = await operator.end(await operator.start(["b"], {}, soon));
  expect(startedAt).toBeGreaterThanOrEqual(Date.parse(soon.schedule.startAt));
  expect(await cordoned(operator)).toEqual(["b"]);
});

test("a cancelled run gives a node that was cordoned before its earlier reason back", async () => {
  const operator = await rehearse(FROZEN);
  await cordonNode(operator.scope, "a", "bad disk");
  const id = await operator.start(["a"], {}, { reason: "kernel" });
  await operator.until(id, ({ progress }) => progress.stuck);
  await cancelRun(operator.scope, id);
  await operator.end(id);
  expect((await listNodes(operator.scope)).nodes[0]).toMatchObject({
    unschedulable: true,
    cordon: { reason: "bad disk" },
  });
  await uncordonNode(operator.scope, "a");
  expect((await listNodes(operator.scope)).nodes[0]).toMatchObject({ unschedulable: false, cordon: null });
});

test("events stream from an offset to the end, and a hostile reason stays text in the export", async () => {
  const operator = await rehearse(nodes("a", "b"));
  const id = await operator.start(["a"], {}, { reason: "<img src=x> | [a](b)" });
  const ids: number[] = [];
  for await (const event of await runEvents(operator.scope, id, 2, new AbortController().signal)) ids.push(event.id);
  expect(ids).toEqual(
    operator
      .events(id)
      .map((event) => event.id)
      .slice(2),
  );
  expect(JSON.parse(await exportRun(operator.scope, id, "json"))).toMatchObject({
    state: "succeeded",
    events: { length: ids.length + 2 },
  });
  expect(await exportRun(operator.scope, id, "markdown")).toMatch(/Reason.*img src=x/);
  expect(await exportRun(operator.scope, id, "markdown")).not.toMatch(/[^\\]<img|[^\\]\[a\]\(b\)/);
});

test("after its first message the nodes stream carries only what changed", async () => {
  const operator = await rehearse(nodes("a", "b", "c"));
  await until("the verdicts", async () => (await listNodes(operator.scope)).checked.done === 3);
  const patches: string[][] = [];
  for await (const patch of await watchNodes(operator.scope, new AbortController().signal)) {
    if (patch.nodes.length > 0 && patches.push(patch.nodes.map(({ name }) => name)) === 2) break;
    await cordonNode(operator.scope, "b");
  }
  expect(patches).toEqual([["a", "b", "c"], ["b"]]);
});

test("a roll's progress can be asked for while it is planned, under its name alone", async () => {
  const names = Array.from({ length: 60 }, (_, index) => `node-${index}`);
  const { scope } = await rehearse([nodes(...names), deployment("web", names)]);
  const request = previewRequestSchema.parse({ nodes: names, options: { roll: true } });
  let isPlanned = false;
  const planning = previewUnder(scope, request, { track: "mine" }).finally(() => (isPlanned = true));
  const seen = [];
  for (; !isPlanned; await nextTurn()) {
    seen.push((await progressUnder(scope, "mine")).progress);
    expect(await progressUnder(scope, "other")).toEqual({ progress: null });
  }
  expect(seen.some((progress) => progress?.total === 60 && progress.done < 60)).toBe(true);
  expect((await planning).nodes).toHaveLength(60);
  expect(seen.findLast(Boolean)?.first.flat()).toEqual((await planning).nodes.slice(0, 3));
  expect(await progressUnder(scope, "mine")).toEqual({ progress: null });
});

test("a version picks nodes by whole parts", async () => {
  const { scope } = await rehearse([
    node("a", { kubeletVersion: "v1.3.9" }),
    node("b", { kubeletVersion: "v1.33.2-eks-1" }),
  ]);
  const picks = ["1.3", "v1.33", "v1.33.2", "v1.33.2-eks-1"].map((kubeletVersion) =>
    selectNodes(scope, { kubeletVersion }),
  );
  expect(await Promise.all(picks)).toEqual([["a"], ["b"], ["b"], ["b"]]);
});

test.each([
  ["json", (body) => body.event, ["started", "node-ready-for-maintenance", "ended"]],
  ["slack", (body) => body.text.includes("&lt;!channel&gt;"), [true, false, false]],
] as const)("a webhook is told of a roll's turning points, as %s", async (format, read, expected) => {
  const bodies: unknown[] = [];
  const url = await listen((request, reply) => void json(request).then((body) => (bodies.push(body), reply.end())));
  const operator = await rehearse(nodes("a", "b"), { notify: { url, format } });
  const id = await operator.start(["a"], { roll: true }, { reason: "<!channel>" });
  await operator.until(id, ({ nodes: [a] }) => a.phase === "maintenance");
  await actOnNode(operator.scope, id, "a", "done");
  await until("three notifications", () => bodies.length === 3);
  expect(bodies.map(read)).toEqual(expected);
});

test("a run ends while its webhook has yet to answer", async () => {
  const warnings: string[] = [];
  const notify = { url: await listen(() => {}), format: "json" } as const;
  const operator = await rehearse(nodes("a", "b"), { notify, log: { warn: (message) => warnings.push(message) } });
  expect([(await operator.end(await operator.start(["a"]))).state, warnings]).toEqual(["succeeded", []]);
});

test("a roll whose next preview keeps failing pauses with the error", async () => {
  const operator = await rehearse(nodes("a", "b"));
  const id = await operator.start(["a", "b"], { roll: true, order: "given" });
  await operator.until(id, (run) => run.nodes[0].phase === "maintenance");
  operator.scope.sluice.activity.on("preview", () => {
    throw new Error("The model broke.");
  });
  await actOnNode(operator.scope, id, "a", "done");
  const { message } = await operator.until(id, ({ state }) => state === "paused");
  expect([message, await cordoned(operator)]).toEqual(["b could not be previewed again: The model broke.", []]);
});

test("several pools are chosen in the order given", async () => {
  const inPool = (name: string, pool: string) => node(name, { labels: { pool } });
  const { scope } = await rehearse([inPool("a", "batch"), inPool("b", "web"), inPool("c", "db"), inPool("d", "web")]);
  expect(await selectNodes(scope, { pool: "web,batch" })).toEqual(["b", "d", "a"]);
});
