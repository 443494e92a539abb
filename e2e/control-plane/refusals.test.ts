import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { optionsSchema } from "@/lib/api/options";
import type { RunView } from "@/lib/api/runs";
import { previewDrain } from "@/lib/operations/previews";
import { until } from "@/sandbox/until";
import { budget, deployment, node, nodes, quota, refusingPolicy, statefulSet, volume, webhook } from "@/test/builders";
import { codes, finding } from "@/test/previews";
import { useFaultyCluster } from "../support/faulty-cluster";
import { mockServer, type Handler } from "../support/mock-server";
import type { Operator } from "../support/operator";

const world = useFaultyCluster();

const previewOf = ({ scope }: Operator) => previewDrain(scope, { nodes: ["a"], options: optionsSchema.parse({}) });

/** A new admission rule takes the API server a moment to apply. */
const previewWith = (operator: Operator, code: string) =>
  until(`the finding ${code}`, async () => {
    const preview = await previewOf(operator);
    return preview.findings.some((each) => each.code === code) && preview;
  });

const waitsFor =
  (words: string) =>
  ({ pods }: RunView) =>
    pods.some(({ wait }) => wait?.message.includes(words));

async function webhookThat(answer: (request) => object, operations: string[]) {
  const { cert, key } = world.sandbox.tlsFiles;
  const handle: Handler = ({ body }) => {
    const { apiVersion, kind, request } = JSON.parse(body);
    return { apiVersion, kind, response: { uid: request.uid, ...answer(request) } };
  };
  const { url } = await mockServer(handle, { cert: readFileSync(cert), key: readFileSync(key) });
  const rules = [{ apiGroups: [""], apiVersions: ["v1"], operations, resources: ["pods"] }];
  const objectSelector = { matchLabels: { app: "web" } };
  return webhook("guard", [], { clientConfig: { url, caBundle: btoa(world.sandbox.ca) }, rules, objectSelector });
}

test("a policy that came after the pods is quoted in the preview and in the run", async () => {
  await world.load(nodes("a", "b"), deployment("web", ["a", "b"]));
  for (const part of refusingPolicy(
    "signed",
    "pods",
    "images must be signed",
    "object.metadata.?labels.app.orValue('') != 'web'",
  ))
    await world.sandbox.api.create(part);
  const operator = await world.operator();
  expect(finding(await previewWith(operator, "not-recreated"), "not-recreated").message).toContain("must be signed");
  const run = await operator.end(await operator.start(["a"], { recoveryTimeoutSeconds: 3 }));
  expect(run.state).toBe("degraded");
  expect(JSON.stringify([run.message, run.pods])).toContain("images must be signed");
});

test("a full quota and a member's taken name are no refusals, and the dry run creates nothing", async () => {
  await world.load(
    nodes("a", "b"),
    deployment("web", ["a", "b"]),
    statefulSet("db", ["a", "b"]),
    quota("full", { pods: 4 }),
  );
  const operator = await world.operator();
  const preview = await previewOf(operator);
  expect([preview.verdict, codes(preview)]).toEqual(["safe", []]);
  expect((await operator.end(await operator.start(["a"]))).state).toBe("succeeded");
});

test("what a webhook would add to the replacement counts for its placement", async () => {
  await world.load(nodes("a"), node("b", { cpu: 1 }), deployment("web", ["a", "b"]));
  const patch = btoa(JSON.stringify([{ op: "add", path: "/spec/containers/0/resources/requests/cpu", value: "2" }]));
  const hook = await webhookThat(() => ({ allowed: true, patchType: "JSONPatch", patch }), ["CREATE"]);
  await world.sandbox.api.create({ ...hook, kind: "MutatingWebhookConfiguration" });
  expect((await previewWith(await world.operator(), "stranded")).pods).toMatchObject([{ outcome: "pending" }]);
});

test("a webhook that denies the kubelet's delete blocks, and the run names it", async () => {
  await world.load(nodes("a", "b"), deployment("web", ["a", "b"]));
  let allowed = false;
  await world.sandbox.api.create(
    await webhookThat(() => ({ allowed, status: { message: "backup first" } }), ["DELETE"]),
  );
  const operator = await world.operator();
  const preview = await previewWith(operator, "deletion-refused");
  expect([preview.verdict, finding(preview, "deletion-refused").message]).toEqual([
    "blocked",
    expect.stringContaining("backup first"),
  ]);
  const id = await operator.start(["a"], { gracePeriodSeconds: 1 });
  await operator.until(id, waitsFor("guard.example.com"));
  allowed = true;
});

test("a run names the budget that was accepted as a blocker, and goes on once it is mended", async () => {
  await world.load(nodes("a", "b"), deployment("db", ["a"]), budget("db", { minAvailable: 1 }));
  const operator = await world.operator();
  const id = await operator.start(["a"]);
  await operator.until(id, waitsFor("udget"));
  await world.sandbox.kubectl("patch", "pdb", "db", "--type=merge", "-p", '{"spec":{"minAvailable":0}}');
  expect((await operator.end(id)).state).toBe("succeeded");
});

test("a claim that was deleted under its pod is reported, and does go with the pod", async () => {
  const disks = [0, 1].map((member) =>
    volume(`data-store-${member}`, { patch: { spec: { persistentVolumeReclaimPolicy: "Delete" } } }),
  );
  await world.load(nodes("a", "b"), disks, statefulSet("store", ["a", "b"], { claimTemplate: "data" }));
  await world.sandbox.kubectl("delete", "pvc", "data-store-0", "--wait=false");
  const operator = await world.operator();
  expect(finding(await previewOf(operator), "data-lost").message).toMatch(/data-store-0.*Delete/);
  await operator.start(["a"]);
  await until(
    "the volume to be released",
    async () => (await world.sandbox.api.get("/api/v1/persistentvolumes/data-store-0")).status.phase !== "Bound",
  );
});

test("the sharers of a single-node disk leave together, and both come back on the one other node", async () => {
  await world.load(nodes("a", "b"), volume("uploads"), deployment("site", ["a", "a"], { claims: ["uploads"] }));
  const operator = await world.operator();
  expect(codes(await previewOf(operator))).toEqual(["risk outage"]);
  expect(await operator.end(await operator.start(["a"]))).toMatchObject({ state: "succeeded" });
});
