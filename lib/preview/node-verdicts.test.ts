import { expect, test } from "vitest";
import { optionsSchema } from "@/lib/api/options";
import type { CheckEntry } from "@/lib/api/preview";
import { nodesByName } from "@/lib/cluster/nodes";
import type { ClusterObject, Kind, Pod } from "@/lib/cluster/objects";
import { podsOn, podWith } from "@/lib/cluster/pods";
import type { ClusterState } from "@/lib/cluster/state";
import { apart, budget, cluster, deployment, node, NOW, pod, podOf, podsOf, spread } from "@/test/builders";
import { finish } from "@/test/finish";
import { checkWith } from "@/test/previews";
import { randomOptions } from "@/test/random-clusters/random-options";
import { Dice } from "@/test/random-clusters/dice";
import { randomCluster } from "@/test/random-clusters/random-cluster";
import { NodeVerdicts } from "./node-verdicts";

/** Returns a function that brings the verdicts up to date, and says which nodes that took. */
function following(state: ClusterState, only?: readonly string[], options = optionsSchema.parse({})) {
  const verdicts = new NodeVerdicts(options);
  const entries = new Map<string, CheckEntry>();
  state.subscribe((change) => verdicts.notice(change));
  const update = (now = NOW): string[] => {
    const { outdated, unchecked } = finish(verdicts.due(state, now));
    const due = [...unchecked, ...outdated].filter((name) => only?.includes(name) ?? true);
    for (const name of due) entries.set(name, finish(verdicts.check(state, name, { now })));
    return due.sort();
  };
  update();
  return { entries, update };
}

const names = (count: number): string[] => Array.from({ length: count }, (_, index) => `n${index + 10}`);
const NODES = names(20).map((name) => node(name));

test("a pod's change outdates only the nodes of its workload", () => {
  const apps = [deployment("web", ["n10", "n11"]), deployment("api", ["n12", "n13"])];
  const state = cluster(NODES, apps, budget("web", { minAvailable: 1 }));
  const { entries, update } = following(state);
  expect(update()).toEqual([]);
  state.put(podWith(podsOn(state, "n10")[0]!, { ready: false }));
  expect(update()).toEqual(["n10", "n11"]);
  expect(entries.get("n11")?.verdict).toBe("blocked");
});

test("pods that come elsewhere outdate a verdict once they take the room that it counted on", () => {
  const state = cluster(NODES, deployment("web", ["n10", "n11"], { cpu: 2 }));
  const { entries, update } = following(state);
  const fill = (name: string, cpu: number): void =>
    state.put(podOf(cluster(node(name), pod(`filler-${name}`, name, { cpu })), `filler-${name}`));
  fill("n12", 1);
  expect(update()).toEqual(["n12"]);
  for (const name of names(20).slice(2)) fill(name, 3);
  fill("n11", 1);
  update();
  expect(entries.get("n10")?.verdict).toBe("risky");
});

test("no verdict is kept for more than five minutes", () => {
  const state = cluster(NODES);
  expect(following(state).update(NOW + 301_000)).toEqual(names(20));
});

/** A random cluster with nodes to spare and plain apps, so that some pods are routine and some are simulated. */
function busyCluster(seed: number, dice: Dice) {
  const { manifests, drain } = randomCluster(seed);
  // Beyond 100 nodes, the scheduler looks at a sample.
  const spare = names(seed % 3 === 0 ? dice.between(9, 13) : 101);
  const hosts = spare.slice(0, 3);
  const apps = [{}, apart("b"), spread("c")].map((spec, index) => {
    const app = "abc".charAt(index);
    return [
      deployment(app, dice.shuffled(hosts).slice(0, dice.between(2, 3)), { spec, cpu: dice.between(1, 2) }),
      dice.chance(50) ? budget(app, { maxUnavailable: 1 }) : [],
    ];
  });
  const nodes = spare.map((name) => node(name, { zone: dice.pick(["east", "west"]) }));
  return { state: cluster(manifests, nodes, apps), watched: [...hosts, drain[0]] };
}

const KINDS: Kind[] = [
  "Pod",
  "Node",
  "PodDisruptionBudget",
  "ReplicaSet",
  "Deployment",
  "StatefulSet",
  "Service",
  "PersistentVolumeClaim",
  "PersistentVolume",
  "ResourceQuota",
  "PriorityClass",
];

function changeSomething(state: ClusterState, dice: Dice, removed: ClusterObject[]): void {
  const host = dice.pick(nodesByName(state).slice(0, 12));
  const some = dice.pick([...state.all("Pod"), ...podsOf(state, "a"), ...podsOf(state, "b")]) as Pod | undefined;
  const object = dice.pick(state.all(dice.pick(KINDS))) as ClusterObject | undefined;
  const fill = (name: string): void => {
    const filler = `filler-${name}`;
    state.put(podOf(cluster(node(name), pod(filler, name, { cpu: dice.between(2, 4) })), filler));
  };
  dice.pick([
    () => some && state.put(podWith(some, { ready: !some.ready })),
    () => some && state.put(podWith(some, { deletedAt: NOW + 5000 })),
    () => some && state.put(podWith(some, { node: host.name })),
    () => some && state.put(podWith(some, { node: undefined, phase: "Pending", ready: false })),
    () => some && state.put(podWith(some, { labels: { app: dice.pick(["a", "b", "c"]) } })),
    () => fill(host.name),
    () =>
      nodesByName(state).forEach(
        ({ name }) => dice.chance(97) && !podsOn(state, name).some(({ owner }) => owner) && fill(name),
      ),
    () => state.put({ ...host, unschedulable: !host.unschedulable }),
    () => state.put({ ...host, labels: { ...host.labels, "topology.kubernetes.io/zone": "north" } }),
    () => object && removed.push(object) && state.remove(object.kind, object.key),
    () => removed.splice(0).forEach((one) => state.put(one)),
  ])();
}

test("after any change, the verdicts that are kept are those of a full computation", () => {
  let [kept, turned] = [0, 0];
  for (let seed = 1; seed <= 12; seed++) {
    const dice = new Dice(seed);
    const { state, watched } = busyCluster(seed, dice);
    // Dice of their own, so that a new option does not deal other changes.
    const options = randomOptions(new Dice(seed), "check", seed % 2);
    const { entries, update } = following(state, watched, options);
    const removed: ClusterObject[] = [];
    for (let round = 1; round <= 6; round++) {
      const before = new Map(entries);
      for (let changes = dice.between(1, 2); changes > 0; changes--) changeSomething(state, dice, removed);
      const checked = update();
      for (const name of watched.filter((name) => state.get("Node", name))) {
        expect(entries.get(name), `seed ${seed}, round ${round}`).toEqual(checkWith(state, [name], options));
        kept += Number(!checked.includes(name));
        turned += Number(entries.get(name)?.verdict !== before.get(name)?.verdict);
      }
    }
  }
  expect(kept).toBeGreaterThan(60);
  expect(turned).toBeGreaterThan(15);
});
