import { describe, expect, test } from "vitest";
import { podWith } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { merged, type Part } from "@/lib/sample/manifest";
import { budget, cluster, deployment, node, nodes, podsOf, statefulSet, volume, webhook } from "@/test/builders";
import * as made from "@/test/operators";
import { check, codes, finding, outcomes, preview, refusing } from "@/test/previews";

const abc = nodes("a", "b", "c");
const options = { deleteEmptyDirData: true };

/** Gives the first pod of an app one value of a label, and the others another. */
function withRoles(state: ClusterState, app: string, label: string, first: string, others: string): ClusterState {
  for (const [index, pod] of podsOf(state, app).entries())
    state.put(podWith(pod, { labels: { ...pod.labels, [label]: index === 0 ? first : others } }));
  return state;
}

describe("CloudNativePG", () => {
  const pg = (on: string[], phase?: string): ClusterState => {
    const owner = made.pgCluster(on.length, phase);
    return cluster(abc, owner, made.pgInstances(owner, on));
  };

  test.each([[["a", "b"]], [["a", "b", "c"]], [["a", "a", "b"]]])(
    "switches over, and then its primary goes: %j",
    (on) => {
      const result = preview(pg(on), options);
      expect([result.verdict, new Set(outcomes(result))]).toEqual(["safe", new Set(["moves"])]);
      expect(finding(result, "operator-moves").message).toContain("switches over");
    },
  );

  test("an only instance is blocked, and the remedy changes the Cluster and not its budget", () => {
    const blocker = finding(preview(pg(["a"]), options), "budget-blocks");
    expect(blocker.message).toContain("no standby");
    expect(blocker.command).toContain("patch clusters.postgresql.cnpg.io pg");
  });

  test("does not switch over to a node of the same drain", () => {
    const result = preview(pg(["a", "b"]), { ...options, nodes: ["a", "b"] });
    expect(finding(result, "budget-blocks").message).toContain("Every standby is on a cordoned node");
  });

  test("a roll takes the primary's node and its successor's", () => {
    expect(preview(pg(["a", "b", "c"]), { ...options, nodes: ["a", "b", "c"], roll: true }).verdict).toBe("safe");
  });

  test("a primary without a budget fails over", () => {
    const state = pg(["a", "b"]);
    state.remove("PodDisruptionBudget", "default/pg-primary");
    expect(finding(preview(state, options), "outage").title).toContain("no leader");
  });

  test("a standby stays while the cluster is not healthy", () => {
    const result = preview(pg(["b", "a"], "Failing over"), options);
    expect(finding(result, "held-by-pace").message).toContain("Failing over");
  });

  test.each(["Waiting for user action", "Cluster upgrade delayed"])(
    "an update that is put off holds nothing: %s",
    (phase) => {
      expect(preview(pg(["b", "a"], phase), options).verdict).toBe("safe");
    },
  );

  test("is unknown where its Clusters may not be listed, and no patch is offered where they are missing", () => {
    const state = pg(["a", "b"]);
    state.remove("Cluster", "default/pg");
    expect(finding(preview(state, options), "budget-blocks").command).toBeUndefined();
    state.gaps.set("Cluster", "forbidden");
    const result = preview(state, options);
    expect([result.verdict, outcomes(result)]).toEqual(["risky", ["unknown"]]);
    expect(finding(result, "cannot-list").message).toContain("CloudNativePG");
  });
});

