import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listRuns } from "@/lib/operations/history";
import { until } from "@/sandbox/until";
import { budget, deployment, nodes, statefulSet } from "@/test/builders";
import { failure, type Fault } from "../support/fault-proxy";
import { EVICTION, evictionOf, NODE_PATCH, useFaultyCluster } from "../support/faulty-cluster";
import type { Operator } from "../support/operator";
import { temporaryFolder } from "../support/sluice";

const world = useFaultyCluster();

const SHOP = [
  nodes("a", "b"),
  deployment("web", ["a", "a", "b"]),
  budget("web", { maxUnavailable: 1 }),
  deployment("pair", ["a", "a"]),
];

async function expectSuccess(operator: Operator, id: string): Promise<void> {
  expect(await operator.end(id)).toMatchObject({ state: "succeeded" });
  await world.expectDrained("a", operator.events(id));
  expect([world.observer.lowestReady("web"), world.observer.lowestReady("pair")]).toEqual([2, 1]);
}

async function drainShop(): Promise<Operator & { id: string }> {
  const operator = await world.operator();
  const id = await operator.start(["a"]);
  await expectSuccess(operator, id);
  return Object.assign(operator, { id });
}

const DENIED = 'admission webhook "drain.example.com" denied the request: not now';

test.each<[string, Fault]>([
  ["a 500", { answer: failure(500, "etcdserver: leader changed") }],
  ["a gateway's 404", { answer: { status: 404, body: "default backend - 404" } }],
  ["a webhook's 429", { answer: failure(429, DENIED) }],
  ["a lost request", { lose: "request" }],
  ["a lost reply", { lose: "reply" }],
])("evictions that meet %s are repeated, and no error counts as a deleted pod", async (_, fault) => {
  await world.load(SHOP);
  world.proxy.on(EVICTION, { ...fault, times: 4 });
  const operator = await drainShop();
  const answers = operator.events(operator.id).flatMap((event) => (event.type === "answered" ? event.result : []));
  const errors = answers.filter((answer) => answer.outcome === "refused" && answer.cause !== "budget");
  expect(errors.length).toBeGreaterThanOrEqual(4);
});

test("priority and fairness gets the time that its Retry-After asks for", async () => {
  await world.load(SHOP);
  const answer = { status: 429, body: "Too many requests, please try again later.", headers: { "retry-after": "1" } };
  world.proxy.on(evictionOf("pair"), { answer, times: 1 });
  await drainShop();
  const [refused] = world.proxy.matching(evictionOf("pair"));
  const [, repeated] = world.proxy.matching(({ line }) => line === refused.line);
  expect(repeated.at - refused.at).toBeGreaterThanOrEqual(1000);
});

test("a lost reply to the cordon is not taken for a failure, nor for someone else's cordon", async () => {
  await world.load(SHOP);
  world.proxy.on(NODE_PATCH, { lose: "reply", times: 1 });
  const operator = await drainShop();
  expect((await operator.end(operator.id)).nodes[0].wasCordoned).toBe(false);
});

test.each<[string, () => void]>([
  ["dropped", () => world.proxy.dropWatches()],
  ["expired", () => world.proxy.expireWatches()],
  ["silently stalled", () => world.proxy.stallWatches(/\/pods/)],
  ["lagging", () => world.proxy.lagWatches(400, /\/pods/)],
])("a drain survives watches that are %s as it begins to evict", async (_, fault) => {
  await world.load(SHOP);
  world.proxy.on(EVICTION, { before: fault, times: 1 });
  await drainShop();
});

