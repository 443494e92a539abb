import { expect, test } from "vitest";
import { optionsSchema } from "@/lib/api/options";
import { podsOn } from "@/lib/cluster/pods";
import { budget, cluster, deployment, node, NOW } from "@/test/builders";
import { check, preview } from "@/test/previews";
import { Dice } from "@/test/random-clusters/dice";
import { randomCluster } from "@/test/random-clusters/random-cluster";
import { routinePods } from "./routine";

/** The shortcut applies only where pods have many nodes to choose from, so each cluster gets some, and plain apps. */
function roomyCluster(seed: number) {
  const { manifests, drain } = randomCluster(seed);
  const dice = new Dice(seed);
  const spare = Array.from({ length: dice.between(14, 30) }, (_, index) => `spare-${index}`);
  const plain = ["one", "two", "three"].map((app) => [
    deployment(app, [drain[0], ...dice.picks([drain[0], ...spare], dice.between(0, 3))]),
    dice.chance(40) ? budget(app, { minAvailable: dice.between(1, 3) }) : [],
  ]);
  const nodes = spare.map((name) => node(name, { zone: dice.pick(["east", "west"]) }));
  return { state: cluster(manifests, nodes, plain), name: drain[0] };
}

test("a verdict that leaves routine pods out has the alarms of the full preview", () => {
  const options = optionsSchema.parse({ force: true, deleteEmptyDirData: true });
  let shortened = 0;
  for (let seed = 1; seed <= 60; seed++) {
    const { state, name } = roomyCluster(seed);
    const question = { state, nodes: [name], options, config: { now: NOW } };
    shortened += Number(routinePods(question, state.get("Node", name)!, podsOn(state, name)).length > 0);
    const alarms = preview(state, { ...options, nodes: [name] }).findings.filter(({ severity }) => severity !== "info");
    expect(
      check(state, name).findings.map(({ id }) => id),
      `seed ${seed}`,
    ).toEqual(alarms.map(({ id }) => id));
  }
  expect(shortened).toBeGreaterThan(30);
});
