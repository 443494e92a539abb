import { describe, expect, onTestFinished, test } from "vitest";
import { unacceptedOf } from "@/lib/api/acceptance";
import * as build from "@/test/builders";
import { cluster, daemonSet, deployment, node, nodes, pod, service, statefulSet, volume } from "@/test/builders";
import { checkWith, codes, finding, preview } from "@/test/previews";
import { Dice } from "@/test/random-clusters/dice";
import { LIVE_RULES, randomCluster } from "@/test/random-clusters/random-cluster";
import { randomOptions } from "@/test/random-clusters/random-options";
import { whatIf } from "@/test/what-ifs";
import { RULES } from "./findings/rules";

const ab = nodes("a", "b");
const web = deployment("web", ["a", "b"]);
const lost = (state) => whatIf(state, { assume: { lose: true } });

function withoutRules<T>(work: () => T): T {
  const all = { ...RULES };
  onTestFinished(() => void Object.assign(RULES, all));
  Object.assign(RULES, { ofSimulation: [], ofWhole: [] });
  const result = work();
  Object.assign(RULES, all);
  return result;
}

test.each([1, 15, 29])(
  "with every rule removed no verdict changes, and with them nothing is unexplained: from seed %i",
  (first) => {
    const verdicts = new Set<string>();
    for (let seed = first; seed < first + 14; seed++) {
      const { manifests, drain } = randomCluster(seed, { also: [LIVE_RULES] });
      const state = cluster(manifests);
      const drawn = randomOptions(new Dice(seed), "preview", 3);
      const options = { ...drawn, force: seed % 7 > 0, deleteEmptyDirData: seed % 5 > 0, roll: seed % 3 === 1 };
      const request = { nodes: drain, options, assume: { lose: seed % 6 === 0 } };
      const [explained, bare] = [whatIf(state, request), withoutRules(() => whatIf(state, request))];
      verdicts.add(explained.verdict);
      expect(bare.verdict, `seed ${seed}`).toBe(explained.verdict);
      expect(bare.findings.filter(({ code }) => code !== "unexplained")).toEqual([]);
      expect(
        explained.findings.filter(({ code }) => code === "unexplained"),
        `seed ${seed}`,
      ).toEqual([]);
    }
    expect(verdicts.size).toBeGreaterThan(1);
  },
);

test("what no rule explains is told by its facts", () => {
  const result = withoutRules(() => preview(cluster(ab, deployment("api", ["a"]))));
  expect(finding(result, "unexplained").message).toMatch(
    /default\/api is down for about \d+s.*It concerns default\/api-/,
  );
});

describe("a check agrees with the preview", () => {
  const roomy = cluster(
    nodes("a", ...Array.from({ length: 20 }, (_, index) => `n${index}`)),
    deployment("web", ["a", "n1"]),
  );
  test.each([
    [{ gracePeriodSeconds: 0 }, "risk grace-shortened"],
    [{ podSelector: "app=wbe" }, "risk nothing-selected"],
    [{ waitForSelector: "app=web" }, "blocker never-finishes"],
  ])("under %o", (options, expected) => {
    expect([codes(checkWith(roomy, ["a"], options)), codes(preview(roomy, options))]).toEqual([[expected], [expected]]);
  });

  test("of a zone at the fast pace, however many pods it holds", () => {
    const many = deployment("many", [...Array(80).fill("a"), ...Array(80).fill("b"), "c"], { cpu: "1m" });
    const state = cluster(ab, node("c", { pods: 300 }), web, many);
    expect(codes(checkWith(state, ["a", "b"], { pace: "fast" }))).toEqual(["risk outage"]);
  });
});

describe("a loss answers to the same invariants as a drain", () => {
  test("for data on the node", () => {
    const spec = { volumes: [{ name: "files", hostPath: { path: "/srv/uploads" } }] };
    const container = { volumeMounts: [{ name: "files", mountPath: "/files" }] };
    expect(codes(lost(cluster(ab, deployment("web", ["a", "b"], { spec, container }))))).toEqual([
      "risk data-left-behind",
    ]);
  });

  test("for what is not modelled", () => {
    const gang = deployment("web", ["a", "b"], { spec: { schedulingGroup: { podGroupName: "web" } } });
    expect(codes(lost(cluster(ab, gang)))).toEqual(["risk unmodelled-field"]);
  });

  test("for a snapshot of one namespace", () => {
    const state = cluster(ab, web);
    state.snapshot = { onlyNamespaces: ["default"] };
    expect(codes(lost(state))).toEqual(["risk partial-snapshot"]);
  });

  test("for a daemon that is a Service's only backend", () => {
    const ingress = daemonSet("ingress", { spec: { nodeSelector: { [build.HOSTNAME]: "a" } } });
    expect(codes(lost(cluster(ab, ingress, service("ingress"))))).toEqual(["risk daemon-outage"]);
  });
});

