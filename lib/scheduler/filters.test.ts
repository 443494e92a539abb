import { describe, expect, test } from "vitest";
import type { ClusterState } from "@/lib/cluster/state";
import type { Part } from "@/lib/sample/manifest";
import {
  apart,
  attachLimit,
  cluster,
  deployment,
  HOSTNAME,
  namespace,
  node,
  nodes,
  NOW,
  object,
  pod,
  podOf,
  spread,
  storageClass,
  UNSCHEDULED,
  volume,
  ZONE,
  type PodOptions,
} from "@/test/builders";
import { Fit } from "./filters";
import { surveyOf } from "./survey";

/** What each node, in the order of their names, says to the unscheduled pod `new`. */
function verdicts(state: ClusterState): string {
  const fit = new Fit(state, state.get("Pod", "default/new")!);
  const names = state
    .all("Node")
    .map(({ name }) => name)
    .sort();
  return names.map((name) => fit.firstRejection(surveyOf(state).site(name)!)?.reason ?? "fits").join(" ");
}

type Fact = [fact: string, parts: Part, newcomer: PodOptions, verdicts: string];

const facts = (table: Fact[]) =>
  test.each(table)("%s", (_fact, parts, options, expected) => {
    expect(verdicts(cluster(parts, pod("new", UNSCHEDULED, options)))).toBe(expected);
  });

const TERMINATING = { patch: { metadata: { deletionTimestamp: new Date(NOW + 30_000).toISOString() } } };
const required = (kind: string, terms: unknown) => ({
  spec: { affinity: { [kind]: { requiredDuringSchedulingIgnoredDuringExecution: terms } } },
});
const tolerating = (...tolerations: object[]) => ({ spec: { tolerations } });
const WEB = { labels: { app: "web" } };
const zoned = (...zones: string[]) => zones.map((zone, index) => node("abcd"[index]!, { zone }));

describe("cordons and taints", () => {
  const tainted = (effect: string) => node("a", { taints: [{ key: "team", value: "ml", effect }] });
  facts([
    ["a cordon keeps a pod out", node("a", { unschedulable: true }), {}, "cordoned"],
    ["unless it tolerates everything", node("a", { unschedulable: true }), tolerating({ operator: "Exists" }), "fits"],
    ["a taint needs a toleration", tainted("NoSchedule"), {}, "taint"],
    ["of its value", tainted("NoSchedule"), tolerating({ key: "team", value: "web" }), "taint"],
    [
      "and of its effect",
      tainted("NoExecute"),
      tolerating({ key: "team", value: "ml", effect: "NoSchedule" }),
      "taint",
    ],
    ["Exists ignores the value", tainted("NoExecute"), tolerating({ key: "team", operator: "Exists" }), "fits"],
    ["PreferNoSchedule forbids nothing", tainted("PreferNoSchedule"), {}, "fits"],
    [
      "a node that is not Ready is as good as tainted",
      node("a", { patch: { status: { conditions: [{ type: "Ready", status: "False" }] } } }),
      {},
      "taint",
    ],
    ["a gated pod goes nowhere", node("a"), { spec: { schedulingGates: [{ name: "example.com/wait" }] } }, "gated"],
  ]);
});

describe("node affinity", () => {
  const pool = [node("a", { labels: { gen: "9" } }), node("b", { labels: { gen: "10" } }), node("c")];
  const gen = (operator: string, ...values: string[]) => ({ key: "gen", operator, values });
  const terms = (...nodeSelectorTerms: object[]) => required("nodeAffinity", { nodeSelectorTerms });
  facts([
    ["a selector needs its label", pool, { spec: { nodeSelector: { gen: "9" } } }, "fits node-affinity node-affinity"],
    [
      "NotIn accepts an absent label",
      pool,
      terms({ matchExpressions: [gen("NotIn", "9")] }),
      "node-affinity fits fits",
    ],
    ["Gt compares numbers", pool, terms({ matchExpressions: [gen("Gt", "9")] }), "node-affinity fits node-affinity"],
    [
      "any one term will do",
      pool,
      terms(
        { matchExpressions: [gen("In", "9")] },
        { matchFields: [{ key: "metadata.name", operator: "In", values: ["c"] }] },
      ),
      "fits node-affinity fits",
    ],
    ["an empty term matches nothing", node("a"), terms({}), "node-affinity"],
  ]);
});

