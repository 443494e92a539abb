import { afterEach, expect, test } from "vitest";
import { optionsSchema, type OptionsInput } from "@/lib/api/options";
import type { RunView } from "@/lib/api/runs";
import { previewDrain } from "@/lib/operations/previews";
import { actOnNode } from "@/lib/operations/steer";
import type { Manifest } from "@/lib/sample/manifest";
import { pathOf } from "@/sandbox/paths";
import { until } from "@/sandbox/until";
import { deployment, nodes, object, volume } from "@/test/builders";
import * as made from "@/test/operators";
import { codes, finding, outcomes } from "@/test/previews";
import { tokenOf, untilAllowed } from "../support/accounts";
import { useFaultyCluster } from "../support/faulty-cluster";
import { predict, takeSnapshot } from "../support/live-preview";
import type { Operator } from "../support/operator";
import * as standIn from "../support/stand-ins";

const world = useFaultyCluster();
const abc = nodes("a", "b", "c");
const options = { deleteEmptyDirData: true };
const request = (more: OptionsInput = {}) => ({ nodes: ["a"], options: optionsSchema.parse({ ...options, ...more }) });

let stopController: (() => Promise<void>) | undefined;
afterEach(() => stopController?.());
const run = (reconcile: standIn.Reconcile) => void (stopController = standIn.runController(world.sandbox, reconcile));
const install = (manifest: Manifest) => standIn.install(world.sandbox, manifest);
const podAt = (name: string) => `/api/v1/namespaces/default/pods/${name}`;
const waitsFor = (words: string) => (view: RunView) => view.pods.some(({ wait }) => wait?.message.includes(words));

/** Drains `a`, and holds the run to what its preview said. */
async function drain(expected: string[], operator?: Operator): Promise<RunView> {
  operator ??= await world.operator();
  expect(codes(await previewDrain(operator.scope, request()))).toEqual(expected);
  const view = await operator.end(await operator.start(["a"], options));
  expect([view.state, view.message]).toEqual(["succeeded", expect.any(String)]);
  expect(view.pods.map(({ actual }) => actual?.outcome)).toEqual(view.pods.map(({ predicted }) => predicted?.outcome));
  return view;
}

test("CloudNativePG switches over and its primary goes; a snapshot says so too, and a user without the right cannot", async () => {
  const { sandbox } = world;
  const cluster = await install(made.pgCluster(3));
  await world.load(abc, made.pgInstances(cluster, ["a", "b", "c"]));
  const expected = ["info operator-moves", "info scratch-cleared"];
  expect(codes((await predict({ snapshot: [await takeSnapshot(sandbox)] }, request())).preview)).toEqual(expected);

  const RBAC = "rbac.authorization.k8s.io/v1";
  const rules = [{ apiGroups: ["", "apps", "policy"], resources: ["*"], verbs: ["*"] }];
  const user = { kind: "User", name: "system:serviceaccount:default:plain" } as const;
  await sandbox.api.apply(object(["v1", "ServiceAccount"], "plain", {}, { namespace: "default" }));
  await sandbox.api.apply(object([RBAC, "ClusterRole"], "plain", { rules }));
  const roleRef = { kind: "ClusterRole", name: "plain" };
  await sandbox.api.create(object([RBAC, "ClusterRoleBinding"], "plain", { roleRef, subjects: [user] }));
  await untilAllowed(sandbox, user, "evict");
  const kubeconfig = sandbox.kubeconfigFor({ token: await tokenOf(sandbox, "default", "plain") });
  const { preview } = await predict({ kubeconfig }, request());
  expect([outcomes(preview), finding(preview, "cannot-list").message]).toEqual([
    ["unknown"],
    expect.stringContaining("CloudNativePG"),
  ]);

  run(standIn.cloudNativePg(cluster, ["pg-1", "pg-2", "pg-3"]));
  expect((await drain(expected)).workloads).toMatchObject([{ readyLowest: 2, ready: 3 }]);
});

test("Zalando's leader goes once its role has", async () => {
  await install(made.postgresql());
  await world.load(abc, made.spilo(["a", "b"]));
  for (const [name, role] of Object.entries({ "acid-0": "master", "acid-1": "replica" }))
    await world.sandbox.api.patch(podAt(name), { metadata: { labels: { "spilo-role": role } } });
  const guard = "/apis/policy/v1/namespaces/default/poddisruptionbudgets/acid";
  await until("the budget to count the leader", async () => (await world.sandbox.api.get(guard)).status?.expectedPods);
  run(standIn.switchOver("spilo-role", "master"));
  await drain(["info operator-moves"]);
});

test("Strimzi restarts the brokers whose evictions its Drain Cleaner refuses", async () => {
  const [set] = await Promise.all([made.podSet, made.kafka()].map(install));
  await world.load(abc, made.brokers(set, ["a", "a", "b"]));
  const message = "The pod will be rolled by the Strimzi Cluster Operator";
  const asked = await standIn.evictionWebhook(world.sandbox, "strimzi-drain-cleaner", message);
  run(standIn.strimzi(set, ["bus-kafka-0", "bus-kafka-1", "bus-kafka-2"], asked));
  expect((await drain(["info operator-moves"])).workloads).toMatchObject([{ readyLowest: 2, ready: 3 }]);
});

