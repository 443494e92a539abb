import { expect, test } from "vitest";
import { OPTION_NAMES } from "@/lib/api/options";
import { podsOn } from "@/lib/cluster/pods";
import { budget, cluster, deployment, node, nodes, NOW, service } from "@/test/builders";
import { check, checkWith, preview } from "@/test/previews";
import { Dice } from "@/test/random-clusters/dice";
import { LIVE_RULES, randomCluster } from "@/test/random-clusters/random-cluster";
import { randomOptions } from "@/test/random-clusters/random-options";
import { scenarioOf } from "../scenario";
import { routinePods } from "./routine";

const GRAVITY = ["safe", "risky", "blocked"];
const asChecked = { force: true, deleteEmptyDirData: true, roll: false };
const eachOption = (seed: number) => OPTION_NAMES[seed % OPTION_NAMES.length];

/** Shortcuts apply only where pods have many nodes to choose from, so each cluster gets some, and plain apps. */
function roomyCluster(seed: number, dice: Dice) {
  const { manifests, drain } = seed % 3 ? randomCluster(seed) : { manifests: nodes("own"), drain: ["own"] };
  const spare = Array.from({ length: dice.between(14, 30) }, (_, index) => `spare-${index}`);
  const plain = ["web", "two", "three"].map((app) => [
    deployment(app, [drain[0], ...dice.picks([drain[0], ...spare], dice.between(0, 3))], {
      emptyDir: dice.pick([undefined, undefined, "/tmp", "/data"]),
    }),
    dice.chance(40) ? budget(app, { minAvailable: dice.between(1, 3) }) : [],
    dice.chance(40) ? service(app) : [],
  ]);
  const others = spare.map((name) => node(name, { zone: dice.pick(["east", "west"]) }));
  return { state: cluster(manifests, others, plain), name: drain[0], spare };
}

test("under every option, a node's verdict has the alarms of its full preview", () => {
  let shortened = 0;
  for (let seed = 1; seed <= 3 * OPTION_NAMES.length; seed++) {
    const dice = new Dice(seed);
    const { state, name } = roomyCluster(seed, dice);
    const options = { ...randomOptions(dice, "check", seed % 2, eachOption(seed)), ...asChecked };
    const question = { ...scenarioOf({ nodes: [name], options }, { now: NOW }), state };
    shortened += Number(routinePods(question, state.get("Node", name)!, podsOn(state, name)).length > 0);
    const alarms = preview(state, { ...options, nodes: [name] }).findings.filter(({ severity }) => severity !== "info");
    const ids = checkWith(state, [name], options).findings.map(({ id }) => id);
    expect(ids, `seed ${seed}`).toEqual(alarms.map(({ id }) => id));
  }
  expect(shortened).toBeGreaterThan(25);
});

test("under every option, a large zone's verdict is no more lenient than its full preview", () => {
  const verdicts = new Set<string>();
  for (let seed = 1; seed <= OPTION_NAMES.length; seed++) {
    const dice = new Dice(seed);
    const { state, name, spare } = roomyCluster(seed, dice);
    const zone = dice.shuffled([name, ...spare.slice(0, 11)]);
    const options = { ...randomOptions(dice, "check", 1, eachOption(seed)), ...asChecked, parallel: zone.length };
    const { verdict } = checkWith(state, zone, options);
    verdicts.add(verdict);
    const full = preview(state, { ...options, nodes: zone }).verdict;
    expect(GRAVITY.indexOf(verdict), `seed ${seed}`).toBeGreaterThanOrEqual(GRAVITY.indexOf(full));
  }
  expect(verdicts.size).toBe(3);
});

test("a roll is no more lenient for moving hundreds of pods that take no room", () => {
  // The one slot of node-d goes either to node-affinity, which has no other place once node-a is away, or to pod-slots.
  const { manifests } = randomCluster(9020, { also: [LIVE_RULES] });
  const on = (name: string) => Array.from({ length: 105 }, () => name);
  const apart = { tolerations: [{ key: "apart" }], nodeSelector: { apart: "" } };
  const own = ["x", "y", "z"].map((name) =>
    node(name, { pods: 300, labels: { apart: "" }, taints: [{ key: "apart", effect: "NoSchedule" }] }),
  );
  const state = cluster(manifests, own, deployment("many", [...on("x"), ...on("y")], { cpu: "1m", spec: apart }));
  const roll = { ...asChecked, roll: true, order: "given" as const };
  const short = ["node-b", "node-a"];
  expect(preview(state, { ...roll, nodes: short }).verdict).not.toBe("safe");
  expect(preview(state, { ...roll, nodes: [...short, "x", "y"] }).verdict).toBe(
    preview(state, { ...roll, nodes: short }).verdict,
  );
});

test("a zone that is blocked on its first nodes is not played to its end", () => {
  const zone = Array.from({ length: 250 }, (_, index) => `node-${index}`);
  const held = [deployment("db", ["node-3"]), budget("db", { minAvailable: 1 })];
  const state = cluster(nodes(...zone, "other"), deployment("web", zone, { cpu: "1m" }), held);
  expect(check(state, ...zone)).toMatchObject({
    verdict: "blocked",
    headline: "blocked by budget db, on its first 4 nodes",
  });
});
