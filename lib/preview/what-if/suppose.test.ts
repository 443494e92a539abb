import { describe, expect, test } from "vitest";
import { isSluiceError } from "@/lib/api/errors";
import { withoutSecrets } from "@/lib/api/manifests";
import { stateOf } from "@/lib/kube/objects/convert";
import {
  budget,
  cluster,
  daemonSet,
  deployment,
  job,
  node,
  nodes,
  NOW,
  object,
  quota,
  snapshotOf,
  statefulSet,
  storageClass,
} from "@/test/builders";
import { finish } from "@/test/finish";
import { mutated } from "@/test/mutated";
import { codes, finding, outcomes, preview } from "@/test/previews";
import { Dice } from "@/test/random-clusters/dice";
import { whatIf } from "@/test/what-ifs";
import { placeManifests } from "./snapshot-manifests";

const base = () => cluster(nodes("a", "b"), deployment("web", ["a", "b"]));
const applying = (...apply: object[]) => whatIf(base(), { assume: { apply } });

test("an added node takes pods, is marked, and is not in the cluster afterwards", () => {
  const state = cluster(nodes("a", "b"), deployment("web", ["a", "b"], { cpu: 3 }));
  const result = whatIf(state, { assume: { addNodes: [{ like: "b" }] } });
  expect([result.verdict, result.whatIf?.summary]).toEqual(["safe", "What if there were 1 more node like b?"]);
  expect(result.loads.filter(({ added }) => added)).toMatchObject([{ added: "supposed", after: { pods: 1 } }]);
  expect([state.all("Node").length, preview(state).verdict]).toEqual([2, "risky"]);
  expect(() => whatIf(state, { assume: { addNodes: [{ like: "z" }] } })).toThrow('no node "z"');
});

describe("applied manifests", () => {
  test("are placed, so a new budget blocks", () => {
    const list = {
      apiVersion: "v1",
      kind: "List",
      items: [deployment("new", ["", ""]), budget("new", { maxUnavailable: 0 })],
    };
    expect(applying(list)).toMatchObject({
      verdict: "blocked",
      whatIf: { changes: ["Creates PodDisruptionBudget default/new", "Creates Deployment default/new"] },
    });
  });

  test("roll a workload only if its template has changed", () => {
    expect(applying(deployment("web", ["", ""])).whatIf?.changes).toEqual([
      "Deployment default/web is like that already",
    ]);
    expect(applying(deployment("web", ["", "", ""])).whatIf).toMatchObject({
      changes: ["Replaces Deployment default/web"],
      applied: false,
    });
    const larger = applying(deployment("web", ["", ""], { cpu: 3 }));
    expect([larger.whatIf?.changes, outcomes(larger)]).toEqual([
      ["Replaces Deployment default/web, and rolls its pods"],
      ["pending"],
    ]);
  });

  test("that cannot roll out are a risk", () => {
    expect(codes(applying(deployment("web", ["", ""], { cpu: 9 })))).toContain("risk not-rolled-out");
    expect(codes(applying(quota("none", { pods: 2 }), deployment("new", [""])))).toContain("risk not-rolled-out");
  });

  test("are not blamed for a replica that was sick before", () => {
    const state = cluster(nodes("a", "b"), deployment("web", ["a", "b"], { unready: [1] }));
    expect(codes(whatIf(state, { assume: { apply: [deployment("web", ["", "", ""])] } }))).not.toContain(
      "risk not-rolled-out",
    );
  });

  test("keep the live replicas where they name none, within an autoscaler's bounds", () => {
    const { spec, ...web } = deployment("web", []);
    const unscaled = { ...web, spec: { ...spec, replicas: undefined } };
    const bounds = { scaleTargetRef: { kind: "Deployment", name: "web" }, minReplicas: 4, maxReplicas: 9 };
    const scaler = object(["autoscaling/v2", "HorizontalPodAutoscaler"], "web", { spec: bounds });
    expect([applying(unscaled), applying(scaler, unscaled)].map(({ workloads }) => workloads[0]?.readyNow)).toEqual([
      2, 4,
    ]);
  });

  test("give a DaemonSet its share of each node", () => {
    expect(outcomes(applying(daemonSet("agent", { cpu: "3850m" })))).toEqual(["pending", "stays"]);
  });

  test("tie a new StatefulSet's disk to the zone where its member lands", () => {
    const isDefault = { metadata: { annotations: { "storageclass.kubernetes.io/is-default-class": "true" } } };
    const state = cluster(node("a", { zone: "east" }), node("b", { zone: "west" }), storageClass("disk", isDefault));
    const result = whatIf(state, { assume: { apply: [statefulSet("db", [""], { claimTemplate: "data" })] } });
    expect(finding(result, "stranded").remedy).toContain("east");
  });

  test("are passed over only where they have no bearing, and else refused by name", () => {
    const secret = object(["v1", "Secret"], "key", {});
    expect(applying(secret).whatIf?.ignored).toEqual(["Secret key"]);
    expect(() => applying(object(["argoproj.io/v1alpha1", "Rollout"], "shop", {}))).toThrow("Rollout shop");
    expect(() => applying({ ...budget("web", {}), apiVersion: "policy/v1beta1" })).toThrow("policy/v1beta1");
    expect(() => applying(object(["postgresql.cnpg.io/v1", "Cluster"], "db", {}))).toThrow("Cluster db");
    expect(() => applying(node("c"))).toThrow("--add-node");
    expect(() => applying({ ...secret, spec: JSON.parse(`${"[".repeat(200)}${"]".repeat(200)}`) })).toThrow("nested");
    expect(() => applying({ kind: "Deployment" })).toThrow("Manifest 1");
  });

  test("travel without their secrets, and mean the same", () => {
    const container = { env: [{ name: "KEY", value: "hunter2" }], args: ["hunter2"] };
    const web = deployment("web", ["", ""], {
      cpu: 3,
      labels: { env: "prod" },
      annotations: { key: "hunter2" },
      container,
    });
    const sent = withoutSecrets([web, object(["v1", "Secret"], "key", { stringData: { key: "hunter2" } })]);
    expect(JSON.stringify(sent)).not.toContain("hunter2");
    expect(applying(...sent).findings).toEqual(applying(web).findings);
  });

  test("that are damaged at random give a preview or a refusal", () => {
    const samples = [
      deployment("web", ["", ""]),
      statefulSet("db", [""], { claimTemplate: "data" }),
      job("once", [""]),
      daemonSet("agent"),
      budget("web", { minAvailable: "50%" }),
      quota("q", { pods: 9 }),
    ];
    const state = base();
    const results = Array.from({ length: 400 }, (_, seed) => {
      const dice = new Dice(seed);
      const manifest = mutated(dice.pick(samples), dice);
      try {
        return whatIf(state, { assume: { apply: [{ kind: "List", items: [manifest] }] } }).verdict;
      } catch (error) {
        expect(isSluiceError(error) ? error.code : error, JSON.stringify(manifest)).toBe("invalid");
        return "refused";
      }
    });
    expect(results).toEqual(expect.arrayContaining(["safe", "refused"]));
  });
});