describe("a budget on a leader's label", () => {
  const acid = (...parts: Part[]): ClusterState => withRoles(cluster(parts), "acid", "spilo-role", "master", "replica");

  const ready = ["a", "b"].map((name) => node(name, { labels: { status: "ready" } }));

  test("asks for the role to be moved, and not for a replica", () => {
    const leaders = budget("db", { minAvailable: 1, selector: { matchLabels: { role: "leader" } } });
    const state = withRoles(
      cluster(abc, statefulSet("db", ["a", "b", "c"]), leaders),
      "db",
      "role",
      "leader",
      "follower",
    );
    const { remedy, command } = finding(preview(state), "budget-blocks");
    expect([remedy, command]).toEqual([expect.stringMatching(/^Move the role first.*role=leader/), undefined]);
  });

  test("is lifted by Zalando's operator, which recreates an only instance", () => {
    expect(codes(preview(acid(abc, made.postgresql(), made.spilo(["a", "b"]))))).toEqual(["info operator-moves"]);
    expect(codes(preview(acid(abc, made.postgresql(), made.spilo(["a"]))))).toContain("risk outage");
  });

  test.each<[string, Part]>([
    ["maintenance window", [abc, made.postgresql({ maintenanceWindows: ["Sat:01:00-02:00"] })]],
    [
      "maintenance window",
      [abc, made.postgresql(), made.zalandoConfiguration({ maintenance_windows: ["01:00-02:00"] })],
    ],
    [
      "label status",
      [
        ready,
        made.postgresql(),
        made.zalandoConfiguration({ kubernetes: { node_readiness_label: { status: "ready" } } }),
      ],
    ],
    ["was already", [node("a", { unschedulable: true }), node("b"), made.postgresql()]],
  ])("needs a switchover by hand: %s", (why, parts) => {
    const { message, command } = finding(preview(acid(parts, made.spilo(["a", "b"]))), "budget-blocks");
    expect([message, command]).toEqual([expect.stringContaining(why), expect.stringContaining("patronictl")]);
  });

  test.each<[string, Part]>([
    ["within a window of that day", made.postgresql({ maintenanceWindows: ["Sat:01:00-02:00", "Mon:08:30-09:30"] })],
    ["within a daily window", made.postgresql({ maintenanceWindows: ["08:30-09:30"] })],
    [
      "where windows are turned off",
      [
        made.postgresql({ maintenanceWindows: ["01:00-02:00"] }),
        made.zalandoConfiguration({ enable_maintenance_windows: false }),
      ],
    ],
  ])("is lifted by Zalando's operator %s", (_, parts) => {
    expect(preview(acid(abc, parts, made.spilo(["a", "b"]))).verdict).toBe("safe");
  });

  test("Zalando's readiness label shows as node affinity that the manifest did not ask for", () => {
    const nodeSelectorTerms = [{ matchExpressions: [{ key: "status", operator: "In", values: ["ready"] }] }];
    const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } };
    const members = made.spilo(["a", "b"], { affinity: { nodeAffinity } });
    expect(preview(acid(ready, made.postgresql(), members)).verdict).toBe("blocked");
    expect(preview(acid(ready, made.postgresql({ nodeAffinity }), members)).verdict).toBe("safe");
  });

  test("Zalando's operator does not try again once a replica has moved, but a roll gives it a try for each node", () => {
    const state = acid(abc, made.postgresql(), made.spilo(["a", "b"]));
    expect(finding(preview(state, { nodes: ["a", "b"] }), "budget-blocks").message).toContain("tries one switchover");
    expect(preview(state, { nodes: ["a", "b", "c"], roll: true }).verdict).toBe("safe");
  });

  test("is unknown where the configuration of Zalando's operator may not be listed", () => {
    const state = acid(abc, made.postgresql(), made.spilo(["a", "b"]));
    state.gaps.set("OperatorConfiguration", "forbidden");
    expect(outcomes(preview(state))).toEqual(["unknown"]);
  });
});

describe("Strimzi", () => {
  const cleaner = webhook("strimzi-drain-cleaner", ["pods/eviction"]);
  const bus = (spared: number, ...more: Part[]): ClusterState =>
    cluster(abc, made.kafka(), made.brokers(made.podSet, ["a", "a", "b"], spared), more);

  test("restarts one broker at a time where its Drain Cleaner turns the eviction away", () => {
    const state = bus(0, cleaner);
    const message = "denied the request: The pod will be rolled by the Strimzi Cluster Operator";
    const result = preview(state, {}, refusing(state, "bus-kafka", { cause: "admission", message }));
    expect([result.verdict, result.workloads[0]?.readyLowest]).toEqual(["safe", 2]);
  });

  test("does not pass another webhook's refusal", () => {
    const state = bus(1, cleaner);
    const result = preview(state, {}, refusing(state, "bus-kafka", { cause: "admission", message: "frozen" }));
    expect(finding(result, "eviction-refused").message).toContain("frozen");
  });

  test("without the Drain Cleaner, its budget decides", () => {
    expect(preview(bus(1)).verdict).toBe("safe");
    expect(finding(preview(bus(0)), "budget-blocks").command).toContain("strimzi.io/manual-rolling-update");
  });
});

test("ECK's budget is explained by the cluster's health, and a single node may be yellow", () => {
  const logs = (health: string, on: string[], spared: number) =>
    preview(cluster(abc, made.elasticsearch(health), made.elasticNodes(on, spared)));
  expect(logs("green", ["a", "b", "c"], 1).verdict).toBe("safe");
  const { message, command } = finding(logs("yellow", ["a", "b", "c"], 0), "budget-blocks");
  expect([message, command]).toEqual([expect.stringContaining("logs is yellow"), expect.not.stringContaining("patch")]);
  expect(codes(logs("yellow", ["a"], 1))).toEqual(["risk outage"]);
});

