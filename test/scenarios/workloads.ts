import { deployment, job, nodes, pod, quota, statefulSet } from "../builders";
import type { Scenario } from "./scenario";

const ab = nodes("a", "b");

export const WORKLOADS: Scenario[] = [
  {
    about: "nothing serves while the only replica moves",
    parts: [ab, deployment("api", ["a"])],
    verdict: "risky",
    pods: { api: { moves: 1 } },
  },
  {
    about: "three replicas without a budget are evicted together",
    parts: [ab, deployment("api", ["a", "a", "a"])],
    verdict: "risky",
    pods: { api: { moves: 3 } },
  },
  {
    about: "nothing recreates a pod that has no controller",
    parts: [ab, pod("debug", "a")],
    verdict: "risky",
    pods: { debug: { gone: 1 } },
  },
  {
    about: "an eviction fails a Job that allows no retry",
    parts: [ab, job("migrate", ["a"], { backoffLimit: 0 })],
    verdict: "risky",
    pods: { migrate: { gone: 1 } },
  },
  {
    about: "an ordered StatefulSet does not recreate db-1 while db-0 is unready",
    parts: [ab, statefulSet("db", ["b", "a", "b"], { unready: [0] })],
    verdict: "risky",
    pods: { db: { pending: 1 } },
  },
  {
    about: "a quota that was lowered refuses the replacement",
    parts: [ab, deployment("web", ["a", "b", "b"]), quota("tight", { pods: 2 })],
    verdict: "risky",
    pods: { web: { pending: 1 } },
  },
  {
    about: "the data of an emptyDir is lost",
    parts: [ab, deployment("cache", ["a", "b"], { spec: { volumes: [{ name: "scratch", emptyDir: {} }] } })],
    verdict: "risky",
    pods: { cache: { moves: 1 } },
  },
];