describe("manifests inside a snapshot", () => {
  const dump = snapshotOf(nodes("a", "b"), deployment("web", ["a", "b"])).items;
  const placed = (...appended: object[]) => finish(placeManifests(stateOf([...dump, ...appended]), NOW));

  test("are placed, so their budget blocks", () => {
    expect(preview(placed(deployment("new", ["", ""]), budget("new", { maxUnavailable: 0 }))).verdict).toBe("blocked");
  });

  test("replace their namesake, whose pods roll", () => {
    const requests = placed(deployment("web", ["", ""], { cpu: 1 }))
      .all("Pod")
      .map(({ spec }) => spec.requests.cpu);
    expect(requests).toEqual([1000, 1000]);
  });

  test("leave a plain dump as it is", () => {
    const state = stateOf(dump);
    expect(finish(placeManifests(state, NOW))).toBe(state);
  });
});

describe("a loss", () => {
  const losing = (...parts: Parameters<typeof cluster>) =>
    whatIf(cluster(nodes("a", "b", "c"), ...parts), { nodes: ["a", "b"], assume: { lose: true } });

  test("takes down what a drain would move, whatever its budget", () => {
    const web = [deployment("web", ["a", "b"]), budget("web", { minAvailable: 1 })];
    expect(preview(cluster(nodes("a", "b", "c"), web), { nodes: ["a", "b"] }).verdict).toBe("safe");
    expect(codes(losing(web))).toContain("risk outage");
  });

  test("of a StatefulSet's majority is a risk, and of a minority is not", () => {
    expect(codes(losing(statefulSet("db", ["a", "b", "c"])))).toContain("risk quorum-lost");
    expect(losing(statefulSet("db", ["a", "c", "c"]), budget("db", { maxUnavailable: 0 })).verdict).toBe("safe");
  });
});
