import { budget } from "@/lib/sample/build-objects";
import { daemonSet, deployment } from "@/lib/sample/build-workloads";
import type { Part } from "@/lib/sample/manifest";
import { application, serviceFor, type Behaviour } from "./application";

/** Its probe holds requests back until it listens, and its preStop outlasts kube-proxy's delay on a busy host. */
const WELL_MADE: Behaviour = { startSeconds: 2, preStopSeconds: 5 };

/** Well-made workloads behind the Services `web` and `cart`, which has one replica, and a daemon. */
export const SHOP: Part = [
  deployment("web", ["a", "b", "c"], application(WELL_MADE)),
  budget("web", { maxUnavailable: 1 }),
  deployment("cart", ["a"], application(WELL_MADE)),
  ["web", "cart"].map((app) => serviceFor(app)),
  daemonSet("agent", application({ startSeconds: 2 })),
];
