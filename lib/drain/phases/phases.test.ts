import { expect, test } from "vitest";
import { hasEnded } from "@/lib/api/runs";
import { noteOf } from "@/lib/cluster/cordon-note";
import { podsOn, podWith } from "@/lib/cluster/pods";
import { cluster, daemonSet } from "@/test/builders";
import { Dice } from "@/test/random-clusters/dice";
import { randomCluster } from "@/test/random-clusters/random-cluster";
import { TestRun, type Fault } from "@/test/test-run";
import { actOn } from "../nodes/actions";
import { currentBatch, isOver, nodesIn } from "../run";
import { waitOf } from "./table";

const FAULTS: Fault[] = ["lose-request", "lose-reply", "throttle"];

const change = ({ truth }: TestRun, name: string, fields: object) => {
  const live = truth.get("Node", name)!;
  truth.put({ ...live, resourceVersion: `${live.resourceVersion}+`, bootId: "second", ...fields });
  for (const pod of podsOn(truth, name)) truth.put(podWith(pod, { restarts: pod.restarts + 1 }));
};

const HARMS: ((roll: TestRun, name: string) => void)[] = [
  (roll, name) => change(roll, name, { ready: "Unknown", bootId: roll.truth.get("Node", name)!.bootId }),
  (roll, name) => change(roll, name, { conditions: [{ type: "KernelDeadlock", status: "True" }] }),
  (roll, name) => change(roll, name, { taints: [{ key: "broken", value: "", effect: "NoSchedule" }] }),
  (roll, name) => roll.truth.remove("Node", name),
  (roll, name) => {
    for (const pod of podsOn(roll.truth, name)) roll.truth.put(podWith(pod, { ready: false }));
    change(roll, name, {});
  },
];

/** A person is notified of a pause, of a maintenance that is theirs to end, and of a pod that is stuck. */
const isWithPerson = ({ run }: TestRun) =>
  run.state === "paused" || nodesIn(run, "maintenance").length > 0 || [...run.open].some(({ wait }) => wait?.stuck);

test("on random clusters and under faults, no wait is endless and silent, and no broken node is passed", () => {
  const seen = { broken: 0, succeeded: 0 };
  for (let seed = 1; seed <= 120; seed++) {
    const dice = new Dice(seed);
    const { manifests } = randomCluster(seed);
    const state = cluster(manifests, daemonSet("agent", { spec: { tolerations: [{ operator: "Exists" }] } }));
    const healthy = state
      .all("Node")
      .flatMap(({ name, ready }) => (ready === "True" ? name : []))
      .sort();
    const options = {
      roll: true,
      force: true,
      deleteEmptyDirData: true,
      parallel: dice.between(1, 2),
      soakSeconds: dice.pick([0, 30]),
      maintenanceEnds: dice.pick(["manual", "reboot"] as const),
    };
    const roll = new TestRun(state, dice.shuffled(healthy).slice(0, 2), options, {
      seed,
      lagMs: () => dice.between(0, 300),
      fault: () => (dice.chance(10) ? dice.pick(FAULTS) : undefined),
    });
    const [maintained, broken] = [new Set<string>(), new Set<string>()];
    const due = () => nodesIn(roll.run, "maintenance").find(({ name }) => !maintained.has(name));
    while (roll.go(2000, () => due() || roll.run.state === "paused") && due()) {
      const node = due()!;
      maintained.add(node.name);
      if (dice.chance(30)) {
        dice.pick(HARMS)(roll, node.name);
        broken.add(node.name);
      } else change(roll, node.name, {});
      // Whoever says "done" does so after the cluster has shown what the maintenance did.
      roll.go(1);
      if (options.maintenanceEnds === "manual") roll.record(...actOn(node, "done", "operator"));
      roll.go(dice.between(0, 8), due);
      if (dice.chance(50) && !hasEnded(roll.run.state)) roll.crash();
    }

    const { run, truth } = roll;
    const label = `seed ${seed}`;
    if (!hasEnded(run.state)) expect(isWithPerson(roll), label).toBe(true);
    for (const node of currentBatch(run))
      if (!isOver(node) && node.phase !== "waiting") expect(waitOf(run, node), label).toBeTruthy();
    if (broken.size > 0) expect(run.state, label).toBe("paused");
    for (const name of broken) expect(truth.get("Node", name)?.unschedulable ?? true, label).toBe(true);
    if (run.state === "succeeded")
      expect(
        truth.all("Node").flatMap((node) => noteOf(node)?.run ?? []),
        label,
      ).toEqual([]);
    seen.broken += Number(broken.size > 0);
    seen.succeeded += Number(run.state === "succeeded");
  }
  expect(Math.min(seen.broken, seen.succeeded)).toBeGreaterThan(15);
}, 240_000);
