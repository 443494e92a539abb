/** Random pods, one at a time, go to the model and to the real scheduler. A larger run: ROUNDS=40. */
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { Pod } from "@/lib/cluster/objects";
import type { ClusterState } from "@/lib/cluster/state";
import { stateOf } from "@/lib/kube/objects/convert";
import { conditionOf, type Json, type Manifest } from "@/lib/sample/manifest";
import { Fit } from "@/lib/scheduler/filters";
import type { Site } from "@/lib/scheduler/plugin";
import { schedule } from "@/lib/scheduler/schedule";
import { bestNodes } from "@/lib/scheduler/scores";
import { surveyOf } from "@/lib/scheduler/survey";
import { NODES, PODS } from "@/sandbox/paths";
import { hasStarted } from "@/sandbox/pods";
import { startSandbox, type Sandbox } from "@/sandbox/sandbox";
import { until } from "@/sandbox/until";
import { uidOf } from "@/sandbox/watch";
import { budget, HOSTNAME, namespace, node, pod, priorityClass, service, UNSCHEDULED, ZONE } from "@/test/builders";
import { Dice } from "@/test/random-clusters/dice";

const ROUNDS = Number(process.env.ROUNDS ?? 2);
const PODS_A_ROUND = 40;
const APPS = ["web", "db", "cache"];
const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

let sandbox: Sandbox;
beforeAll(async () => void (sandbox = await startSandbox({ startMs: 0, stopMs: 100 })));
afterAll(() => sandbox.stop());

function randomNode(dice: Dice, name: string): Manifest {
  return node(name, {
    cpu: dice.pick([2, 4, 4]),
    memory: dice.pick(["4Gi", "8Gi"]),
    zone: dice.pick(["east", "east", "west", "west", "north", undefined]),
    labels: { gen: `${dice.between(1, 3)}` },
    taints: dice.chance(30)
      ? [{ key: "team", value: "ml", effect: dice.pick(["NoSchedule", "PreferNoSchedule"]) }]
      : [],
    unschedulable: dice.chance(15),
  });
}

function randomPod(dice: Dice, name: string): Manifest {
  const maybe = <T>(percent: number, make: () => T): T | undefined => (dice.chance(percent) ? make() : undefined);
  const labelSelector = (): Json => ({ matchLabels: { app: dice.pick(APPS) } });
  const podTerm = (): Json => ({
    labelSelector: labelSelector(),
    topologyKey: dice.pick([HOSTNAME, ZONE]),
    ...maybe(30, () =>
      dice.pick<Json>([
        { namespaces: ["other"] },
        { namespaceSelector: {} },
        { namespaceSelector: { matchLabels: { team: "ml" } } },
        { matchLabelKeys: ["track"] },
        { mismatchLabelKeys: ["track"] },
      ]),
    ),
  });
  const podRules = (percent: number): Json => ({
    [REQUIRED]: maybe(percent, () => [podTerm(), ...(maybe(20, () => [podTerm()]) ?? [])]),
    [PREFERRED]: maybe(20, () => [{ weight: dice.between(1, 100), podAffinityTerm: podTerm() }]),
  });
  const nodeTerm = (): Json => ({
    matchExpressions: [{ key: "gen", operator: dice.pick(["In", "NotIn", "Gt"]), values: [`${dice.between(1, 2)}`] }],
  });
  const constraint = (topologyKey: string): Json => ({
    topologyKey,
    labelSelector: labelSelector(),
    maxSkew: dice.pick([1, 1, 2]),
    nodeTaintsPolicy: dice.pick(["Honor", "Ignore"]),
    nodeAffinityPolicy: dice.pick(["Honor", "Ignore"]),
    matchLabelKeys: maybe(20, () => ["track"]),
    ...dice.pick<Json>([
      { whenUnsatisfiable: "ScheduleAnyway" },
      { whenUnsatisfiable: "DoNotSchedule", minDomains: dice.pick([1, 1, 3]) },
    ]),
  });
  return pod(name, UNSCHEDULED, {
    namespace: dice.pick(["default", "default", "other"]),
    labels: { app: dice.pick(APPS), track: dice.pick(["stable", "canary"]) },
    cpu: `${dice.between(0, 12) * 100}m`,
    memory: `${dice.between(0, 12) * 150}Mi`,
    container: maybe(10, () => ({ resources: null })),
    hostPort: maybe(10, () => 80),
    spec: {
      priorityClassName: maybe(30, () => dice.pick(["middle", "high"])),
      tolerations: maybe(25, () => [dice.pick<Json>([{ operator: "Exists" }, { key: "team", value: "ml" }])]),
      topologySpreadConstraints: maybe(40, () => dice.pick([[ZONE], [HOSTNAME], [ZONE, HOSTNAME]]).map(constraint)),
      affinity: {
        nodeAffinity: {
          [REQUIRED]: maybe(15, () => ({ nodeSelectorTerms: [nodeTerm()] })),
          [PREFERRED]: maybe(15, () => [{ weight: dice.between(1, 100), preference: nodeTerm() }]),
        },
        podAffinity: podRules(12),
        podAntiAffinity: podRules(18),
      },
    },
  });
}

