import { expect, test, vi } from "vitest";
import type { Pod } from "@/lib/cluster/objects";
import { budget, cluster, deployment, node, service } from "@/test/builders";
import { Dice } from "@/test/random-clusters/dice";
import { randomCluster } from "@/test/random-clusters/random-cluster";
import { randomOptions } from "@/test/random-clusters/random-options";
import { whatIf } from "@/test/what-ifs";

const likeness = vi.hoisted(() => ({ isUsed: true, pairs: 0 }));

vi.mock("@/lib/cluster/alike", async (original) => {
  const { areAlike } = await original<typeof import("@/lib/cluster/alike")>();
  return { areAlike: (one: Pod, other: Pod) => likeness.isUsed && areAlike(one, other) && ++likeness.pairs > 0 };
});

/** Several replicas of each app on the nodes that are drained, with and without room, a budget and a probe. */
function crowded(seed: number, dice: Dice) {
  const { manifests, drain } = randomCluster(seed);
  const apps = ["many", "more"].map((app) => [
    deployment(app, [...dice.picks(drain, dice.between(3, 7)), ...dice.picks(["spare"], dice.between(0, 3))], {
      cpu: dice.pick(["1m", "1m", "400m"]),
      container: dice.pick([undefined, { readinessProbe: null }]),
      spec: dice.pick([{}, { priority: 2_000_000_000 }, { nodeSelector: { spare: "" } }]),
    }),
    dice.chance(60) ? budget(app, { maxUnavailable: dice.between(0, 3) }) : [],
    dice.chance(50) ? service(app) : [],
  ]);
  return { state: cluster(manifests, node("spare", { cpu: 2, labels: { spare: "" } }), apps), drain };
}

const tooMany = (dice: Dice) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "supposed", namespace: "default" },
  spec: {
    replicas: dice.between(5, 12),
    selector: { matchLabels: { app: "supposed" } },
    template: {
      metadata: { labels: { app: "supposed" } },
      spec: {
        nodeSelector: { spare: "" },
        containers: [{ name: "app", image: "app", resources: { requests: { cpu: "500m" } } }],
      },
    },
  },
});

test("a preview that judges alike replicas once is the same as one that judges each", () => {
  const verdicts = new Set<string>();
  for (let seed = 1; seed <= 24; seed++) {
    const dice = new Dice(seed);
    const { state, drain } = crowded(seed, dice);
    const options = { ...randomOptions(dice, "preview", seed % 3), force: true, deleteEmptyDirData: true };
    const request = { nodes: drain, options, assume: seed % 4 ? undefined : { apply: [tooMany(dice)] } };
    const [once, each] = [true, false].map((isUsed) => {
      likeness.isUsed = isUsed;
      return whatIf(state, request);
    });
    expect(once, `seed ${seed}`).toEqual(each);
    verdicts.add(once.verdict);
  }
  expect(verdicts).toContain("blocked");
  expect(verdicts).toContain("risky");
  expect(likeness.pairs).toBeGreaterThan(5000);
});
