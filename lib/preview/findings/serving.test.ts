import { describe, expect, test } from "vitest";
import { podWith } from "@/lib/cluster/pods";
import * as build from "@/test/builders";
import {
  budget,
  cluster,
  deployment,
  node,
  nodes,
  NOW,
  object,
  podOf,
  service,
  statefulSet,
  volume,
} from "@/test/builders";
import { check, codes, finding, preview } from "@/test/previews";
import { advised } from "@/test/what-ifs";

const [ab, abcd] = [nodes("a", "b"), nodes("a", "b", "c", "d")];
const minutesAgo = (minutes: number) => NOW - minutes * 60_000;
const image = (name: string) => ({ container: { image: `example.invalid/library/${name}` } });

describe("a replacement cannot start", () => {
  const mounting = (optional = false) =>
    deployment("web", ["a", "b"], {
      spec: { volumes: [{ name: "settings", configMap: { name: "settings", optional } }] },
    });
  const withEvent = (web, minutes: number) =>
    cluster(
      ab,
      web,
      object(
        ["v1", "Event"],
        "web.1",
        {
          involvedObject: { name: podOf(cluster(ab, web), "web").name },
          reason: "FailedMount",
          message: 'MountVolume.SetUp failed for volume "settings" : configmap "settings" not found',
          lastTimestamp: new Date(minutesAgo(minutes)).toISOString(),
        },
        { namespace: "default" },
      ),
    );
  const answering = (state, references: [string, boolean][]) => {
    const unanswered = { creations: new Map(), deletions: new Map() };
    return Object.assign(state, {
      answers: {
        templates: new Map(),
        deletions: new Map(),
        warnings: [],
        unanswered,
        references: new Map(references),
      },
    });
  };

  test("without a ConfigMap that a kubelet reports as missing", () => {
    expect(finding(preview(withEvent(mounting(), 2)), "cannot-start").message).toMatch(
      /needs ConfigMap settings.*ends with 1 of its 2/,
    );
  });

  test("which is no alarm where it is optional, the report is old, or the server has it again", () => {
    expect(codes(preview(withEvent(mounting(true), 2)))).toEqual([]);
    expect(codes(preview(withEvent(mounting(), 40)))).toEqual(["info references-not-checked"]);
    expect(codes(preview(answering(withEvent(mounting(), 2), [["default/ConfigMap settings", true]])))).toEqual([]);
  });

  test.each([
    [{ envFrom: [{ secretRef: { name: "login" } }] }],
    [{ env: [{ name: "PASSWORD", valueFrom: { secretKeyRef: { name: "login", key: "password" } } }] }],
  ])("without a Secret of its environment that the server lacks: %j", (container) => {
    const state = answering(cluster(ab, deployment("web", ["a", "b"], { container })), [
      ["default/Secret login", false],
    ]);
    expect(codes(preview(state))).toEqual(["risk cannot-start"]);
  });

  test("and the careful pace then keeps the other replicas", () => {
    const web = deployment("web", ["a", "a", "a", "a"], {
      container: { envFrom: [{ configMapRef: { name: "settings" } }] },
    });
    const result = preview(answering(cluster(ab, web), [["default/ConfigMap settings", false]]));
    expect([codes(result), result.workloads[0]?.readyLowest]).toEqual([
      ["blocker held-by-pace", "risk cannot-start"],
      3,
    ]);
  });

  test.each([
    [["example.invalid/web:1"], []],
    [["example.invalid/web:2", "example.invalid/web@sha256:00"], ["risk cannot-start"]],
  ])("from an image that is never pulled, on a node with %j", (names, expected) => {
    const target = node("b", { patch: { status: { images: [{ names }] } } });
    const web = deployment("web", ["a", "c"], { container: { imagePullPolicy: "Never" } });
    expect(codes(preview(cluster(nodes("a", "c"), target, web)))).toEqual(expected);
  });

  test.each([
    [["disk.csi.example.com"], "safe"],
    [[], "risky"],
  ])("on a node with the CSI drivers %j", (names, verdict) => {
    const [disk, claim] = volume("shared");
    const drivers = (name: string, all: string[]) =>
      object(["storage.k8s.io/v1", "CSINode"], name, { spec: { drivers: all.map((name) => ({ name })) } });
    const shared = build.manifests(disk).map((one) => ({
      ...one,
      spec: {
        ...one.spec,
        accessModes: ["ReadWriteMany"],
        csi: { driver: "disk.csi.example.com", volumeHandle: "1" },
      },
    }));
    const state = cluster(
      ab,
      shared,
      claim,
      drivers("a", ["disk.csi.example.com"]),
      drivers("b", names),
      deployment("web", ["a", "a"], { claims: ["shared"] }),
    );
    expect(codes(preview(state)).includes("risk cannot-start")).toBe(verdict === "risky");
  });

  describe("on another platform", () => {
    const of = (arch: string, ...names: string[]) =>
      names.map((name) => node(name, { labels: { "kubernetes.io/arch": arch } }));
    const many = Array.from({ length: 120 }, (_, index) => `n${index}`);

    test("even where that is one node of many, in the preview and the check alike", () => {
      const state = cluster(of("amd64", "a", ...many), of("arm64", "z"), deployment("web", ["a", "n1"]));
      expect([codes(preview(state)), codes(check(state, "a"))]).toEqual([["risk cannot-start"], ["risk cannot-start"]]);
    });

    test.each([
      ["a replica runs there", deployment("web", ["a", "z"])],
      [
        "it is kept off it",
        deployment("web", ["a", "b"], { spec: { nodeSelector: { "kubernetes.io/arch": "amd64" } } }),
      ],
    ])("unless %s", (_, web) =>
      expect(codes(preview(cluster(of("amd64", "a", "b"), of("arm64", "z"), web)))).toEqual([]),
    );
  });

  describe.each([
    ["rejects pods", { phase: "Failed", stopReason: "UnexpectedAdmissionError" }],
    ["creates no container", { phase: "Pending", creating: true }],
  ] as const)("on a node whose kubelet %s", (_, trouble) => {
    const troubled = (lastStart: number) => {
      const state = cluster(
        nodes("a", "b", "c"),
        deployment("web", ["a", "c"]),
        ["mail", "search", "old"].map((app) => deployment(app, ["b"])),
      );
      for (const app of ["mail", "search"])
        state.put(podWith(podOf(state, app), { ...trouble, ready: false, startedAt: minutesAgo(20) }));
      state.put(podWith(podOf(state, "old"), { startedAt: minutesAgo(lastStart) }));
      return state;
    };
    test("is a risk", () => expect(codes(preview(troubled(60)))).toEqual(["risk cannot-start"]));
    test("is none once a pod has started there since", () => expect(codes(preview(troubled(10)))).toEqual([]));
  });
});

