import { expect, test } from "vitest";
import { actOn } from "@/lib/drain/nodes/actions";
import { cluster, deployment, nodes } from "@/test/builders";
import { TestRun } from "@/test/test-run";
import { eventLines } from "./events";

test("a roll prints its nodes' phases, what people did and what went down, and no pod that moves well", () => {
  const state = cluster(nodes("a", "b", "c"), deployment("web", ["a", "a", "b"]), deployment("api", ["a"]));
  const roll = new TestRun(state, ["a"], { roll: true }).go(600);
  roll.record(...actOn(roll.run.nodes.get("a")!, "done", "operator")).go();
  const printed = (live: boolean) =>
    roll.events
      .filter((event) => eventLines({ ...event, id: 0, text: "" }, { roll: true, live }).length > 0)
      .map((event) => event.phase ?? event.type);
  expect(printed(false)).toEqual([
    "draining",
    "workload-ready",
    "maintenance",
    "node-action",
    "returning",
    "verifying",
    "soaking",
    "done",
  ]);
  expect(printed(true)).toEqual(["workload-ready", "node-action", "done"]);
});
