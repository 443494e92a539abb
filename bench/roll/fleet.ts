import { budget, node } from "@/lib/sample/build-objects";
import { volume } from "@/lib/sample/build-storage";
import { apart, daemonSet, deployment, statefulSet } from "@/lib/sample/build-workloads";
import type { Part } from "@/lib/sample/manifest";

export const WORKERS = ["a1", "a2", "b1", "b2", "c1", "c2"];

const worker = (index: number): string => WORKERS[index % WORKERS.length] ?? "";

const SINGLES = [
  "ads",
  "cart",
  "catalog",
  "checkout",
  "currency",
  "email",
  "invoices",
  "payment",
  "search",
  "shipping",
  "exporter",
  "alerts",
  "dashboards",
];

/** Single replicas that cannot surge: their outage can only be announced. */
export const CANNOT_SURGE = ["ledger", "metrics", "scheduler"];

/** Six workers in three zones with 65% of their CPU requested, and 25 workloads, of which 16 have one replica. */
export const FLEET: Part[] = [
  WORKERS.map((name) => node(name, { zone: name.slice(0, 1) })),
  daemonSet("agent", { cpu: "100m" }),
  SINGLES.map((name, index) => deployment(name, [worker(index)], { cpu: "400m" })),
  [volume("ledger", { zone: "b" }), statefulSet("ledger", ["b1"], { cpu: "500m", claims: ["ledger"] })],
  [volume("metrics", { zone: "c" }), statefulSet("metrics", ["c2"], { cpu: "500m", claims: ["metrics"] })],
  deployment("scheduler", ["a2"], { cpu: "200m", patch: { spec: { strategy: { type: "Recreate" } } } }),
  [deployment("storefront", ["a1", "b1", "b2", "c1"], { cpu: "600m" }), budget("storefront", { maxUnavailable: 1 })],
  [
    deployment("gateway", ["a2", "b2", "c2"], { cpu: "500m", spec: apart("gateway") }),
    budget("gateway", { minAvailable: 2 }),
  ],
  [
    statefulSet("cache", ["a1", "b1", "c1"], { cpu: "400m", spec: apart("cache") }),
    budget("cache", { maxUnavailable: 1 }),
  ],
  deployment("accounts", ["a2", "c1"], { cpu: "500m" }),
  deployment("images", ["b2", "c2"], { cpu: "500m" }),
  deployment("reviews", ["a2", "b1"], { cpu: "500m" }),
  deployment("sessions", ["a1", "c2"], { cpu: "300m" }),
  deployment("dns", ["b2", "c1"], { cpu: "100m", labels: { "k8s-app": "kube-dns" } }),
];
