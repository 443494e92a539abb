import { expect, test } from "vitest";
import { optionsSchema } from "@/lib/api/options";
import type { ClusterState } from "@/lib/cluster/state";
import { budget, cluster, deployment, nodes, NOW } from "@/test/builders";
import { finish } from "@/test/finish";
import { check, codes, preview } from "@/test/previews";
import { randomCluster } from "@/test/random-clusters/random-cluster";
import { checkInTurn } from "../check";

const options = optionsSchema.parse({ force: true, deleteEmptyDirData: true });
const inTurn = (state: ClusterState, nodes: readonly string[]) =>
  finish(checkInTurn("zone", { state, nodes, options, config: { now: NOW } }));

test("nodes that are simulated in turn are safe only where their whole drain is", () => {
  const verdicts = new Set<string>();
  for (let seed = 1; seed <= 120; seed++) {
    const { manifests, drain } = randomCluster(seed);
    if (drain.length < 2) continue;
    const state = cluster(manifests);
    const { verdict } = inTurn(state, drain);
    verdicts.add(verdict);
    if (verdict === "safe")
      expect(preview(state, { ...options, nodes: [...drain] }).verdict, `seed ${seed}`).toBe("safe");
  }
  expect(verdicts.size).toBe(3);
});

test("room that an earlier node's pods took is gone, and the nodes still to come have none", () => {
  const state = cluster(nodes("a", "b", "c"), deployment("web", ["a", "b", "c"], { cpu: 2 }));
  expect([check(state, "a").verdict, ...codes(inTurn(state, ["a", "b"]))]).toEqual(["safe", "risk stranded"]);
});

test("a pod that lands on a node which was emptied before has returned", () => {
  const spec = { tolerations: [{ operator: "Exists" }] };
  const state = cluster(nodes("a", "b"), deployment("web", ["b", "b"], { spec }));
  expect(codes(inTurn(state, ["a", "b"]))).toEqual(["risk returns"]);
});

test("a zone of any size gets a verdict, which names the node where it stops", () => {
  const zone = Array.from({ length: 250 }, (_, index) => `node-${index}`);
  const held = [deployment("db", ["node-3"]), budget("db", { minAvailable: 1 })];
  const state = cluster(nodes(...zone, "other"), deployment("web", zone, { cpu: "1m" }), held);
  expect(check(state, ...zone)).toMatchObject({
    verdict: "blocked",
    headline: expect.stringContaining("first on node-3"),
  });
});
