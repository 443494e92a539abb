import { budget, daemonSet, evictionPolicy, job, pod } from "../../builders";
import { RESERVED, type Rule } from "../draft";

const budgetCount: Rule = (draft, app, crosses) => {
  const on = draft.usual();
  const spare = crosses ? 0 : 1;
  draft.replicas(app, on);
  draft.add(budget(app, draft.dice.pick([{ minAvailable: on.length - spare }, { maxUnavailable: spare }])));
};

const budgetPercent: Rule = (draft, app, crosses) => {
  const on = [...draft.here(), ...draft.elsewhere(draft.dice.between(1, 5))];
  const allButOne = Math.floor((100 * (on.length - 1)) / on.length);
  const rules = crosses
    ? [{ minAvailable: `${allButOne + 1}%` }, { maxUnavailable: "0%" }]
    : [{ minAvailable: `${allButOne}%` }, { maxUnavailable: "1%" }];
  draft.replicas(app, on);
  draft.add(budget(app, draft.dice.pick(rules)));
};

const budgetSelector: Rule = (draft, app, crosses) => {
  const expression = (operator: string) => ({ matchExpressions: [{ key: "tier", operator, values: ["web"] }] });
  const selector = draft.dice.pick(crosses ? [{}, expression("NotIn")] : [null, expression("In")]);
  draft.replicas(app, draft.usual(), { namespace: app });
  // A budget with neither field allows nothing.
  draft.add(budget(app, { selector, ...(draft.dice.chance(70) && { maxUnavailable: 0 }) }, { namespace: app }));
};

const twoBudgets: Rule = (draft, app, crosses) => {
  draft.replicas(app, draft.usual());
  const second = budget(app, { minAvailable: 1 }, { name: `${app}-also`, namespace: crosses ? "default" : app });
  draft.add(budget(app, { maxUnavailable: 2 }), second);
};

const sharedBudget: Rule = (draft, app, crosses) => {
  const labels = { group: app };
  draft.replicas(app, [...draft.here(), ...draft.elsewhere(1)], { labels });
  draft.replicas(`${app}-peer`, draft.elsewhere(2), { labels, unready: [1] });
  draft.add(budget(app, { selector: { matchLabels: labels }, maxUnavailable: crosses ? 1 : 2 }));
};

const unreadyHere: Rule = (draft, app, crosses) => {
  const alwaysAllow = { minAvailable: 3, unhealthyPodEvictionPolicy: "AlwaysAllow" } as const;
  const rules = crosses
    ? [{ minAvailable: 3 }, { maxUnavailable: 0 }]
    : [{ minAvailable: 2 }, { maxUnavailable: 1 }, alwaysAllow];
  draft.replicas(app, [...draft.elsewhere(2), ...draft.here()], { unready: [2] });
  draft.add(budget(app, draft.dice.pick(rules)));
};

const neverReady: Rule = (draft, app, crosses) => {
  const trouble = draft.dice.pick([{ neverReady: true }, { crashLoop: true }, { phase: "Pending" } as const]);
  // A budget that wants no healthy pod allows no eviction either.
  const rule = draft.dice.pick([{ minAvailable: 1 }, { minAvailable: 0 }, { maxUnavailable: 1 }]);
  draft.replicas(app, draft.usual(), { ...trouble, parallel: true });
  draft.add(budget(app, { ...rule, unhealthyPodEvictionPolicy: crosses ? "IfHealthyBudget" : "AlwaysAllow" }));
};

const ownerWithoutScale: Rule = (draft, app, crosses) => {
  const labels = { group: app };
  draft.replicas(app, draft.usual(), { labels });
  const [finished, daemon] = [
    job(`${app}-job`, draft.elsewhere(1), { labels, phase: "Succeeded" }),
    daemonSet(`${app}-agent`, draft.options({ labels })),
  ];
  draft.add(draft.dice.pick([finished, daemon]));
  draft.add(
    budget(app, { selector: { matchLabels: labels }, ...(crosses ? { maxUnavailable: 1 } : { minAvailable: 1 }) }),
  );
};

const admission: Rule = (draft, app, crosses) => {
  draft.app(app, draft.usual());
  draft.add(evictionPolicy(app, "change freeze", `!request.name.startsWith("${crosses ? app : "frozen"}-")`));
};

const deadNode: Rule = (draft, app, crosses) => {
  const [dead = ""] = crosses ? draft.here() : draft.elsewhere(1);
  draft.change(dead, { dead: true });
  draft.app(app, [...draft.others.filter((node) => node !== dead), ...draft.here()]);
};

const finalizer: Rule = (draft, app, crosses) => {
  const [node = ""] = crosses ? draft.here() : draft.elsewhere(1);
  const phase = draft.dice.pick([undefined, "Succeeded"] as const);
  draft.add(pod(app, node, { phase, patch: { metadata: { finalizers: ["example.com/hold"] } } }));
};

const sparedPods: Rule = (draft, app, crosses) => {
  const [node = ""] = draft.here();
  const phase = crosses ? undefined : draft.dice.pick(["Succeeded", "Failed"] as const);
  draft.add(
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
