import { apart, deployment, node, nodes, priorityClass, spread, statefulSet, volume, ZONE } from "../builders";
import type { Scenario } from "./scenario";

const ab = nodes("a", "b");
const abc = nodes("a", "b", "c");
const sidecar = {
  name: "proxy",
  image: "example.invalid/proxy:1",
  restartPolicy: "Always",
  resources: { requests: { cpu: "1" } },
};

export const PLACEMENT: Scenario[] = [
  {
    about: "a pod that a leaving pod's anti-affinity keeps out of its zone gets in once that pod has gone",
    parts: [
      [node("a", { zone: "east" }), node("b", { zone: "east" }), node("c", { zone: "west" })],
      deployment("web", ["a", "b"], { spec: { nodeSelector: { [ZONE]: "east" } } }),
      deployment("recluse", ["a", "c"], { spec: apart("web", ZONE), stopMs: 2000 }),
    ],
    verdict: "safe",
    pods: { web: { moves: 1 }, recluse: { moves: 1 } },
  },
  {
    about: "the other node has too little CPU left",
    parts: [ab, deployment("big", ["a", "b"], { cpu: "2500m" })],
    verdict: "risky",
    pods: { big: { pending: 1 } },
  },
  {
    about: "either of two nodes can be drained, but not both",
    parts: [abc, deployment("big", ["a", "b", "c"], { cpu: "1500m" })],
    drain: ["a", "b"],
    verdict: "risky",
    pods: { big: { moves: 1, pending: 1 } },
  },
  {
    about: "a native sidecar adds to the pod's request",
    parts: [ab, deployment("meshed", ["a", "b"], { cpu: "1500m", spec: { initContainers: [sidecar] } })],
    verdict: "risky",
    pods: { meshed: { pending: 1 } },
  },
  {
    about: "CPU and memory are free, but the other node allows only three pods",
    parts: [node("a"), node("b", { pods: 3 }), deployment("web", ["a", "a", "b", "b"])],
    verdict: "risky",
    pods: { web: { moves: 1, pending: 1 } },
  },
  {
    about: "the other node's host port is in use",
    parts: [ab, deployment("ingress", ["a", "b"], { hostPort: 443 })],
    verdict: "risky",
    pods: { ingress: { pending: 1 } },
  },
  {
    about: "the only other node is tainted",
    parts: [
      node("a"),
      node("b", { taints: [{ key: "node-role.kubernetes.io/control-plane", effect: "NoSchedule" }] }),
      deployment("api", ["a"]),
    ],
    verdict: "risky",
    pods: { api: { pending: 1 } },
  },
  {
    about: "a pod that tolerates every taint lands on the drained node again",
    parts: [ab, deployment("operator", ["a", "b"], { cpu: "2500m", spec: { tolerations: [{ operator: "Exists" }] } })],
    verdict: "risky",
    pods: { operator: { returns: 1 } },
  },
  {
    about: "required anti-affinity leaves no node for the third replica",
    parts: [abc, deployment("quorum", ["a", "b", "c"], { spec: apart("quorum") })],
    verdict: "risky",
    pods: { quorum: { pending: 1 } },
  },
  {
    about: "an emptied zone still counts as the minimum of a spread, so the others may not grow",
    parts: [
      ["a", "b", "c"].map((name) => node(name, { zone: `zone-${name}` })),
      deployment("web", ["a", "b", "c"], { spec: spread("web") }),
    ],
    verdict: "risky",
    pods: { web: { pending: 1 } },
  },
  {
    about: "a local volume pins its pod to the node",
    parts: [ab, volume("ssd", { node: "a" }), statefulSet("db", ["a"], { claims: ["ssd"] })],
    verdict: "risky",
    pods: { db: { pending: 1 } },
  },
  {
    about: "the disk's zone has no other node",
    parts: [
      node("a", { zone: "east" }),
      node("b", { zone: "west" }),
      volume("disk", { zone: "east" }),
      statefulSet("db", ["a"], { claims: ["disk"] }),
    ],
    verdict: "risky",
    pods: { db: { pending: 1 } },
  },
  {
    about: "the evicted pod outranks one on the other node, which is preempted",
    parts: [
      ab,
      priorityClass("high", 1000),
      deployment("vital", ["a", "b"], { cpu: "1500m", spec: { priorityClassName: "high" } }),
      deployment("batch", ["b"], { cpu: 2 }),
    ],
    verdict: "risky",
    pods: { vital: { moves: 1 } },
  },
];
