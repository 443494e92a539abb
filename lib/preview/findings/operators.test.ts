import { describe, expect, test } from "vitest";
import { podWith } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import type { Part } from "@/lib/sample/manifest";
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
    ["was already", [node("a", { unschedulable: true }), node("b"), made.postgresql()]],
  ])("needs a switchover by hand: %s", (why, parts) => {
    const { message, command } = finding(preview(acid(parts, made.spilo(["a", "b"]))), "budget-blocks");
    expect([message, command]).toEqual([expect.stringContaining(why), expect.stringContaining("patronictl")]);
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

  test("a deletion passes its webhook, and stops the machine", () => {
    const state = vm("LiveMigrate");
    expect(codes(preview(state, { disableEviction: true }))).toContain("risk outage");
  });
});