describe("a replacement serves", () => {
  const unprobed = { container: { readinessProbe: null } };
  const seconds = (...parts) => preview(cluster(ab, ...parts)).estimatedSeconds;

  test("only after its minReadySeconds", () => {
    expect(
      seconds(statefulSet("cache", ["a", "a", "b"], { parallel: true, patch: { spec: { minReadySeconds: 300 } } })),
    ).toBeGreaterThan(600);
  });

  test("15 s after it is Ready, where it has no probe and a Service sends it requests", () => {
    const web = (options = {}) => deployment("web", ["a", "a"], options);
    const wellMade = seconds(web(), service("web"));
    expect([seconds(web(unprobed), service("web")) - wellMade, seconds(web(unprobed)) - wellMade]).toEqual([30, 0]);
  });

  test("and one note names all that may drop requests, with the patch", () => {
    const apps = ["api", "web"].map((app) => [
      deployment(app, ["a", "b"], { container: { lifecycle: null } }),
      service(app),
    ]);
    const result = advised(cluster(ab, apps, deployment("good", ["a", "b"]), service("good")));
    expect(codes(result)).toEqual(["info no-prestop"]);
    expect(result.findings[0]?.workloads.map(({ name }) => name)).toEqual(["api", "web"]);
    expect(result.findings[0]?.fixes?.[0]?.command).toMatch(
      /patch deployment api .*preStop.* && kubectl .*patch deployment web/,
    );
  });
});

