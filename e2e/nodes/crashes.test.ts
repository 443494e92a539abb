import { expect, test } from "vitest";
import { NODES, PODS } from "@/sandbox/paths";
import { appOf, isServing, isTerminating } from "@/sandbox/pods";
import type { RealNode } from "@/sandbox/real/node";
import { until } from "@/sandbox/until";
import { useRealCluster } from "../support/real-cluster";
import { RealRoll } from "../support/real-roll";
import { printed } from "../support/sluice";

const cluster = useRealCluster();

/** Takes the first node as far as its power cut, and kills Sluice in each phase on the way. */
async function crashUntilOff(roll: RealRoll, ...flags: string[]): Promise<RealNode> {
  roll.start(...flags);
  const first = await roll.firstNode();
  first.offMs = Infinity;
  const release = roll.holdPatch(first);
  await until("an eviction", async () => (await cluster.api.list(PODS)).some(isTerminating));
  await roll.crashIn(first, "draining");
  await until("the patch", () => roll.patchesOf(first) > 0);
  await roll.crashIn(first, "maintenance");
  await printed(roll.process, /Waiting for the command/);
  release();
  await until("the power cut", () => !first.isOn);
  await roll.reaches(first, "returning");
  await roll.crashIn(first, "returning");
  return first;
}

test("a roll that is killed in each phase patches each node once, and no request fails", async () => {
  const roll = await RealRoll.prepare(cluster);
  const traffic = await cluster.traffic(["web", "cart"]);
  const first = await crashUntilOff(roll);

  // A taint holds the node in its verification, and a sick replica in its soak.
  await cluster.kubectl("taint", "node", first.name, "starting:NoSchedule");
  await first.powerOn();
  await roll.reaches(first, "verifying");
  await roll.crashIn(first, "verifying");
  const replica = (await cluster.api.list(PODS)).find((pod) => appOf(pod) === "web" && isServing(pod))!;
  await cluster.setProbe(replica, "fails");
  await until("the failed probe", async () => !isServing(await cluster.api.get(replica)));
  await cluster.kubectl("taint", "node", first.name, "starting-");
  await roll.reaches(first, "soaking");
  await roll.crashIn(first, "soaking");

  // The next node waits for a sign of life from this one.
  await first.stopKubelet();
  await cluster.setProbe(replica, "passes");
  await roll.reaches(first, "done");
  await roll.crashIn(cluster.node((await roll.view()).nodes[1].name), "waiting");
  await first.startKubelet();

  await roll.expectSuccess();
  const { web, cart } = await traffic.stop();
  expect([web.failures, cart.failures]).toEqual([[], []]);
});

test("a roll that is killed in each phase pauses at a node that stays off, and leaves it cordoned", async () => {
  const roll = await RealRoll.prepare(cluster);
  const first = await crashUntilOff(roll, "--node-timeout", "40s");
  expect((await roll.process).exitCode).toBe(1);
  expect(await roll.view()).toMatchObject({ state: "paused", message: expect.stringContaining(first.name) });
  expect(roll.cordons).toEqual([`cordon ${first.name}`]);
  expect((await cluster.api.get(`${NODES}/${first.name}`)).spec?.unschedulable).toBe(true);
  expect(cluster.nodes.map((node) => roll.patchesOf(node)).sort()).toEqual([0, 0, 1]);
});