describe("a roll", () => {
  test("stops the pods that its selector leaves on the node", () => {
    const result = preview(cluster(ab, web, deployment("ledger", ["a"])), { roll: true, podSelector: "app=web" });
    expect(codes(result)).toEqual(["risk left-on-node"]);
    expect(finding(result, "left-on-node").message).toContain("default/ledger is down for all of the maintenance");
  });

  test("that lets the pool shrink counts on no node's return", () => {
    const disks = ["a", "b"].map((on, member) => volume(`data-db-${member}`, { node: on }));
    const state = cluster(ab, disks, statefulSet("db", ["a", "b"], { claimTemplate: "data" }));
    expect(codes(preview(state, { roll: true }))).toEqual(["info pending-until-return"]);
    expect(codes(preview(state, { roll: true, allowShrink: true }))).toEqual(["risk stranded"]);
  });

  test.each([
    ["v1.35", "risky"],
    ["1.34.2", "safe"],
    ["v1.31.9", "safe"],
    ["v1.30.0", "risky"],
  ])("to kubelet %s beside an API server 1.34 is %s", (expectKubeletVersion, verdict) => {
    const server = pod("kube-apiserver-cp", "cp", {
      labels: { component: "kube-apiserver" },
      annotations: { "kubernetes.io/config.mirror": "1" },
      container: { image: "example.invalid/kube-apiserver:v1.34.1" },
    });
    expect(preview(cluster(ab, node("cp"), server, web), { roll: true, expectKubeletVersion }).verdict).toBe(verdict);
  });

  test("to a newer kubelet is no skew where the API server's node goes first", () => {
    const server = pod("kube-apiserver-cp", "cp", {
      labels: { component: "kube-apiserver" },
      annotations: { "kubernetes.io/config.mirror": "1" },
      container: { image: "example.invalid/kube-apiserver:v1.34.1" },
    });
    const state = cluster(ab, node("cp"), server, web);
    const asked = { roll: true, nodes: ["a", "cp"], expectKubeletVersion: "v1.35" };
    expect(codes(preview(state, asked))).not.toContain("risk version-skew");
    expect(codes(preview(state, { ...asked, order: "given" }))).toContain("risk version-skew");
  });
});

describe("a Service that selects a part of a workload", () => {
  const selecting = (selector) => service("front", { patch: { spec: { selector: { app: "db", ...selector } } } });

  test("is a risk where that part goes, though the workload serves", () => {
    const state = cluster(ab, deployment("db", ["a", "b"]), selecting({ role: "leader" }));
    const leader = build.podOf(state, "db");
    state.put({ ...leader, labels: { ...leader.labels, role: "leader" } });
    expect(codes(preview(state))).toEqual(["risk service-without-endpoints"]);
  });

  test("is excused where it is one member's own address", () => {
    const state = cluster(
      ab,
      statefulSet("db", ["a", "b"]),
      selecting({ "statefulset.kubernetes.io/pod-name": "db-0" }),
    );
    expect(codes(preview(state))).toEqual(["info no-harm"]);
  });
});

describe("an acceptance covers the same harm or less", () => {
  const stranding = (count: number, unready: number[] = []) => {
    const on = [...Array(count).fill("a"), "b", "b", "b", "b"];
    const state = cluster(node("a", { cpu: 16 }), node("b"), deployment("web", on, { cpu: 1, unready }));
    return preview(state, { pace: "fast" }).findings;
  };
  const isCovered = (accepted, findings) =>
    unacceptedOf(findings, { accept: accepted.map(({ id }) => id) }).length === 0;

  test("and not more pods", () => {
    expect([1, 3, 4].map((count) => isCovered(stranding(3), stranding(count)))).toEqual([true, true, false]);
  });

  test("and not fewer replicas left, since others have failed", () => {
    expect(isCovered(stranding(1), stranding(1, [2, 3, 4]))).toBe(false);
  });

  test("and not an outage of another order", () => {
    const starting = (seconds: number) => {
      const state = cluster(ab, deployment("api", ["a"]));
      const only = build.podOf(state, "api");
      state.put({ ...only, readyAt: only.scheduledAt! + seconds * 1000 });
      return preview(state).findings;
    };
    expect([5, 30, 300].map((seconds) => isCovered(starting(10), starting(seconds)))).toEqual([true, true, false]);
  });
});

test("a pod whose template names a lost node is not recreated, and does not return", () => {
  expect(codes(lost(cluster(ab, deployment("web", ["a"], { spec: { nodeName: "a" } }))))).toEqual([
    "risk not-recreated",
  ]);
});
