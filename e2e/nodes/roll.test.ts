import { expect, test } from "vitest";
import { conditionOf } from "@/lib/sample/manifest";
import { NODES } from "@/sandbox/paths";
import { until } from "@/sandbox/until";
import { useRealCluster } from "../support/real-cluster";
import { RealRoll } from "../support/real-roll";

const cluster = useRealCluster({ nodeGraceSeconds: 25 });

test("the README's roll patches and reboots three nodes, and no request fails", async () => {
  const roll = await RealRoll.prepare(cluster);
  const traffic = await cluster.traffic(["web", "cart"]);
  roll.start();
  await roll.expectSuccess();
  const { web, cart } = await traffic.stop();
  expect([web.failures, cart.failures]).toEqual([[], []]);
  expect(web.sent).toBeGreaterThan(100);
});

test("the README's roll stops at a node that stays off, and goes on when it is back", async () => {
  const roll = await RealRoll.prepare(cluster);
  for (const node of cluster.nodes) node.offMs = Infinity;
  roll.start();
  const first = await roll.firstNode();
  const ready = async () => conditionOf(await cluster.api.get(`${NODES}/${first.name}`), "Ready")?.status;
  await until("the power cut", () => !first.isOn);
  expect(await ready()).toBe("True");
  await until("Kubernetes to miss the node", async () => (await ready()) === "Unknown");
  expect([roll.cordons, roll.process.exitCode]).toEqual([[`cordon ${first.name}`], null]);

  await first.powerOn();
  await until("the next node", () => roll.cordons.length === 3);
  expect(roll.cordons.slice(1)).toEqual([`uncordon ${first.name}`, expect.stringMatching(/^cordon \w$/)]);
});
