import { expect, test } from "vitest";
import type { OptionsInput } from "@/lib/api/options";
import { cluster, deployment, nodes, NOW } from "@/test/builders";
import { TestRun } from "@/test/test-run";
import { actOn } from "../nodes/actions";
import { waitOf } from "../phases/table";

/** A roll with node a in maintenance. Its nodes read Ready whatever their power, as real ones do at first. */
function rolling(
  options: OptionsInput = {},
  { names = ["a", "b"], unreadable = undefined as string | undefined } = {},
) {
  const offAt = new Map<string, number>();
  const roll = new TestRun(
    cluster(nodes("a", "b", "c", "d"), deployment("web", ["a", "b", "c"])),
    names,
    { roll: true, order: "given", ...options },
    {
      heartbeats({ cluster }) {
        const every = (ms: number, node: string) => {
          const last = Math.floor(Math.min(cluster.now, offAt.get(node) ?? Infinity) / ms) * ms;
          return { beats: [last, last - ms], watchedSince: NOW, patienceMs: 2 * ms };
        };
        return {
          lease: (node) => (unreadable ? { ...every(10_000, node), beats: [], unreadable } : every(10_000, node)),
          status: (node) => every(300_000, node),
        };
      },
    },
  ).go(61);
  const node = (name: string) => roll.run.nodes.get(name)!;
  return Object.assign(roll, {
    done: (name: string) => roll.record(...actOn(node(name), "done", "operator")),
    powerOff: (name: string) => offAt.set(name, roll.cluster.now),
    boot(name: string) {
      const live = roll.truth.get("Node", name)!;
      roll.truth.put({ ...live, resourceVersion: `${live.resourceVersion}+`, bootId: `${live.bootId}+` });
      roll.go(0.1);
      offAt.delete(name);
    },
    says: (name: string) => waitOf(roll.run, node(name)),
    phases: () => [...roll.run.nodes.values()].map(({ phase }) => phase),
    cordoned: () => roll.truth.all("Node").flatMap(({ name, unschedulable }) => (unschedulable ? name : [])),
  });
}

test("a node that stays up is back after two renewals of its Lease, and not after one", () => {
  const roll = rolling();
  roll.done("a").go(12);
  expect([roll.phases()[0], roll.go(10).cordoned()]).toEqual(["returning", []]);
});

test("a node that is off stays cordoned though it reads Ready, until it has booted", () => {
  const roll = rolling();
  roll.done("a").go(12);
  roll.powerOff("a");
  expect([roll.go(600).phases(), roll.cordoned()]).toEqual([["returning", "waiting"], ["a"]]);
  roll.boot("a");
  expect(roll.go(2).phases()[0]).toBe("done");
});

test("a node that never comes back pauses the roll at the node timeout, and a cancel leaves it cordoned", () => {
  const roll = rolling();
  roll.powerOff("a");
  expect(roll.done("a").go(901).run).toMatchObject({ state: "paused", message: expect.stringContaining("Lease") });
  expect(roll.record({ type: "ending", state: "cancelled", message: "" }).go(5).cordoned()).toEqual(["a"]);
});

test("a reboot before the end of the maintenance proves nothing of afterwards", () => {
  const roll = rolling();
  roll.boot("a");
  roll.go(1).powerOff("a");
  expect(roll.done("a").go(600).cordoned()).toEqual(["a"]);
});

test("a node that goes down late keeps the next from its maintenance, and any other from beginning", () => {
  const draining = rolling();
  draining.done("a").go(60, () => draining.phases()[1] === "draining");
  draining.powerOff("a");
  expect(draining.go(600).phases()).toEqual(["done", "draining"]);

  const later = rolling({}, { names: ["a", "b", "c"] });
  later.done("a").go(120).done("b").go(1).powerOff("a");
  later.boot("b");
  expect([later.go(600).cordoned(), later.says("c")]).toEqual([[], expect.stringContaining("shows a to be still up")]);
});

test("a roll does not succeed while one of its nodes is down, and records a late reboot", () => {
  const [lost, back] = [0, 1].map(() => {
    const roll = rolling({}, { names: ["a"] });
    roll.done("a").go(60, () => roll.phases()[0] === "done");
    roll.powerOff("a");
    return roll.go(600);
  });
  back.boot("a");
  expect([lost.go(600).run.state, back.go(60).run.state]).toEqual(["failed", "succeeded"]);
  expect(back.run.nodes.get("a")!.after!.bootId).toMatch(/\+$/);
});

test("without Leases a node is back on its next status report, and the run says so", () => {
  const [up, off] = [0, 1].map(() => rolling({}, { unreadable: "Sluice may not list leases" }));
  off.powerOff("a");
  expect(up.done("a").go(60).says("a")).toContain("Since Sluice may not list leases");
  expect([up.go(300).phases()[0], off.done("a").go(800).phases()[0]]).toEqual(["done", "returning"]);
});
