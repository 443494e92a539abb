import { expect, test } from "vitest";
import {
  apart,
  budget,
  cluster,
  daemonSet,
  deployment,
  node,
  nodes,
  quota,
  statefulSet,
  volume,
} from "@/test/builders";
import { finding } from "@/test/previews";
import { Dice } from "@/test/random-clusters/dice";
import { advised, autoscaled, pool, whatIf } from "@/test/what-ifs";

const BLUE = ["blue-1", "blue-2", "blue-3"];
const blueAndGreen = (...parts: Parameters<typeof cluster>) =>
  cluster(pool("blue", BLUE), pool("green", ["green-1"]), ...parts);

test("a pool that is being emptied does not grow while another would do", () => {
  const result = advised(blueAndGreen(deployment("api", BLUE, { cpu: 3 })), { nodes: BLUE });
  expect(result.needs).toEqual([{ like: "green-1", count: 2 }]);
  expect(finding(result, "stranded").remedy).toContain("like green-1");
});

test("it does where no other would", () => {
  const tied = deployment("api", ["blue-1"], { spec: { nodeSelector: { pool: "blue" } } });
  expect(advised(blueAndGreen(tied), { nodes: BLUE }).needs).toEqual([{ like: "blue-1", count: 1 }]);
});

test("a label that a pod selects tells nodes of one size apart", () => {
  const labels = { disk: "ssd" };
  const state = cluster(node("a", { labels }), node("b"), deployment("api", ["a"], { spec: { nodeSelector: labels } }));
  expect(advised(state).needs).toEqual([{ like: "a", count: 1 }]);
});

test("replicas that wait behind a budget are counted", () => {
  const state = blueAndGreen(deployment("api", BLUE, { spec: apart("api") }), budget("api", { maxUnavailable: 1 }));
  expect(advised(state, { nodes: BLUE }).needs).toEqual([{ like: "green-1", count: 2 }]);
});

test("an autoscaler's nodes are not counted", () => {
  const state = autoscaled(blueAndGreen(deployment("api", BLUE, { cpu: 3 })), "green", 3);
  expect(advised(state, { nodes: BLUE })).toMatchObject({ verdict: "safe", needs: [] });
});

test("a zonal disk needs a node in its zone", () => {
  const db = [statefulSet("db", ["a"], { claimTemplate: "data" }), volume("data-db-0", { zone: "east" })];
  expect(advised(cluster(node("a", { zone: "east" }), node("b", { zone: "west" }), db)).needs).toEqual([
    { like: "a", count: 1 },
  ]);
});

test.each([
  ["stranded", [statefulSet("db", ["a"], { claimTemplate: "data" }), volume("data-db-0", { node: "a" })]],
  ["not-recreated", [deployment("web", ["a", "b"]), quota("full", { pods: 1 })]],
])("where no node would help a pod that is %s, it says so", (code, parts) => {
  const result = advised(cluster(nodes("a", "b"), parts));
  expect([result.needs, finding(result, code).remedy]).toEqual([[], expect.stringContaining("would not help")]);
});

test("with that many nodes nothing is stranded, and with one fewer something is", () => {
  let needing = 0;
  for (let seed = 1; seed <= 8; seed++) {
    const dice = new Dice(seed);
    const apps = ["one", "two", "three"].map((app) => [
      deployment(app, dice.picks(BLUE, dice.between(1, 3)), {
        cpu: `${dice.between(4, 12)}00m`,
        spec: dice.chance(30) ? apart(app) : {},
      }),
      dice.chance(30) ? budget(app, { maxUnavailable: 1 }) : [],
    ]);
    const state = blueAndGreen(apps, daemonSet("agent", { cpu: "300m" }));
    const [{ count = 0 } = {}] = advised(state, { nodes: BLUE }).needs ?? [];
    const strands = (added: number) =>
      whatIf(state, { nodes: BLUE, assume: { addNodes: [{ like: "green-1", count: added }] } }).findings.some(
        ({ code }) => code === "stranded",
      );
    expect([strands(count), count === 0 || strands(count - 1)], `seed ${seed}`).toEqual([false, true]);
    needing += Number(count > 0);
  }
  expect(needing).toBeGreaterThan(4);
});
