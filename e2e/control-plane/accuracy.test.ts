import { afterAll, beforeAll, describe, test } from "vitest";
import { predict, takeSnapshot } from "@/e2e/support/live-preview";
import { drainForReal } from "@/e2e/support/oracle";
import { startSandboxPool, type SandboxPool } from "@/e2e/support/sandbox-pool";
import { sluiceDrain } from "@/e2e/support/sluice-drain";
import { optionsSchema } from "@/lib/api/options";
import type { Preview } from "@/lib/api/preview";
import { timestamp } from "@/lib/sample/statuses";
import { until } from "@/sandbox/until";
import { budget, node, nodes, statefulSet } from "@/test/builders";
import { determinedClusters } from "@/test/random-clusters/random-cluster";
import { SCENARIOS } from "@/test/scenarios/scenarios";

let pool: SandboxPool;
beforeAll(async () => void (pool = await startSandboxPool(3)));
afterAll(() => pool?.stop());

/** A live finding's message also quotes the API server. */
const substanceOf = ({ verdict, pods, findings, workloads, loads }: Preview) => ({
  verdict,
  pods,
  findings: findings.map(({ id }) => id),
  workloads,
  loads,
});

describe.concurrent("the live preview, a snapshot's and a real drain agree", () => {
  test.for(SCENARIOS.map((each) => [each.about, each] as const))(
    "%s",
    ([, { parts, drain = ["a"], admission, verdict, pods }], { expect }) =>
      pool.use(async (sandbox) => {
        await sandbox.load(parts);
        const live = await predict({ kubeconfig: sandbox.kubeconfig }, drain);
        const offline = await predict({ snapshot: await takeSnapshot(sandbox) }, drain);
        const { harms, ...observed } = await drainForReal(sandbox, drain);

        expect(observed, JSON.stringify(harms)).toEqual({ verdict, pods });
        expect(live.result).toEqual(observed);
        if (admission) expect(offline.preview.verdict).toBe("safe");
        else expect(substanceOf(offline.preview)).toEqual(substanceOf(live.preview));
      }),
  );
});

describe.concurrent("the preview foretells the real drain of a random cluster", () => {
  test.for(determinedClusters(16))("seed $seed", ({ manifests, drain }, { expect }) =>
    pool.use(async (sandbox) => {
      await sandbox.load(manifests);
      const { result } = await predict({ kubeconfig: sandbox.kubeconfig }, drain);
      const { harms, ...observed } = await drainForReal(sandbox, drain);
      expect(result, JSON.stringify(harms)).toEqual(observed);
    }),
  );
});

describe.concurrent("a drain that waits on a controller's clock is not blocked", () => {
  test("a budget still counts the eviction of a member's namesake", ({ expect }) =>
    pool.use(async (sandbox) => {
      const { api, kubeconfig } = sandbox;
      await sandbox.load([nodes("a", "b"), statefulSet("db", ["a", "b"]), budget("db", { maxUnavailable: 1 })]);
      const path = "/apis/policy/v1/namespaces/default/poddisruptionbudgets/db";
      // The controller forgets it after two minutes.
      const evictedAt = timestamp(Date.now() - 95_000);
      await api.patch(`${path}/status`, { status: { disruptedPods: { "db-1": evictedAt } } });
      await until("the budget to be spent", async () => (await api.get(path)).status?.disruptionsAllowed === 0);
      const { result } = await predict({ kubeconfig }, { nodes: ["a"], options: optionsSchema.parse({}) });
      const observed = await drainForReal(sandbox, ["a"], sluiceDrain({}));
      expect([result.verdict, observed.verdict]).toEqual(["safe", "safe"]);
    }));

  test("the garbage collector removes the pods of a node that is out of service", ({ expect }) =>
    pool.use(async (sandbox) => {
      await sandbox.load([node("a", { dead: true }), node("b"), statefulSet("db", ["a"])]);
      const { pods } = await drainForReal(sandbox, ["a"], sluiceDrain({ poweredOff: true }));
      expect(pods).toEqual({ db: { moves: 1 } });
    }));
});