describe("host ports", () => {
  const binding = (fields: object) => ({ container: { ports: [{ containerPort: 80, hostPort: 80, ...fields }] } });
  const taken = (fields: object) => [node("a"), pod("old", "a", binding(fields))];
  facts([
    ["a port is taken once", taken({}), binding({}), "host-port-taken"],
    ["per protocol", taken({}), binding({ protocol: "UDP" }), "fits"],
    ["and per address", taken({ hostIP: "10.0.0.1" }), binding({ hostIP: "10.0.0.2" }), "fits"],
    ["no address means every address", taken({ hostIP: "10.0.0.1" }), binding({}), "host-port-taken"],
    ["a finished pod holds none", [node("a"), pod("old", "a", { hostPort: 80, phase: "Failed" })], binding({}), "fits"],
  ]);
});

describe("resources", () => {
  const oneCpuLeft = [node("a"), pod("old", "a", { cpu: 3 })];
  const helper = (cpu: string, restartPolicy?: string) => ({
    name: `${restartPolicy}`,
    restartPolicy,
    resources: { requests: { cpu } },
  });
  const starting = (...initContainers: object[]) => ({ cpu: "500m", spec: { initContainers } });
  facts([
    ["an exact fit fits", oneCpuLeft, { cpu: 1 }, "fits"],
    ["a millicore more does not", oneCpuLeft, { cpu: "1001m" }, "no-room"],
    ["an init container runs alone", oneCpuLeft, starting(helper("1")), "fits"],
    ["a sidecar runs beside the app", oneCpuLeft, starting(helper("501m", "Always")), "no-room"],
    ["and beside later init containers", oneCpuLeft, starting(helper("300m", "Always"), helper("800m")), "no-room"],
    ["but not beside earlier ones", oneCpuLeft, starting(helper("800m"), helper("300m", "Always")), "fits"],
    ["overhead counts", oneCpuLeft, { cpu: 1, spec: { overhead: { cpu: "1m" } } }, "no-room"],
    [
      "a pod-level request replaces the containers'",
      oneCpuLeft,
      { spec: { resources: { requests: { cpu: "2" } } } },
      "no-room",
    ],
    ["a terminating pod keeps its room", [node("a"), pod("old", "a", { cpu: 4, ...TERMINATING })], {}, "no-room"],
    ["a finished pod does not", [node("a"), pod("old", "a", { cpu: 4, phase: "Succeeded" })], {}, "fits"],
    ["asking for nothing fits an overcommitted node", [node("a"), pod("old", "a", { cpu: 5 })], { cpu: 0 }, "fits"],
    ["pod slots run out", [node("a", { pods: 1 }), pod("old", "a")], {}, "no-room"],
    [
      "a node has none of a resource that it does not list",
      [node("a"), node("b", { resources: { "example.com/gpu": "1" } })],
      { container: { resources: { limits: { "example.com/gpu": "1" } } } },
      "no-room fits",
    ],
  ]);

  test.each([
    [1, "no-room"],
    [-1, "fits"],
  ])("room is kept for a nominated pod unless its priority is lower: %i gives %s", (priority, expected) => {
    const nominee = { cpu: 4, spec: { priority }, patch: { status: { nominatedNodeName: "a" } } };
    expect(verdicts(cluster(node("a"), pod("nominee", UNSCHEDULED, nominee), pod("new", UNSCHEDULED)))).toBe(expected);
  });
});

