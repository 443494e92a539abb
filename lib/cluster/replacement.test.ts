import { expect, test } from "vitest";
import type { Part } from "@/lib/sample/manifest";
import {
  cluster,
  daemonSet,
  deployment,
  node,
  pod,
  podOf,
  priorityClass,
  replicaSet,
  statefulSet,
} from "@/test/builders";
import { podSpec, type Container } from "./pod-spec";
import { replacementFor } from "./replacement";

const PROXY: Container = { name: "proxy", role: "sidecar", requests: { cpu: "50m" }, limits: {} };
const edited = (spec: object) => ({ later: { metadata: { generation: 2 }, spec: { template: { spec } } } });
const BIGGER = edited({ containers: [{ name: "main", resources: { requests: { cpu: "1" } } }] });

/** The replacement of the first pod of `web`, into which admission had injected a sidecar. */
function replacementIn(...parts: Part[]) {
  const state = cluster(node("a"), parts);
  const live = podOf(state, "web");
  return replacementFor(state, {
    ...live,
    spec: podSpec({ ...live.spec, containers: [PROXY, ...live.spec.containers] }),
  });
}

const updating = (updateStrategy: object) =>
  statefulSet("web", ["a"], {
    claimTemplate: "data",
    patch: { spec: { updateStrategy } },
    later: { ...BIGGER.later, status: { updateRevision: "web-next" } },
  });

test.each<[string, Part, number]>([
  ["a replacement is like the live pod, with what admission injected", deployment("web", ["a"]), 150],
  ["a Deployment's new template is not its ReplicaSet's", deployment("web", ["a"], BIGGER), 150],
  ["a bare ReplicaSet uses its edited template, and admission injects again", replicaSet("web", ["a"], BIGGER), 1050],
  ["under OnDelete an eviction applies the pending update", updating({ type: "OnDelete", rollingUpdate: null }), 1050],
  ["a member at the partition gets the update", updating({ rollingUpdate: { partition: 0 } }), 1050],
  ["one below it does not", updating({ rollingUpdate: { partition: 1 } }), 150],
])("%s", (_fact, parts, millicores) => {
  expect(replacementIn(parts)?.spec.requests.cpu).toBe(millicores);
});

test("an updated member keeps its name and claims", () => {
  expect(replacementIn(updating({ type: "OnDelete", rollingUpdate: null }))).toMatchObject({
    name: "web-0",
    labels: { app: "web", "controller-revision-hash": "web-next" },
    spec: { claims: ["data-web-0"] },
  });
});

test("a node comes from the template only", () => {
  expect(replacementIn(deployment("web", ["a"]))).toMatchObject({ node: undefined, phase: "Pending", ready: false });
  expect(replacementIn(deployment("web", ["a"], { spec: { nodeName: "a" } }))?.node).toBe("a");
});

test("a template's priority class is resolved, and a toleration that was edited out stays out", () => {
  const options = {
    spec: { tolerations: [{ operator: "Exists" }] },
    ...edited({ priorityClassName: "high", tolerations: null }),
  };
  expect(replacementIn(priorityClass("high", 7), replicaSet("web", ["a"], options))?.spec).toMatchObject({
    priority: 7,
    tolerations: [],
  });
});

test("matchLabelKeys in a template are folded into its terms", () => {
  const term = { labelSelector: {}, topologyKey: "zone", matchLabelKeys: ["app"] };
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
  expect(replacementIn(replicaSet("web", ["a"], edited({ affinity })))?.spec.podAntiAffinity.required).toMatchObject([
    { selector: [{ key: "app", operator: "In", values: ["web"] }] },
  ]);
});

test("a daemon pod is tied to its node", () => {
  expect(replacementIn(daemonSet("web"))?.spec.nodeAffinity.required).toMatchObject([{ fields: [{ values: ["a"] }] }]);
});

test("nothing replaces a bare pod, or one whose owner is being deleted", () => {
  expect(replacementIn(pod("web", "a"))).toBeUndefined();
  expect(
    replacementIn(replicaSet("web", ["a"], { later: { metadata: { deletionTimestamp: "2025-06-02T09:00:00Z" } } })),
  ).toBeUndefined();
});

test.each([
  ["50m", 100],
  ["2", 2000],
])("a pod that was resized to %s is replaced by one of %i millicores", (cpu, millicores) => {
  const state = cluster(node("a"), deployment("web", ["a"]));
  const live = podOf(state, "web");
  const spec = podSpec({ ...live.spec, containers: [{ ...live.spec.containers[0], requests: { cpu } }] });
  expect(replacementFor(state, { ...live, spec, edited: true })?.spec.requests.cpu).toBe(millicores);
});

test("a toleration that admission injected outlasts an edit of the pod, and one that a person added does not", () => {
  const state = cluster(deployment("web", ["a", "a"]));
  const [changed, sibling] = [0, 1].map((position) => {
    const pod = podOf(state, "web", position);
    const keys = position === 0 ? ["injected", "by-hand"] : ["injected"];
    const tolerations = keys.map((key) => ({ key, operator: "Exists", value: "", effect: "" }) as const);
    return { ...pod, edited: position === 0, spec: { ...pod.spec, tolerations } };
  });
  for (const pod of [changed, sibling]) state.put(pod);
  expect(replacementFor(state, changed)?.spec.tolerations.map(({ key }) => key)).toEqual(["injected"]);
});

test("a replacement asks again for the pod-level resources that were lowered in place", () => {
  const state = cluster(node("a"), deployment("web", ["a"], { spec: { resources: { requests: { cpu: "3" } } } }));
  const live = state.all("Pod")[0]!;
  const spec = podSpec({ ...live.spec, podLevel: { requests: { cpu: "500m" }, limits: {} } });
  expect(replacementFor(state, { ...live, spec, edited: true })?.spec.requests.cpu).toBe(3000);
});