const feasibleFor = (state: ClusterState, newcomer: Pod): Site[] =>
  state
    .all("Node")
    .map(({ name }) => surveyOf(state).site(name)!)
    .filter((site) => !new Fit(state, newcomer).firstRejection(site));

test.each(Array.from({ length: ROUNDS }, (_, seed) => seed))(
  "the model decides as the scheduler does, round %i",
  async (seed) => {
    const { api } = sandbox;
    const dice = new Dice(seed);
    const policies = [namespace("other", { team: "ml" }), service("web"), budget("db", { maxUnavailable: 0 })];
    await sandbox.reset();
    await sandbox.load(
      [..."abcde"].map((name) => randomNode(dice, name)),
      policies,
      priorityClass("middle", 1),
      priorityClass("high", 2),
    );
    const fixtures = [...(await api.list(NODES)), namespace("default"), ...policies];
    const watch = await api.watch(PODS);
    onTestFinished(() => watch.stop());

    for (let index = 0; index < PODS_A_ROUND; index++) {
      const before = watch.items;
      const created = await api.create(randomPod(dice, `pod-${index}`));
      const state = stateOf([...fixtures, ...before, created]);
      const newcomer = state.all("Pod").find(({ uid }) => uid === uidOf(created))!;
      const decision = schedule(state, newcomer);
      const about = `${newcomer.name}: ${JSON.stringify(created.spec)}`;
      const { spec, status } = await until("the scheduler's verdict", () => {
        const seen = watch.get(newcomer.uid);
        return seen && (hasStarted(seen) || conditionOf(seen, "PodScheduled")?.status === "False") && seen;
      });

      if (decision.outcome === "placed") {
        expect(
          bestNodes(state, newcomer, feasibleFor(state, newcomer)).map(({ name }) => name),
          about,
        ).toContain(spec?.nodeName);
        continue;
      }
      const { preemption } = decision;
      expect(Boolean(spec?.nodeName ?? status?.nominatedNodeName), about).toBe(preemption !== undefined);
      if (preemption) {
        // The scheduler does not always notice that its victims have gone, so this waits for the room, not for the binding.
        const left = (): Manifest[] => before.filter((one) => watch.get(uidOf(one)));
        await until("the victims to go", () => feasibleFor(stateOf([...fixtures, ...left()]), newcomer).length > 0);
        const victims = before.filter((one) => !left().includes(one)).map(uidOf);
        if (!preemption.tied) expect(victims.sort(), about).toEqual(preemption.victims.map(({ uid }) => uid).sort());
      }
      await api.delete(created, { gracePeriodSeconds: 0 });
      await until("the pod to go", () => !watch.get(newcomer.uid));
    }
  },
);
