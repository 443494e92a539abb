import { expect, test } from "vitest";
import { hasEnded } from "@/lib/api/runs";
import { isDaemon, podsOn, podWith } from "@/lib/cluster/pods";
import { cluster, daemonSet, deployment, nodes } from "@/test/builders";
import { Dice } from "@/test/random-clusters/dice";
import { previewOf, TestRun, type Fault } from "@/test/test-run";
import { actOn } from "./actions";
import { afterCommand, beginCommand } from "./command";

const state = cluster(nodes("a", "b", "c"), deployment("web", ["a", "b", "c", "c"]), daemonSet("agent"));
const FAULTS: Fault[] = ["lose-request", "lose-reply", "throttle"];

function setCordon({ truth }: TestRun, name: string, unschedulable: boolean) {
  const live = truth.get("Node", name)!;
  truth.put({ ...live, resourceVersion: `${live.resourceVersion}+`, unschedulable });
}

/** A colleague uncordons the node, and a replica lands on it. */
function refill(roll: TestRun, name: string) {
  setCordon(roll, name, false);
  const pod = podsOn(roll.truth, "c").find((each) => !isDaemon(each) && each.ready);
  if (!pod) return;
  roll.truth.put(podWith(pod, { key: `${pod.key}x`, name: `${pod.name}x`, uid: `${pod.uid}x`, node: name }));
  roll.truth.remove("Pod", pod.key);
}

test("a command begins only on a cordoned, empty node, and runs once, whoever meddles and whatever is lost", () => {
  const preview = previewOf(state, ["a", "b"], { roll: true, order: "given" });
  const seen = { restarted: 0, retried: 0, refused: 0 };
  for (let seed = 1; seed <= 150; seed++) {
    const dice = new Dice(seed);
    const fault = () => (dice.chance(10) ? dice.pick(FAULTS) : undefined);
    const roll = new TestRun(state, [], {}, { preview, seed, fault, lagMs: () => dice.between(0, 300) });
    const [running, succeeded] = [new Map<string, string>(), new Set<string>()];
    const label = `seed ${seed}`;

    for (let turn = 0; turn < 300 && !hasEnded(roll.run.state); turn++) {
      const away = [...roll.run.nodes.values()].find(({ phase, uncordoned }) => phase === "maintenance" && !uncordoned);
      if (away && turn < 60 && dice.chance(30)) {
        if (dice.chance(50)) roll.record({ type: "paused", message: "Paused." });
        refill(roll, away.name);
        if (dice.chance(40)) setCordon(roll, away.name, true);
      }
      if (dice.chance(10)) roll.crash();
      roll.go(1);
      if (roll.run.state === "paused" && dice.chance(60)) {
        for (const node of roll.run.nodes.values())
          if (node.phase === "failed") roll.record(...actOn(node, "retry", "operator"));
        roll.record({ type: "resumed", by: "operator" }, { type: "started" });
      }
      // Clients ask at any time, before the run has had a look.
      for (const client of ["first", "second"].filter(() => dice.chance(50))) {
        for (const node of roll.run.nodes.values()) {
          const attempt = `${client} ${turn}`;
          const events = beginCommand(roll.cache, roll.run, node, client, attempt);
          roll.record(...events);
          seen.refused += Number(running.has(node.name));
          if (events[0]?.type !== "maintenance-attended") continue;
          expect(roll.truth.get("Node", node.name)!.unschedulable, label).toBe(true);
          expect(
            podsOn(roll.truth, node.name).filter((pod) => !isDaemon(pod)),
            label,
          ).toEqual([]);
          expect([running.has(node.name), succeeded.has(node.name)], label).toEqual([false, false]);
          running.set(node.name, attempt);
        }
      }
      for (const [name, attempt] of [...running].filter(() => dice.chance(30))) {
        expect(roll.run.nodes.get(name)!.releasedAt, label).toBeUndefined();
        const result = { exitStatus: dice.chance(25) ? 1 : 0 };
        running.delete(name);
        if (result.exitStatus === 0) succeeded.add(name);
        else seen.retried++;
        roll.record({ type: "exec-ended", node: name, result, attempt });
        const node = roll.run.nodes.get(name)!;
        if (node.phase === "maintenance") roll.record(...afterCommand(roll.run, node));
      }
    }
    expect([roll.run.state, succeeded.size, roll.serving("web")], `${label}: ${roll.run.message}`).toEqual([
      "succeeded",
      2,
      4,
    ]);
    seen.restarted += roll.events.filter(({ type }) => type === "drain-restarted").length;
  }
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(30);
}, 120_000);

function begun(options = {}) {
  const roll = new TestRun(state, ["a"], { roll: true, ...options }).go(60);
  return roll.record(...beginCommand(roll.cache, roll.run, roll.run.nodes.get("a")!, "operator", "first"));
}

test("a command that outlasts the maintenance timeout pauses the roll, and still counts when it ends", () => {
  const roll = begun({ maintenanceTimeoutSeconds: 100 });
  expect([roll.go(99).run.state, roll.go(2).run.message]).toEqual([
    "running",
    expect.stringContaining("is left running"),
  ]);
  roll.record({ type: "exec-ended", node: "a", result: { exitStatus: 0 }, attempt: "first" });
  expect(roll.record({ type: "resumed", by: "operator" }).go(60).run.state).toBe("succeeded");
});

test("a command that has succeeded is run again only on request, not by resuming", () => {
  const roll = begun({ maintenanceEnds: "reboot" });
  roll.record({ type: "exec-ended", node: "a", result: { exitStatus: 0 }, attempt: "first" });
  const node = roll.run.nodes.get("a")!;
  const beginsAfter = (request) => {
    roll.go(1000).record(...actOn(node, "retry", "operator", request), { type: "resumed", by: "operator" });
    return beginCommand(roll.go(1).cache, roll.run, node, "operator", "second").length;
  };
  expect([beginsAfter({}), beginsAfter({ rerun: true })]).toEqual([0, 1]);
});
