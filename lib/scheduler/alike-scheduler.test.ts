import { expect, test } from "vitest";
import { podWith } from "@/lib/cluster/pods";
import { replacementFor } from "@/lib/cluster/replacement";
import { Dice } from "@/test/random-clusters/dice";
import { randomCluster } from "@/test/random-clusters/random-cluster";
import { cluster } from "@/test/builders";
import { AlikeScheduler } from "./alike-scheduler";
import { replicasByNode } from "./replica-counts";
import { schedule, type Decision } from "./schedule";
import { countByNode } from "./spread";

const told = (decision: Decision) =>
  decision.outcome === "placed" ? decision : { ...decision, tally: decision.tally.message() };

test("a crowd of replicas gets the decisions, and has the counts, that a search for each would find", () => {
  let repeated = 0;
  for (let seed = 1; seed <= 30; seed++) {
    const state = cluster(randomCluster(seed).manifests).fork();
    const models = state.all("Pod").flatMap((pod) => replacementFor(state, pod) ?? []);
    const dice = new Dice(seed);
    const crowd = dice.picks(dice.picks(models, 3), 40);
    const [scheduler, decisions] = [new AlikeScheduler(state, seed), new Set<Decision>()];
    for (const [index, model] of crowd.entries()) {
      const pod = podWith(model, { key: `${model.key}-${index}`, uid: `new-${index}`, node: undefined });
      const decision = scheduler.decide(pod);
      expect(told(decision), `seed ${seed}`).toEqual(told(schedule(state, pod, seed)));
      if (decision.outcome === "placed") state.put(podWith(pod, { node: decision.node }));
      decisions.add(decision);
      const replicas = state.all("Pod").filter(({ owner }) => owner?.uid === pod.owner!.uid);
      expect(replicasByNode(state, pod.owner!.uid, [])).toEqual(countByNode(replicas));
    }
    repeated += crowd.length - decisions.size;
  }
  expect(repeated).toBeGreaterThan(100);
});