test.each([
  ["false", "yellow", "safe"],
  ["true", "yellow", "blocked"],
  ["false", "red", "blocked"],
])("an Elasticsearch node with data=%s in a %s cluster is %s", (data, health, verdict) => {
  const members = made.elasticNodes(["a", "b", "c"], 1, { "elasticsearch.k8s.elastic.co/node-data": data });
  expect(preview(cluster(abc, made.elasticsearch(health), members)).verdict).toBe(verdict);
});

describe("Rook", () => {
  const ceph = (...checks: string[]): ClusterState =>
    cluster(abc, made.cephCluster(...checks), made.osds(["a", "a", "b", "b", "c", "c"]));

  test("a roll takes one host at a time, however many are asked for", () => {
    const result = preview(ceph("RECENT_CRASH"), { nodes: ["a", "b", "c"], roll: true, parallel: 3 });
    expect([result.verdict, result.roll?.steps.map((step) => step.nodes.length)]).toEqual(["safe", [1, 1, 1]]);
  });

  test("a drain leaves a host's OSDs down, and cannot take a second host", () => {
    const one = preview(ceph());
    expect([one.verdict, outcomes(one)]).toEqual(["risky", ["pending", "pending"]]);
    expect(finding(one, "stranded").remedy).toContain("once that is uncordoned");
    const { message, command } = finding(preview(ceph(), { nodes: ["a", "b"] }), "budget-blocks");
    expect([message, command]).toEqual([
      expect.stringContaining("one failure domain"),
      expect.not.stringContaining("patch"),
    ]);
  });

  test("a dead OSD holds other hosts only until Rook has left it out of its budget", () => {
    const state = cluster(abc, made.cephCluster(), made.osds(["a", "a", "b", "c", "c"]));
    state.put(podWith(podsOf(state, "rook-ceph-osd").at(-1)!, { ready: false }));
    const guard = state.get("PodDisruptionBudget", "default/rook-ceph-osd")!;
    state.put({ ...guard, status: undefined });
    expect(preview(state, { roll: true }).verdict).toBe("blocked");
    state.put({
      ...guard,
      status: undefined,
      selector: [...guard.selector!, { key: "osd", operator: "NotIn", values: ["4"] }],
    });
    expect(preview(state, { roll: true }).verdict).toBe("safe");
  });

  test.each([
    ["mgr", ["a", "b"], "safe"],
    ["mds", ["a", "b"], "safe"],
    ["mds", ["a", "a"], "risky"],
    ["mon", ["a", "b", "c"], "risky"],
  ])("a %s on %j with ceph-daemon-data in an emptyDir is %s", (kind, on, verdict) => {
    expect(preview(cluster(abc, made.cephCluster(), made.cephDaemons(kind, on)), options).verdict).toBe(verdict);
  });

  test("no OSD is taken while placement groups are degraded, and at the fast pace it is a risk", () => {
    expect(finding(preview(ceph("PG_DEGRADED"), { roll: true }), "held-by-pace").message).toContain("PG_DEGRADED");
    expect(preview(ceph("PG_DEGRADED"), { roll: true, pace: "fast" }).verdict).toBe("risky");
  });
});

describe("Longhorn", () => {
  const disk = volume("data", { patch: { spec: { csi: { driver: "driver.longhorn.io" } } } });
  const storage = (on: string[], policy?: string, robustness?: string): ClusterState =>
    cluster(
      abc,
      ["a", "b", "c"].map((name) => made.managerPod(made.instanceManager(name))),
      made.drainPolicy(policy),
      made.longhornVolume(on, robustness),
      [disk, deployment("web", ["a"], { claims: ["data"] })],
    );

  test("lets its instance manager go after the volume's user", () => {
    const result = preview(storage(["a", "b"]));
    expect([codes(result), outcomes(result)]).toEqual([
      ["risk outage", "info operator-moves", "info no-harm"],
      ["gone", "moves"],
    ]);
  });

  test("keeps the last healthy replica, also where the drain itself takes the other", () => {
    expect(finding(preview(storage(["a"])), "budget-blocks").message).toContain("last healthy replica of vol");
    expect(preview(storage(["a", "b"]), { nodes: ["a", "b"] }).verdict).toBe("blocked");
    expect(preview(storage(["a"], "always-allow")).verdict).toBe("risky");
  });

  test("a shared volume's server moves, and is no work to wait for", () => {
    const owner = made.custom("longhorn.io/v1beta2", "ShareManager", "vol");
    const server = made.podUnder(owner, "share-manager-vol", "a", { spec: { restartPolicy: "Never" } });
    const result = preview(cluster(abc, made.longhornVolume(["b", "c"]), server), { waitForJobsSeconds: 60 });
    expect([outcomes(result), codes(result)]).toEqual([["moves"], ["risk outage"]]);
  });

  test("a node stays while a volume with a replica there is degraded", () => {
    expect(preview(storage(["a", "b"], undefined, "degraded")).verdict).toBe("blocked");
  });
});