test.each([
  [["a", "a"], "Local", ["risk load-balancer-outage"]],
  [["a", "b"], "Local", []],
  [["a", "a"], "Cluster", []],
])("leaving the load balancers with backends on %j and the policy %s", (on, externalTrafficPolicy, expected) => {
  const state = cluster(
    ab,
    deployment("web", on),
    service("web", { patch: { spec: { type: "LoadBalancer", externalTrafficPolicy } } }),
  );
  expect([codes(preview(state, { leaveLoadBalancersSeconds: 30 })), codes(preview(state))]).toEqual([expected, []]);
});

describe("a store with a quorum", () => {
  const members = ["a", "b", "c"];
  const store = (name: string, unready: number[] = []) =>
    statefulSet("store", members, { parallel: true, unready, ...image(name) });

  test.each([
    ["zookeeper:3.9", [], []],
    ["zookeeper:3.9", [2], ["risk quorum-lost"]],
    ["nginx:1", [2], []],
  ])("of %s with the members %j down", (name, unready, expected) =>
    expect(codes(preview(cluster(abcd, store(name, unready))))).toEqual(expected),
  );

  test.each(["etcd:v3.5", "in-house:1"])("of %s is offered no looser budget", (name) => {
    const result = advised(cluster(abcd, store(name, [2]), budget("store", { minAvailable: 2 })));
    const { command, fixes, remedy } = finding(result, "budget-blocks");
    expect([command, fixes, result.wayToSafe?.verdict]).toEqual([undefined, [], "blocked"]);
    expect(remedy).toContain("A looser budget would allow an outage");
  });

  test.each(["5", "majority"])("is paced by the annotation min-ready=%s on any workload", (value) => {
    const web = deployment("web", ["a", "a", "a", "a", "a", "b"], {
      patch: { metadata: { annotations: { "sluice/min-ready": value } } },
    });
    const state = cluster(ab, web);
    expect(preview(state)).toMatchObject({ verdict: "safe", workloads: [{ readyLowest: value === "5" ? 5 : 4 }] });
    expect(codes(preview(state, { pace: "fast" }))).toEqual(["risk quorum-lost"]);
  });
});

test.each([
  ["etcd:v3.5", "/var/lib/etcd", "risk data-lost"],
  ["in-house:1", "/srv/data", "risk data-lost"],
  ["nginx:1", "/var/lib/nginx", "info scratch-cleared"],
  ["vault:1", "/home/vault", "info scratch-cleared"],
])("an emptyDir in memory, of %s at %s, is %s", (name, emptyDir, expected) => {
  const spec = { volumes: [{ name: "scratch", emptyDir: { medium: "Memory" } }] };
  const state = cluster(abcd, statefulSet("store", ["a", "b", "c"], { emptyDir, spec, ...image(name) }));
  expect(codes(preview(state, { deleteEmptyDirData: true }))).toEqual([expected]);
});

test.each(["10.96.0.9", "nfs.default.svc.cluster.local"])(
  "a pod hangs on a volume from %s while its server is down",
  (server) => {
    const wiki = deployment("wiki", ["b", "b"], { spec: { volumes: [{ name: "pages", nfs: { server, path: "/" } }] } });
    const state = cluster(
      ab,
      deployment("nfs", ["a"]),
      service("nfs", { patch: { spec: { clusterIP: "10.96.0.9" } } }),
      wiki,
    );
    expect(finding(preview(state), "volume-server-down").workloads).toMatchObject([{ name: "wiki" }]);
    expect(preview(state, { surge: true }).verdict).toBe("safe");
  },
);

test.each([
  ["pause:3.10", ["info no-harm"]],
  ["batch:1", ["risk preemption"]],
])("a pod of negative priority that runs %s is preempted", (name, expected) => {
  const spare = deployment("spare", ["b"], { cpu: 2, spec: { priorityClassName: "low" }, ...image(name) });
  const state = cluster(ab, build.priorityClass("low", -1), spare, deployment("web", ["a", "b"], { cpu: 2 }));
  expect(codes(preview(state))).toEqual(expected);
});

test("a week of grace is only a ceiling", () => {
  const state = cluster(
    abcd,
    statefulSet("queue", ["a", "b", "c"], { spec: { terminationGracePeriodSeconds: 604_800 } }),
  );
  expect(preview(state).estimatedSeconds).toBeLessThan(600);
});
