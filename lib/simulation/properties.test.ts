import { expect, test } from "vitest";
import { budgetStatus } from "@/lib/cluster/budgets";
import { requestedOn } from "@/lib/cluster/nodes";
import { isServing, isTerminating, selecting } from "@/lib/cluster/pods";
import { stateOf } from "@/lib/kube/objects/convert";
import { cluster, snapshotOf } from "@/test/builders";
import { randomCluster } from "@/test/random-clusters/random-cluster";
import { SimulatedDrain } from "@/test/simulated-drain";

const CLUSTERS = Array.from({ length: 120 }, (_, seed) => ({ ...randomCluster(seed, 2 + (seed % 7)), seed }));

test("a drain comes to rest, overfills no node and overspends no budget", () => {
  const checked = { placements: 0, budgets: 0 };
  for (const { seed, manifests, drain } of CLUSTERS) {
    const simulation = new SimulatedDrain(cluster(manifests), { seed });
    const { state } = simulation;
    state.subscribe(({ before, after }) => {
      if (after?.kind !== "Pod" || !after.node) return;
      const was = before?.kind === "Pod" ? before : undefined;
      if (!was?.node) {
        checked.placements += 1;
        for (const [name, amount] of Object.entries({ ...after.spec.requests, pods: 1 })) {
          const allocatable = state.get("Node", after.node)?.allocatable[name] ?? 0;
          if (amount > 0)
            expect(requestedOn(state, after.node)[name], `${name} in cluster ${seed}`).toBeLessThanOrEqual(allocatable);
        }
      } else if (isServing(was) && isTerminating(after) && simulation.events("deleted").at(-1)?.cause === "evicted") {
        for (const budget of selecting(state, "PodDisruptionBudget", after)) {
          checked.budgets += 1;
          const { currentHealthy, desiredHealthy } = budgetStatus(state, budget);
          expect(currentHealthy, `${budget.name} in cluster ${seed}`).toBeGreaterThanOrEqual(desiredHealthy);
        }
      }
    });
    simulation.drain(...drain);
  }
  expect(Math.min(checked.placements, checked.budgets)).toBeGreaterThan(50);
});

test("the trace depends neither on the order of the objects nor on their UIDs", () => {
  for (const { seed, manifests, drain } of CLUSTERS.slice(0, 40)) {
    const { items } = snapshotOf(manifests);
    const renamed = JSON.parse(JSON.stringify(items), (key, value) =>
      key === "uid" ? [...value].reverse().join("") : value,
    );
    const [first, second] = [items, renamed.reverse()].map((objects) => {
      const simulation = new SimulatedDrain(stateOf(objects), { seed: seed % 3 });
      simulation.drain(...drain);
      return simulation.trace.map(({ at, type, pod }) => `${at} ${type} ${pod.key} ${pod.node}`);
    });
    expect(second, `cluster ${seed}`).toEqual(first);
  }
});