describe("KubeVirt", () => {
  const vm = (strategy?: string, migratable = true, hosts: Part = abc): ClusterState => {
    const owner = made.machine(strategy, migratable);
    return cluster(hosts, owner, made.launcher(owner, "launcher", "a"));
  };

  test("migrates a machine without an outage, whatever --wait-for-jobs says", () => {
    const state = vm("LiveMigrate");
    const message = 'denied the request: Eviction triggered evacuation of VMI "default/vm"';
    const result = preview(state, { waitForJobsSeconds: 60 }, refusing(state, "vm", { cause: "admission", message }));
    expect([codes(result), outcomes(result), result.workloads[0]?.readyLowest]).toEqual([
      ["info operator-moves"],
      ["moves"],
      1,
    ]);
    expect(check(state, "a").verdict).toBe("safe");
  });

  test("blocks on one that cannot migrate, or has nowhere to go", () => {
    expect(finding(preview(vm("LiveMigrate", false)), "eviction-refused").message).toContain("DisksNotLiveMigratable");
    const tight = vm("LiveMigrate", true, [node("a"), node("b", { cpu: "500m" })]);
    expect(finding(preview(tight), "eviction-refused").remedy).toContain("Make room");
  });

  test.each([
    ["None", true],
    ["LiveMigrateIfPossible", false],
  ])("shuts one down under %s", (strategy, migratable) => {
    const result = preview(vm(strategy, migratable));
    expect([codes(result), outcomes(result), result.findings[0]?.title]).toEqual([
      ["risk outage"],
      ["gone"],
      "default/vm is shut down.",
    ]);
  });

  const host = (name: string, vendor: string, model: string, ...runs: string[]): Part =>
    node(name, {
      labels: Object.fromEntries(
        [
          `cpu-vendor.node.kubevirt.io/${vendor}`,
          `host-model-cpu.node.kubevirt.io/${model}`,
          ...[model, ...runs].map((one) => `cpu-model-migration.node.kubevirt.io/${one}`),
        ].map((key) => [key, "true"]),
      ),
    });

  test.each([
    ["a newer CPU", host("b", "Intel", "SapphireRapids", "Icelake"), "safe"],
    ["an older CPU", host("b", "Intel", "Broadwell"), "blocked"],
    ["another vendor's CPU", host("b", "AMD", "EPYC", "Icelake"), "blocked"],
  ])("a host-model machine and a target with %s", (_, target, verdict) => {
    expect(preview(vm("LiveMigrate", true, [host("a", "Intel", "Icelake", "Broadwell"), target])).verdict).toBe(
      verdict,
    );
  });

  test("the pod of a hot-plugged disk ends with its launcher, and stays while that does", () => {
    const withDisk = (migratable: boolean) => {
      const owner = made.machine("LiveMigrate", migratable);
      const launcher = merged(made.launcher(owner, "launcher", "a"), { metadata: { uid: "launcher" } });
      const labels = { "kubevirt.io": "hotplug-disk" };
      const state = cluster(
        abc,
        owner,
        launcher,
        made.podUnder(launcher, "hp-volume", "a", { labels, emptyDir: "/path" }),
      );
      return preview(
        state,
        options,
        refusing(state, "launcher", { cause: "admission", message: "cannot evict hotplug pod: hp-volume" }),
      );
    };
    expect([withDisk(true).verdict, outcomes(withDisk(true))]).toEqual(["safe", ["gone", "moves"]]);
    expect(outcomes(withDisk(false))).toEqual(["blocked", "blocked"]);
  });

  test("a deletion passes its webhook, and stops the machine", () => {
    const state = vm("LiveMigrate");
    expect(codes(preview(state, { disableEviction: true }))).toContain("risk outage");
  });
});
