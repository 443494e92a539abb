import { apart, budget, deployment, quota, volume, type PodOptions } from "../../builders";
import type { Rule } from "../cluster-builder";

/** A Deployment of one replica. Crossing gives it one of the reasons why two of its pods cannot run side by side. */
const singleReplica: Rule = (builder, app, crosses) => {
  const strategy = (fields: object): PodOptions => ({ patch: { spec: { strategy: fields } } });
  const obstacles = [
    () => strategy({ type: "Recreate" }),
    () => strategy({ rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } }),
    () => ({ later: { spec: { paused: true } } }),
    () => (builder.add(volume(app, { namespace: app })), { claims: [app] }),
    () => (builder.add(quota("limit", { pods: 1 }, { namespace: app })), {}),
  ];
  const nearMisses = [
    () => ({}),
    () => strategy({ rollingUpdate: { maxSurge: 1, maxUnavailable: "99%" } }),
    () => ({ spec: apart(app) }),
    () => (builder.add(budget(app, { minAvailable: 1 }, { namespace: app })), {}),
    () => (builder.add(quota("limit", { pods: 2 }, { namespace: app })), {}),
    () => (builder.add(volume(app, { namespace: app, accessMode: "ReadWriteMany" })), { claims: [app] }),
  ];
  const options = builder.dice.pick<() => PodOptions>(crosses ? obstacles : nearMisses)();
  builder.add(deployment(app, builder.here(), builder.options({ namespace: app, ...options })));
};

export const SURGE_RULES = { singleReplica, secondSingleReplica: singleReplica };