test("a second Elasticsearch node stays until ECK reports green", async () => {
  await install(made.elasticsearch("green"));
  await world.load(abc, made.elasticNodes(["a", "a", "b"]));
  const path = "/apis/elasticsearch.k8s.elastic.co/v1/namespaces/default/elasticsearches/logs";
  const report = (health: string) => world.sandbox.api.patch(path, { status: { health } });
  world.sandbox.setTiming({ startMs: 2000 });
  const operator = await world.operator();
  const id = await operator.start(["a"]);
  await operator.until(id, ({ pods }) => pods.some(({ evictedAt }) => evictedAt));
  await report("yellow");
  const held = await operator.until(id, (view) => view.progress.replaced === 1 && waitsFor("yellow")(view));
  expect(held.progress.gone).toBe(1);
  world.sandbox.setTiming({ startMs: 200 });
  await report("green");
  expect((await operator.end(id)).state).toBe("succeeded");
});

test("a roll takes Rook's OSDs one host at a time", async () => {
  await install(made.cephCluster());
  await world.load(abc, made.osds(["a", "a", "b", "c"]));
  run(standIn.rook(["a", "b", "c"]));
  const operator = await world.operator();
  const roll = { roll: true, order: "given" } as const;
  expect((await previewDrain(operator.scope, { ...request(roll), nodes: ["a", "b"] })).verdict).toBe("safe");
  const id = await operator.start(["a", "b"], roll);
  for (const [index, name] of ["a", "b"].entries()) {
    await operator.until(id, (view) => view.nodes[index]?.phase === "maintenance");
    await actOnNode(operator.scope, id, name, "done");
  }
  expect((await operator.end(id)).state).toBe("succeeded");
  await world.observer.catchUp();
  expect(world.observer.lowestReady("rook-ceph-osd")).toBe(2);
});

test("Longhorn's instance manager goes after the user of its volume, and is not awaited", async () => {
  const managers: Manifest[] = [];
  for (const name of ["a", "b"]) managers.push(await install(made.instanceManager(name)));
  for (const one of [made.drainPolicy(), ...made.longhornVolume(["a", "b"])]) await install(one);
  const disk = volume("data", { patch: { spec: { csi: { driver: "driver.longhorn.io" } } } });
  await world.load(abc, managers.map(made.managerPod), disk, deployment("web", ["a"], { claims: ["data"] }));
  run(standIn.longhorn);
  await drain(["risk outage", "info operator-moves", "info no-harm"]);
});

test("KubeVirt migrates a machine on a refused eviction, and not on the preview's dry run", async () => {
  const machine = await install(made.machine("LiveMigrate"));
  await world.load(abc, made.launcher(machine, "source", "a"));
  const asked = await standIn.evictionWebhook(
    world.sandbox,
    "virt",
    'Eviction triggered evacuation of VMI "default/vm"',
  );
  run(standIn.kubeVirt(machine, asked));
  const operator = await world.operator();
  await previewDrain(operator.scope, request());
  expect(asked.size).toBe(0);
  expect((await drain(["info operator-moves"], operator)).workloads).toMatchObject([{ readyLowest: 1, outages: [] }]);
});

test("an owner's scale is found by discovery, and a scale-down ends the wait for its replacement", async () => {
  const scale = { specReplicasPath: ".spec.replicas", statusReplicasPath: ".status.replicas" };
  const herd = made.custom("apps.example.com/v1", "Herd", "web", { spec: { replicas: 2 } });
  const set = await standIn.install(world.sandbox, herd, { scale });
  await world.load(abc, made.podUnder(set, "web-first", "a"), made.podUnder(set, "web-other", "b"));
  expect((await predict({ snapshot: [await takeSnapshot(world.sandbox)] }, request())).preview.verdict).toBe("safe");
  run(standIn.cloneSet(set));
  world.sandbox.setTiming({ startMs: 3_600_000 });
  const operator = await world.operator();
  expect(await previewDrain(operator.scope, request())).toMatchObject({
    verdict: "safe",
    pods: [{ outcome: "moves" }],
  });
  const id = await operator.start(["a"]);
  await operator.until(id, ({ pods }) => pods[0]?.replacement?.node);
  await world.sandbox.api.patch(set, { spec: { replicas: 1 } });
  expect((await operator.end(id)).state).toBe("succeeded");
});

test("--wait-for-jobs moves the rest, and leaves a pipeline's pod to finish", async () => {
  const step = made.step(await install(made.taskRun), "a");
  await world.load(abc, step, deployment("web", ["a", "b"]));
  const operator = await world.operator();
  expect(codes(await previewDrain(operator.scope, request()))).toEqual(["risk job-interrupted"]);
  const id = await operator.start(["a"], { waitForJobsSeconds: 600 });
  await operator.until(id, (view) => view.progress.replaced === 1 && waitsFor("lets it finish")(view));
  await world.sandbox.api.patch(`${pathOf(step)}/status`, { status: { phase: "Succeeded" } });
  expect((await operator.end(id)).state).toBe("succeeded");
  expect((await world.sandbox.api.get(step)).metadata.deletionTimestamp).toBeUndefined();
});