test("credentials that expire in mid-run are read again", async () => {
  await world.load(SHOP);
  const { sandbox, proxy } = world;
  await sandbox.kubectl("create", "serviceaccount", "drainer");
  await sandbox.kubectl(
    "create",
    "clusterrolebinding",
    "drainer",
    "--clusterrole=cluster-admin",
    "--serviceaccount=default:drainer",
  );
  const [tokenFile, kubeconfig] = ["token", "expiring.json"].map((name) => join(sandbox.folder, name));
  const first = String((await sandbox.kubectl("create", "token", "drainer")).stdout);
  writeFileSync(tokenFile, first);
  const cluster = { server: proxy.url, "certificate-authority-data": Buffer.from(sandbox.ca).toString("base64") };
  const contexts = [{ name: "c", context: { cluster: "c", user: "c" } }];
  const config = {
    "current-context": "c",
    contexts,
    clusters: [{ name: "c", cluster }],
    users: [{ name: "c", user: { tokenFile } }],
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  const expire = (): void =>
    void proxy.on(({ headers }) => headers.authorization === `Bearer ${first}`, {
      answer: failure(401, "Unauthorized"),
    });
  proxy.on(EVICTION, { after: expire, times: 1 });

  const operator = await world.operator({ kubeconfig });
  const id = await operator.start(["a"]);
  await operator.until(id, ({ pods }) => pods.some(({ wait }) => wait?.stuck));
  writeFileSync(tokenFile, sandbox.token);
  await expectSuccess(operator, id);
});

test("a StatefulSet's pod that came back under its name elsewhere is left alone", async () => {
  await world.load(nodes("a", "b"), statefulSet("db", ["a", "b"]), budget("db", { maxUnavailable: 1 }));
  const operator = await world.operator();
  const isBack = () => world.observer.replacements.length === 1 && world.observer.readyNow("db") === 2;
  const blind = (): void => world.proxy.stallWatches(/\/pods/);
  world.proxy.on(EVICTION, { before: blind, after: () => until("db-0", isBack), lose: "reply", times: 1 });
  const id = await operator.start(["a"]);
  expect(await operator.end(id)).toMatchObject({ state: "succeeded" });
  await world.expectDrained("a", operator.events(id));
  expect(world.proxy.matching(EVICTION)).toHaveLength(1);
});

test("a webhook that refuses with 500 while its operator moves the pod is quoted, and outlasted", async () => {
  await world.load(SHOP);
  const message = 'admission webhook "cleaner.example.com" denied the request: The pod will be rolled by the operator';
  world.proxy.on(evictionOf("pair"), { answer: failure(500, message) });
  const operator = await world.operator();
  const id = await operator.start(["a"]);
  for (const ready of [1, 2]) {
    const { pods } = await operator.until(id, (run) =>
      run.pods.some((pod) => !pod.evictedAt && pod.wait?.message.includes(message)),
    );
    const { name } = pods.find((pod) => !pod.evictedAt && pod.wait?.message.includes(message))!;
    await world.sandbox.api.delete(`/api/v1/namespaces/default/pods/${name}`);
    await operator.until(
      id,
      (run) => run.pods.filter((pod) => pod.name.startsWith("pair") && pod.status === "replaced").length === ready,
    );
  }
  await expectSuccess(operator, id);
});

test("no step is taken while the API server restarts, and the drain goes on afterwards", async () => {
  await world.load(SHOP);
  // No replacement is being created meanwhile: a controller that loses that reply makes two, and deletes one.
  let restarted: Promise<void> | undefined;
  world.proxy.on(EVICTION, { before: () => (restarted ??= world.sandbox.restartApiServer()) });
  const operator = await drainShop();
  const types = operator.events(operator.id).map(({ type }) => type);
  expect(types).toContain("cluster-lost");
  expect(types.slice(types.indexOf("cluster-lost"), types.indexOf("cluster-back"))).not.toContain("requested");
});

test("a run names the current cause of an outage, and is found through another port", async () => {
  await world.load(nodes("a", "b"));
  const dataDir = temporaryFolder();
  const operator = await world.operator({ dataDir });
  const id = await operator.start(["a"], { roll: true });
  await operator.until(id, (run) => run.nodes[0].phase === "maintenance");
  world.proxy.on(/./, { lose: "request" });
  world.proxy.dropWatches();
  await operator.until(id, ({ message }) => message.includes("network"));
  world.proxy.reset();
  world.proxy.on(/./, { answer: failure(401, "Unauthorized") });
  await operator.until(id, ({ message }) => message.includes("log in") && !message.includes("network"));

  const direct = await world.operator({ dataDir, kubeconfig: world.sandbox.kubeconfig });
  expect(await listRuns(direct.scope)).toMatchObject([{ id }]);
});
