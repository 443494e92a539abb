import { expect, test } from "vitest";
import { areAlike } from "@/lib/cluster/alike";
import { podsOn, podWith } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { budget, cluster, deployment, node, service } from "@/test/builders";
import { Dice } from "@/test/random-clusters/dice";
import { randomCluster } from "@/test/random-clusters/random-cluster";
import { randomOptions } from "@/test/random-clusters/random-options";
import { whatIf } from "@/test/what-ifs";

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

/** The same cluster, in which no two pods count as alike. */
function oneByOne(state: ClusterState): ClusterState {
  for (const pod of state.all("Pod").slice()) state.put(podWith(pod, { labels: { ...pod.labels } }));
  return state;
}

const alikeOn = (state: ClusterState, name: string) =>
  podsOn(state, name).filter((pod, index, pods) => pods.slice(0, index).some((other) => areAlike(pod, other))).length;

test("a preview that judges alike replicas once is the same as one that judges each", () => {
  const verdicts = new Set<string>();
  let alike = 0;
  for (let seed = 1; seed <= 12; seed++) {
    const dice = new Dice(seed);
    const { state, drain } = crowded(seed, dice);
    const options = { ...randomOptions(dice, "preview", seed % 3), force: true, deleteEmptyDirData: true };
    const once = whatIf(state, { nodes: drain, options });
    alike += alikeOn(state, drain[0]);
    expect(whatIf(oneByOne(state), { nodes: drain, options }), `seed ${seed}`).toEqual(once);
    expect(alikeOn(state, drain[0])).toBe(0);
    verdicts.add(once.verdict);
  }
  expect([...verdicts]).toEqual(expect.arrayContaining(["blocked", "risky"]));
  expect(alike).toBeGreaterThan(40);
});
