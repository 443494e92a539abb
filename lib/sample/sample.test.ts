import { expect, test } from "vitest";
import { requestedOn } from "@/lib/cluster/nodes";
import { stateOf } from "@/lib/kube/objects/convert";
import { NOW } from "@/test/builders";
import { previewOf } from "@/test/test-run";
import { sampleObjects } from "./sample";

const state = stateOf(sampleObjects(NOW));

test.each([
  ["general-a1", "safe"],
  ["general-b1", "risky"],
  ["data-c1", "blocked"],
])("draining %s is %s", (node, verdict) => {
  expect(previewOf(state, [node], {}).verdict).toBe(verdict);
});

test("surge saves the only replica on the risky node", () => {
  const { workloads, verdict } = previewOf(state, ["general-b1"], { surge: true });
  expect(workloads.filter(({ surge }) => surge === "used").map(({ workload }) => workload.name)).toEqual(["checkout"]);
  expect(verdict).toBe("safe");
});

test("no node is overfull", () => {
  for (const { name, allocatable } of state.all("Node")) {
    const { cpu, memory } = requestedOn(state, name);
    expect(Math.max(cpu / allocatable.cpu, memory / allocatable.memory), name).toBeLessThan(0.9);
  }
});
