import { expect, test } from "vitest";
import { stateOf } from "./convert";
import { resourceFor } from "./resources";

const make = (apiVersion: string, kind: string, body: object = {}, name = "x") => ({
  apiVersion,
  kind,
  ...body,
  metadata: { name, ...(body as { metadata?: object }).metadata },
});
const pod = (body: object, name?: string) => make("v1", "Pod", body, name);
const only = (raw: { kind: string }) => stateOf([raw]).all(raw.kind as never)[0];

test("a hand-written pod gets the API server's defaults", () => {
  const container = { name: "main", resources: { limits: { cpu: 2, memory: "1Gi" } }, ports: [{ containerPort: 53 }] };
  const raw = pod({
    metadata: { labels: { version: 2, spot: true, role: null }, annotations: null },
    spec: { nodeName: "a", hostNetwork: true, containers: [container], volumes: [{ name: "tmp", emptyDir: null }] },
    status: null,
  });
  expect(only(raw)).toMatchObject({
    key: "default/x",
    labels: { version: "2", spot: "true", role: "" },
    phase: "Running",
    ready: true,
    spec: {
      requests: { cpu: 2000, memory: 2 ** 30 },
      hostPorts: [{ port: 53, protocol: "TCP", ip: "0.0.0.0" }],
      emptyDirs: [{ name: "tmp" }],
      gracePeriodSeconds: 30,
      schedulerName: "default-scheduler",
    },
  });
});

test("a pod with a phase is Ready only if its condition says so", () => {
  expect(only(pod({ spec: { nodeName: "a" }, status: { phase: "Running" } }))).toMatchObject({ ready: false });
});

test("without UIDs a pod still finds its owner", () => {
  const owner = { apiVersion: "apps/v1", kind: "ReplicaSet", name: "x", controller: true };
  const state = stateOf([make("apps/v1", "ReplicaSet"), pod({ metadata: { ownerReferences: [owner] } })]);
  expect(state.all("Pod")[0]?.owner?.uid).toBe(state.all("ReplicaSet")[0]?.uid);
});

test("replicas share one spec, whatever their nodes and service account volumes", () => {
  const replica = (name: string, cpu = "1") => {
    const volume = { name: `kube-api-access-${name}`, projected: {} };
    const containers = [{ resources: { requests: { cpu } }, volumeMounts: [{ name: volume.name, mountPath: "/run" }] }];
    return pod({ metadata: { labels: { app: "web" } }, spec: { nodeName: name, containers, volumes: [volume] } }, name);
  };
  const [a, b, c] = stateOf([replica("a"), replica("b"), replica("c", "2")]).all("Pod");
  expect(a?.spec).toBe(b?.spec);
  expect(a?.labels).toBe(b?.labels);
  expect(c?.spec.requests).toEqual({ cpu: 2000 });
});

test("compiling a schema after many objects changes no result", () => {
  const raw = pod({ metadata: { labels: { n: 1 }, annotations: { note: "x" } }, spec: { containers: [{ env: [] }] } });
  const resource = resourceFor(raw)!;
  const results = Array.from({ length: 1500 }, () => resource.trim(raw));
  expect(results.at(-1)).toStrictEqual(results[0]);
});

test.each([
  ["shrinking", "1", "2", undefined, { cpu: 2000 }],
  ["growing beyond the node", "8", "2", "Infeasible", { cpu: 2000 }],
  ["not being resized", "2", "2", undefined, undefined],
])("a pod that is %s occupies what the scheduler counts", (_, wanted, actual, reason, occupies) => {
  const raw = pod({
    spec: { containers: [{ name: "main", resources: { requests: { cpu: wanted } } }] },
    status: {
      conditions: [{ type: "PodResizePending", status: "True", reason }],
      containerStatuses: [{ name: "main", resources: { requests: { cpu: actual } } }],
    },
  });
  expect(only(raw)).toMatchObject({ occupies });
});

test("a budget's absent selector is not an empty one, and a placeholder status is none", () => {
  const budget = (body: object) => only(make("policy/v1", "PodDisruptionBudget", body));
  const zeros = { disruptionsAllowed: 0, currentHealthy: 0, desiredHealthy: 0, expectedPods: 0 };
  expect(budget({ spec: { selector: null } })).toMatchObject({ selector: undefined });
  expect(budget({ spec: { selector: {} }, status: zeros })).toMatchObject({ selector: [], status: undefined });
  expect(budget({ metadata: { generation: 1 }, status: zeros })).toMatchObject({ status: { observed: false } });
});

test("a node without a Ready condition is unknown only if it is tainted as such", () => {
  const taints = [{ key: "node.kubernetes.io/not-ready", effect: "NoSchedule" }];
  expect(only(make("v1", "Node", { spec: { taints } }))).toMatchObject({ ready: "Unknown" });
  expect(only(make("v1", "Node", { status: { capacity: { cpu: 4 } } }))).toMatchObject({
    ready: "True",
    allocatable: { cpu: 4000 },
  });
});

test.each([
  [{}, 0],
  [{ type: "RollingUpdate" }, 3],
  [{ type: "RollingUpdate", rollingUpdate: { partition: 2 } }, 2],
])("a StatefulSet with the strategy %j has the partition %i", (updateStrategy, partition) => {
  const raw = make("apps/v1", "StatefulSet", { spec: { updateStrategy }, status: { currentReplicas: 3 } });
  expect(only(raw)).toMatchObject({ partition });
});

test.each([
  [["*"], ["pods", "deletions", "nodes"]],
  [["pods/eviction"], ["evictions"]],
  [["pods/*"], ["pods", "evictions", "deletions"]],
  [["pods/exec", "services"], []],
])("a webhook on %j intercepts %j", (resources, intercepts) => {
  const rules = [{ operations: ["*"], apiGroups: [""], apiVersions: ["v1"], resources }];
  const webhooks = [{ name: "gate", rules }];
  expect(only(make("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", { webhooks }))).toMatchObject({
    webhooks: [{ intercepts, failsClosed: true }],
  });
});

test("an in-tree disk gets the driver and handle that migration gives it", () => {
  const spec = { awsElasticBlockStore: { volumeID: "aws://east/vol-1" } };
  expect(only(make("v1", "PersistentVolume", { spec }))).toMatchObject({
    csi: { driver: "ebs.csi.aws.com", handle: "vol-1" },
  });
});

test("other groups' kinds of the same name, and an operator's own revisions, do no harm", () => {
  const revision = make("apps/v1", "ControllerRevision", { data: { spec: { template: "anything" } } });
  const state = stateOf([make("longhorn.io/v1beta2", "Node", { spec: 7 }), make("v1", "Secret"), revision]);
  expect(state.all("Node")).toEqual([]);
  expect(state.all("ControllerRevision")).toMatchObject([{ template: undefined }]);
});

test("what an API server stores without checking does not make the cluster unreadable", () => {
  const greedy = pod({ spec: { containers: [{ resources: { requests: { memory: "100e1998" } } }] } });
  expect(only(greedy)).toMatchObject({ spec: { requests: { memory: 1e101 } } });
  const spec = { template: { spec: { tolerations: [{ effect: "noschedule" }] } }, volumeClaimTemplates: [{}] };
  expect(only(make("apps/v1", "StatefulSet", { spec }))).toMatchObject({
    template: { spec: { schedulingGates: ["invalid-template"] } },
  });
});

test("a bad field is named with its object", () => {
  const raw = pod({ spec: { containers: [{ resources: { requests: { memory: "1GB" } } }] } });
  expect(() => stateOf([raw])).toThrow("Pod x has a bad spec.containers[0].resources.requests.memory");
});