describe("volumes", () => {
  const DATA = { claims: ["data"] };
  const claim = (storageClassName: string) =>
    object(
      ["v1", "PersistentVolumeClaim"],
      "data",
      { spec: { storageClassName, accessModes: ["ReadWriteOnce"] } },
      { namespace: "default" },
    );
  const inEast = { allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: ["east"] }] }] };
  const [freeDisk] = volume("free", { node: "b", storageClass: "local", patch: { spec: { claimRef: null } } });
  const disk = (readOnly: boolean) => ({
    spec: { volumes: [{ name: "d", gcePersistentDisk: { pdName: "d", readOnly } }] },
  });
  const oneDiskAttached = [node("a"), attachLimit("a", 1), volume("old"), pod("old", "a", { claims: ["old"] })];
  facts([
    ["a local volume pins its pod", [nodes("a", "b"), volume("data", { node: "a" })], DATA, "fits volume-elsewhere"],
    [
      "a zonal one to its zone",
      [zoned("east", "west"), volume("data", { zone: "west" })],
      DATA,
      "volume-elsewhere fits",
    ],
    [
      "so do zone labels, except on a node without any",
      [
        zoned("east", "west"),
        node("c"),
        volume("data", {
          patch: { metadata: { labels: { "failure-domain.beta.kubernetes.io/zone": "north__west" } } },
        }),
      ],
      DATA,
      "volume-elsewhere fits fits",
    ],
    ["a missing claim blocks every node", node("a"), DATA, "claim-unusable"],
    [
      "so does one that should be bound by now",
      [node("a"), claim("fast"), storageClass("fast", { volumeBindingMode: "Immediate" })],
      DATA,
      "claim-unusable",
    ],
    [
      "a waiting claim is provisioned where its class allows",
      [zoned("east", "west"), claim("fast"), storageClass("fast", inEast)],
      DATA,
      "fits no-volume",
    ],
    [
      "without a provisioner it needs a free volume",
      [
        nodes("a", "b"),
        claim("local"),
        storageClass("local", { provisioner: "kubernetes.io/no-provisioner" }),
        freeDisk!,
      ],
      DATA,
      "no-volume fits",
    ],
    [
      "an ephemeral volume is made anew",
      [zoned("east", "west"), storageClass("fast", inEast), volume("new-scratch", { zone: "west" })],
      {
        spec: {
          volumes: [{ name: "scratch", ephemeral: { volumeClaimTemplate: { spec: { storageClassName: "fast" } } } }],
        },
      },
      "fits no-volume",
    ],
    [
      "a single-pod claim is held even by a terminating pod",
      [
        nodes("a", "b"),
        volume("data", { accessMode: "ReadWriteOncePod" }),
        pod("old", "a", { ...DATA, ...TERMINATING }),
      ],
      DATA,
      "claim-in-use claim-in-use",
    ],
    [
      "ReadWriteOnce is not the scheduler's concern",
      [nodes("a", "b"), volume("data"), pod("old", "a", DATA)],
      DATA,
      "fits fits",
    ],
    [
      "an inline disk has one writer on a node",
      [nodes("a", "b"), pod("old", "a", disk(true))],
      disk(false),
      "disk-in-use fits",
    ],
    ["but many readers", [node("a"), pod("old", "a", disk(true))], disk(true), "fits"],
    ["a node attaches only so many disks", [oneDiskAttached, volume("data")], DATA, "attach-limit"],
    ["one that it has already is free", oneDiskAttached, { claims: ["old"] }, "fits"],
    [
      "a leftover attachment counts",
      [
        node("a"),
        attachLimit("a", 1),
        volume("old"),
        volume("data"),
        object(["storage.k8s.io/v1", "VolumeAttachment"], "old", {
          spec: { nodeName: "a", attacher: "disk.example.com", source: { persistentVolumeName: "old" } },
        }),
      ],
      DATA,
      "attach-limit",
    ],
  ]);

  test("claims that could not be listed are not checked", () => {
    const state = cluster(node("a"), pod("new", UNSCHEDULED, DATA));
    state.gaps.set("PersistentVolumeClaim", "forbidden");
    expect(verdicts(state)).toBe("fits");
  });
});

describe("topology spread", () => {
  const spreading = (fields?: Record<string, unknown>) => ({ ...WEB, spec: spread("web", fields) });
  const cordonedZone = [
    node("a", { zone: "east", unschedulable: true }),
    node("b", { zone: "west" }),
    deployment("web", ["b"]),
  ];
  const oneInEast = [zoned("east", "west"), deployment("web", ["a"])];
  facts([
    ["a zone may lead by the skew and no more", oneInEast, spreading(), "spread fits"],
    ["a larger skew allows it", oneInEast, spreading({ maxSkew: 2 }), "fits fits"],
    ["a pod outside its own selector adds nothing", oneInEast, { spec: spread("web") }, "fits fits"],
    ["a cordoned zone holds the minimum at zero", cordonedZone, spreading(), "cordoned spread"],
    ["unless taints are honoured", cordonedZone, spreading({ nodeTaintsPolicy: "Honor" }), "cordoned fits"],
    [
      "too few domains make the minimum zero",
      [zoned("east", "west"), deployment("web", ["a", "b"])],
      spreading({ minDomains: 3 }),
      "spread spread",
    ],
    [
      "enough domains do not",
      [zoned("east", "west"), deployment("web", ["a", "b"])],
      spreading({ minDomains: 2 }),
      "fits fits",
    ],
    [
      "a node without the label is no domain",
      [node("a", { zone: "east" }), node("b"), deployment("web", ["a"])],
      spreading(),
      "fits topology-label-missing",
    ],
    [
      "nor is one outside the pod's selector",
      oneInEast,
      { ...WEB, spec: { ...spread("web"), nodeSelector: { [ZONE]: "east" } } },
      "fits node-affinity",
    ],
    [
      "terminating pods are not counted",
      [zoned("east", "west"), pod("web", "a", TERMINATING)],
      spreading(),
      "fits fits",
    ],
    [
      "nor those of other namespaces",
      [zoned("east", "west"), pod("web", "a", { namespace: "other" })],
      spreading(),
      "fits fits",
    ],
    ["an empty selector counts none", oneInEast, spreading({ labelSelector: { matchLabels: {} } }), "fits fits"],
    [
      "matchLabelKeys leaves out other revisions",
      oneInEast,
      { ...spreading({ matchLabelKeys: ["pod-template-hash"] }), labels: { app: "web", "pod-template-hash": "next" } },
      "fits fits",
    ],
  ]);
});

