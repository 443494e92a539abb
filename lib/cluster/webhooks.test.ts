import { expect, test } from "vitest";
import { cluster, deployment, node, podOf, podsOf, service, webhook } from "@/test/builders";
import { backendsOf, intercepts, webhooksServedBy } from "./webhooks";

function setUp(resources: string[], fields = {}) {
  const state = cluster(
    node("a"),
    deployment("hook", ["a", "a"]),
    service("hook"),
    deployment("web", ["a"]),
    webhook("hook", resources, fields),
  );
  return { state, hook: state.all("ValidatingWebhookConfiguration")[0]!.webhooks[0]! };
}

test("a webhook is served by the pods behind its Service", () => {
  const { state, hook } = setUp(["pods"]);
  expect(webhooksServedBy(state, podOf(state, "hook"))).toEqual([hook]);
  expect(webhooksServedBy(state, podOf(state, "web"))).toEqual([]);
  expect(new Set(backendsOf(state, hook))).toEqual(new Set(podsOf(state, "hook")));
});

const BOTH = ["pods", "pods/eviction"];
const outside = (name: string) => ({
  matchExpressions: [{ key: "kubernetes.io/metadata.name", operator: "NotIn", values: [name] }],
});

test.each([
  ["a rule for pods does not cover evictions", ["pods"], {}, [true, false]],
  ["a namespace can be exempt", BOTH, { namespaceSelector: outside("default") }, [false, false]],
  ["while others are not", BOTH, { namespaceSelector: outside("kube-system") }, [true, true]],
  [
    "an object selector sees no pod labels on an eviction",
    BOTH,
    { objectSelector: { matchLabels: { app: "web" } } },
    [true, false],
  ],
])("%s", (_fact, resources, fields, expected) => {
  const { state, hook } = setUp(resources, fields);
  expect(
    (["pods", "evictions"] as const).map((request) => intercepts(state, hook, podOf(state, "web"), request)),
  ).toEqual(expected);
});
