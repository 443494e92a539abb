import { expect, onTestFinished, test } from "vitest";
import type { Cluster } from "@/lib/runs/cluster";
import { until } from "@/sandbox/until";
import { budget, cluster, deployment, nodes } from "@/test/builders";
import type { Sluice } from "./sluice";
import { Verdicts } from "./verdicts";

test("a verdict is marked as outdated with the change, before anything is worked out again", async () => {
  const state = cluster(nodes("a", "b", "c"), deployment("web", ["a", "b"]));
  const closing = new AbortController();
  onTestFinished(() => closing.abort());
  const verdicts = new Verdicts(
    { closed: closing.signal, settings: {} } as Sluice,
    { state, subscribe: () => () => {} } as unknown as Cluster,
  );
  const shown = () => [...verdicts.nodes.values()].map(({ verdict, outdated }) => (outdated ? "was " : "") + verdict);
  verdicts.want();
  await until("the verdicts", () => verdicts.nodes.size === 3);

  state.put(cluster(budget("web", { minAvailable: 2 })).all("PodDisruptionBudget")[0]!);
  await Promise.resolve();
  expect(shown()).toEqual(["was safe", "was safe", "safe"]);
  await until("the new verdicts", () => shown().join() === "blocked,blocked,safe");
  expect(verdicts.nodes.get("a")?.cause).toBe("held by budget web");
});