describe("pod affinity", () => {
  const term = (app: string, fields?: object) => ({
    labelSelector: { matchLabels: { app } },
    topologyKey: HOSTNAME,
    ...fields,
  });
  const AB = nodes("a", "b");
  const abroad = [AB, namespace("other", { team: "x" }), pod("db", "a", { namespace: "other" })];
  facts([
    [
      "it needs a partner in the domain",
      [zoned("east", "east", "west"), pod("db", "a")],
      required("podAffinity", [term("db", { topologyKey: ZONE })]),
      "fits fits pod-affinity",
    ],
    [
      "one partner must match all the terms",
      [node("a"), pod("db", "a"), pod("cache", "a")],
      required("podAffinity", [term("db"), term("cache")]),
      "pod-affinity",
    ],
    ["the first of a group may go anywhere", AB, required("podAffinity", [term("new")]), "fits fits"],
    [
      "a terminating member is still the group",
      [AB, pod("web", "a", TERMINATING)],
      { ...WEB, ...required("podAffinity", [term("web")]) },
      "fits pod-affinity",
    ],
    ["anti-affinity keeps it from its like", [AB, pod("web", "a")], { spec: apart("web") }, "pod-anti-affinity fits"],
    [
      "even from a terminating one",
      [zoned("east", "east"), pod("web", "a", TERMINATING)],
      { spec: apart("web", ZONE) },
      "pod-anti-affinity pod-anti-affinity",
    ],
    ["a node without the label is in no domain", [AB, pod("web", "a")], { spec: apart("web", ZONE) }, "fits fits"],
    [
      "a resident's rule repels it too",
      [AB, pod("recluse", "a", { spec: apart("new") })],
      {},
      "pod-anti-affinity fits",
    ],
    ["a term stays in its own namespace", abroad, { spec: apart("db") }, "fits fits"],
    [
      "unless it names another",
      abroad,
      required("podAntiAffinity", [term("db", { namespaces: ["other"] })]),
      "pod-anti-affinity fits",
    ],
    [
      "or selects it",
      abroad,
      required("podAntiAffinity", [term("db", { namespaceSelector: { matchLabels: { team: "x" } } })]),
      "pod-anti-affinity fits",
    ],
    [
      "a negated namespace selector excludes nothing",
      abroad,
      required("podAntiAffinity", [
        term("db", { namespaceSelector: { matchExpressions: [{ key: "team", operator: "DoesNotExist" }] } }),
      ]),
      "pod-anti-affinity fits",
    ],
    [
      "a resident's rule can reach across namespaces",
      [
        AB,
        pod("recluse", "b", {
          namespace: "other",
          ...required("podAntiAffinity", [term("new", { namespaceSelector: {} })]),
        }),
      ],
      {},
      "fits pod-anti-affinity",
    ],
  ]);
});

test("a rejection says how much is lacking", () => {
  const state = cluster(
    node("a", { pods: 1 }),
    pod("old", "a", { cpu: "3712m" }),
    pod("new", UNSCHEDULED, { cpu: "500m" }),
  );
  expect(new Fit(state, podOf(state, "new")).firstRejection(surveyOf(state).site("a")!)).toEqual({
    reason: "no-room",
    lacking: { cpu: 212, pods: 1 },
  });
});
