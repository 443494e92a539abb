import { budget, daemonSet, deployment, evictionPolicy, node, nodes, pod } from "../builders";
import type { Scenario } from "./scenario";

const ab = nodes("a", "b");
const broken = deployment("broken", ["a", "b"], { neverReady: true });

export const EVICTIONS: Scenario[] = [
  {
    about: "maxUnavailable 0 never allows an eviction",
    parts: [ab, deployment("db", ["a", "b"]), budget("db", { maxUnavailable: 0 })],
    verdict: "blocked",
    pods: { db: { blocked: 1 } },
  },
  {
    about: "a budget of one at a time slows the drain and does not block it",
    parts: [ab, deployment("web", ["a", "a", "b", "b"]), budget("web", { maxUnavailable: 1 })],
    verdict: "safe",
    pods: { web: { moves: 2 } },
  },
  {
    about: "80% of four replicas is four",
    parts: [ab, deployment("web", ["a", "b", "b", "b"]), budget("web", { minAvailable: "80%" })],
    verdict: "blocked",
    pods: { web: { blocked: 1 } },
  },
  {
    about: "AlwaysAllow lets the unready pods of a workload that is down go",
    parts: [ab, broken, budget("broken", { minAvailable: 1, unhealthyPodEvictionPolicy: "AlwaysAllow" })],
    verdict: "safe",
    pods: { broken: { moves: 1 } },
  },
  {
    about: "by default a budget that is not met protects even its unready pods",
    parts: [ab, broken, budget("broken", { minAvailable: 1 })],
    verdict: "blocked",
    pods: { broken: { blocked: 1 } },
  },
  {
    about: "a replacement that finds no room keeps the budget from allowing the next eviction",
    parts: [
      node("a"),
      node("b", { cpu: 2 }),
      deployment("big", ["a", "a", "b"], { cpu: "1500m" }),
      budget("big", { maxUnavailable: 1 }),
    ],
    verdict: "blocked",
    pods: { big: { pending: 1, blocked: 1 } },
  },
  {
    about: "a pod that two budgets select cannot be evicted",
    parts: [
      ab,
      deployment("web", ["a", "b", "b"]),
      budget("web", { maxUnavailable: 1 }),
      budget("web", { minAvailable: 1 }, { name: "also" }),
    ],
    verdict: "blocked",
    pods: { web: { blocked: 1 } },
  },
  {
    about: "daemon and mirror pods stay, and a finished pod goes whatever its budget",
    parts: [
      ab,
      daemonSet("agent"),
      pod("static", "a", { annotations: { "kubernetes.io/config.mirror": "1" } }),
      pod("done", "a", { phase: "Succeeded" }),
      budget("done", { minAvailable: 1 }),
    ],
    verdict: "safe",
    pods: { agent: { stays: 1 }, static: { stays: 1 }, done: { gone: 1 } },
  },
  {
    about: "on a dead node no kubelet confirms the deletion",
    parts: [node("a", { dead: true }), node("b"), deployment("web", ["a", "b"])],
    verdict: "blocked",
    pods: { web: { blocked: 1 } },
  },
  {
    about: "an admission policy refuses evictions",
    parts: [ab, deployment("vm", ["a", "b"]), evictionPolicy("freeze", "change freeze until Monday")],
    admission: true,
    verdict: "blocked",
    pods: { vm: { blocked: 1 } },
  },
];
