import { expect, test } from "vitest";
import { mockServer, send } from "@/e2e/support/mock-server";
import { connectionTo } from "@/test/connection";
import { dryRun } from "./dry-run";
import { sendStep } from "./send-step";

const pod = { key: "shop/web", uid: "uid-1" };
const status = (message: string, fields?: object) => ({ kind: "Status", message, ...fields });
const notFound = (kind: string, name: string) => status("not found", { reason: "NotFound", details: { kind, name } });
const evict = (url: string, repeat = false) =>
  sendStep(connectionTo(url), { action: "evict", pod, repeat, gracePeriodSeconds: -1 }, new AbortController().signal);

test.each<[number, object | string, string]>([
  [201, status(""), "done"],
  [200, "<html>Sign in</html>", "uncertain"],
  [404, notFound("pods", "web"), "gone"],
  [404, notFound("pods", "other"), "rejected"],
  [404, notFound("namespaces", "shop"), "rejected"],
  [404, status('admission webhook "gate" denied the request', { reason: "NotFound" }), "admission"],
  [400, status('admission webhook "gate" does not support dry run'), "no-dry-run"],
  [403, status('poddisruptionbudget.policy "web" is forbidden: DisruptedPods map too big'), "budget"],
  [409, status("poddisruptionbudgets.policy: UID in precondition: uid-of-a-budget"), "budget"],
  [409, status("the object has been modified"), "conflict"],
  [429, status("storage is (re)initializing"), "throttled"],
  [500, status("etcdserver: leader changed"), "uncertain"],
  [502, "<html>Bad Gateway</html>", "uncertain"],
])("an eviction answered %i %j is %s", async (code, body, meaning) => {
  const { url, received } = await mockServer((_, response) => send(response, code, body));
  const result = await evict(url);
  expect(result.outcome === "refused" ? result.cause : result.outcome).toBe(meaning);
  expect(received.map(({ body }) => JSON.parse(body).deleteOptions)).toEqual([{ preconditions: { uid: pod.uid } }]);
});

test.each<[number, object, string[]]>([
  [200, { kind: "Pod", metadata: { uid: pod.uid } }, ["GET", "POST"]],
  [200, { kind: "Pod", metadata: { uid: "namesake" } }, ["GET"]],
  [503, status("unavailable"), ["GET"]],
  [403, status("cannot get pods"), ["GET", "POST"]],
])("a repeat whose look at the pod is answered %i %j sends %j", async (code, body, methods) => {
  const { url, received } = await mockServer((_, response) => send(response, code, body));
  await evict(url, true);
  expect(received.map(({ method }) => method)).toEqual(methods);
});

test("a dry run says so in the URL and the body, and never waits for Retry-After", async () => {
  const refusal = status("Cannot evict pod as it would violate the pod's disruption budget.");
  const { url, received } = await mockServer(({ method }, response) =>
    method === "PATCH" ? { kind: "Node" } : send(response, 429, refusal, { "retry-after": "10" }),
  );
  const { nodes, pods } = await dryRun(connectionTo(url), { nodes: ["a"], pods: [pod] });
  expect([nodes.size, pods.get(pod.uid)?.cause]).toEqual([0, "budget"]);
  expect(received.map(({ url }) => url.search)).toEqual(["?dryRun=All", "?dryRun=All"]);
  expect(received.find(({ method }) => method === "POST")?.body).toContain('"dryRun":["All"]');
});
