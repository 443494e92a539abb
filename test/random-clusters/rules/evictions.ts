import { budget, daemonSet, evictionPolicy, job, pod } from "../../builders";
import { RESERVED, type Rule } from "../cluster-builder";

const budgetCount: Rule = (builder, app, crosses) => {
  const on = builder.usual();
  const spare = crosses ? 0 : 1;
  builder.replicas(app, on);
  builder.add(budget(app, builder.dice.pick([{ minAvailable: on.length - spare }, { maxUnavailable: spare }])));
};

const budgetPercent: Rule = (builder, app, crosses) => {
  const on = [...builder.here(), ...builder.elsewhere(builder.dice.between(1, 5))];
  const allButOne = Math.floor((100 * (on.length - 1)) / on.length);
  const rules = crosses
    ? [{ minAvailable: `${allButOne + 1}%` }, { maxUnavailable: "0%" }]
    : [{ minAvailable: `${allButOne}%` }, { maxUnavailable: "1%" }];
  builder.replicas(app, on);
  builder.add(budget(app, builder.dice.pick(rules)));
};

const budgetSelector: Rule = (builder, app, crosses) => {
  const expression = (operator: string) => ({ matchExpressions: [{ key: "tier", operator, values: ["web"] }] });
  const selector = builder.dice.pick(crosses ? [{}, expression("NotIn")] : [null, expression("In")]);
  builder.replicas(app, builder.usual(), { namespace: app });
  // A budget with neither field allows nothing.
  builder.add(budget(app, { selector, ...(builder.dice.chance(70) && { maxUnavailable: 0 }) }, { namespace: app }));
};

const twoBudgets: Rule = (builder, app, crosses) => {
  builder.replicas(app, builder.usual());
  const second = budget(app, { minAvailable: 1 }, { name: `${app}-also`, namespace: crosses ? "default" : app });
  builder.add(budget(app, { maxUnavailable: 2 }), second);
};

const sharedBudget: Rule = (builder, app, crosses) => {
  const labels = { group: app };
  builder.replicas(app, [...builder.here(), ...builder.elsewhere(1)], { labels });
  builder.replicas(`${app}-peer`, builder.elsewhere(2), { labels, unready: [1] });
  builder.add(budget(app, { selector: { matchLabels: labels }, maxUnavailable: crosses ? 1 : 2 }));
};

const unreadyHere: Rule = (builder, app, crosses) => {
  const alwaysAllow = { minAvailable: 3, unhealthyPodEvictionPolicy: "AlwaysAllow" } as const;
  const rules = crosses
    ? [{ minAvailable: 3 }, { maxUnavailable: 0 }]
    : [{ minAvailable: 2 }, { maxUnavailable: 1 }, alwaysAllow];
  builder.replicas(app, [...builder.elsewhere(2), ...builder.here()], { unready: [2] });
  builder.add(budget(app, builder.dice.pick(rules)));
};

const neverReady: Rule = (builder, app, crosses) => {
  const trouble = builder.dice.pick([{ neverReady: true }, { crashLoop: true }, { phase: "Pending" } as const]);
  // A budget that wants no healthy pod allows no eviction either.
  const rule = builder.dice.pick([{ minAvailable: 1 }, { minAvailable: 0 }, { maxUnavailable: 1 }]);
  builder.replicas(app, builder.usual(), { ...trouble, parallel: true });
  builder.add(budget(app, { ...rule, unhealthyPodEvictionPolicy: crosses ? "IfHealthyBudget" : "AlwaysAllow" }));
};

const ownerWithoutScale: Rule = (builder, app, crosses) => {
  const labels = { group: app };
  builder.replicas(app, builder.usual(), { labels });
  const [finished, daemon] = [
    job(`${app}-job`, builder.elsewhere(1), { labels, phase: "Succeeded" }),
    daemonSet(`${app}-agent`, builder.options({ labels })),
  ];
  builder.add(builder.dice.pick([finished, daemon]));
  builder.add(
    budget(app, { selector: { matchLabels: labels }, ...(crosses ? { maxUnavailable: 1 } : { minAvailable: 1 }) }),
  );
};

const admission: Rule = (builder, app, crosses) => {
  builder.app(app, builder.usual());
  builder.add(evictionPolicy(app, "change freeze", `!request.name.startsWith("${crosses ? app : "frozen"}-")`));
};

const deadNode: Rule = (builder, app, crosses) => {
  const [dead = ""] = crosses ? builder.here() : builder.elsewhere(1);
  builder.change(dead, { dead: true });
  builder.app(app, [...builder.others.filter((node) => node !== dead), ...builder.here()]);
};

const finalizer: Rule = (builder, app, crosses) => {
  const [node = ""] = crosses ? builder.here() : builder.elsewhere(1);
  const phase = builder.dice.pick([undefined, "Succeeded"] as const);
  builder.add(pod(app, node, { phase, patch: { metadata: { finalizers: ["example.com/hold"] } } }));
};

const sparedPods: Rule = (builder, app, crosses) => {
  const [node = ""] = builder.here();
  const phase = crosses ? undefined : builder.dice.pick(["Succeeded", "Failed"] as const);
  builder.add(
    daemonSet(`${app}-agent`, { emptyDir: "/data", spec: { tolerations: [{ key: RESERVED, operator: "Exists" }] } }),
    pod(`${app}-static`, node, { annotations: { "kubernetes.io/config.mirror": "1" } }),
    pod(app, node, { phase, emptyDir: phase && "/data" }),
    phase ? budget(app, { minAvailable: 1 }) : [],
  );
};

export const EVICTION_RULES = {
  budgetCount,
  budgetPercent,
  budgetSelector,
  twoBudgets,
  sharedBudget,
  unreadyHere,
  neverReady,
  ownerWithoutScale,
  admission,
  deadNode,
  finalizer,
  sparedPods,
};
