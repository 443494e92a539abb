import { expect, test } from "vitest";
import { cluster, deployment, nodes, statefulSet } from "@/test/builders";
import { preview } from "@/test/previews";
import { findingGroups } from "./finding-groups";
import { textOf } from "./message";

test("outages with one cause are one entry, the longest first, and each keeps its id", () => {
  const state = cluster(
    nodes("a", "b"),
    deployment("api", ["a"], { startMs: 5_000 }),
    deployment("search", ["a"], { startMs: 90_000 }),
    deployment("web", ["a"], { startMs: 20_000 }),
    statefulSet("db", ["a"]),
  );
  const { findings, workloads } = preview(state);
  const groups = findingGroups(findings, workloads);
  expect(groups.map((group) => group.findings.map((one) => one.workloads[0].name))).toEqual([
    ["search", "web", "api"],
    ["db"],
  ]);
  expect([groups[0].title, groups[0].remedy].map((words) => textOf(words))).toEqual([
    "Outage: 3 workloads",
    expect.stringContaining("--surge"),
  ]);
  expect(textOf(groups[1].title)).toBe(groups[1].findings[0].title);
  expect(new Set(groups.flatMap((group) => group.findings.map(({ id }) => id))).size).toBe(4);
});
