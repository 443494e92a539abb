import type { Json } from "@/lib/kube/sample/manifest";
import { apart, deployment, HOSTNAME, spread, ZONE } from "../../builders";
import { RESERVED, type Rule } from "../draft";

const required = (kind: string, terms: unknown): Json => ({
  affinity: { [kind]: { requiredDuringSchedulingIgnoredDuringExecution: terms } },
});

const taints: Rule = (draft, app, crosses) => {
  const taint = { key: RESERVED, value: "batch", effect: "NoSchedule" } as const;
  const fitting = [
    { key: RESERVED, value: "batch" },
    { key: RESERVED, operator: "Exists", effect: "NoSchedule" },
  ];
  const unfitting = [
    { key: RESERVED, value: "web" },
    { key: RESERVED, operator: "Exists", effect: "NoExecute" },
  ];
  const tolerated = !crosses && draft.dice.chance(50);
  for (const node of draft.others) draft.change(node, { taints: [{ ...taint, effect: "PreferNoSchedule" }] });
  for (const node of draft.othersBarOne(crosses || tolerated)) draft.change(node, { taints: [taint] });
  draft.app(app, draft.usual(), { spec: { tolerations: [draft.dice.pick(tolerated ? fitting : unfitting)] } });
};

const nodeAffinity: Rule = (draft, app, crosses) => {
  const key = `example.com/${app}`;
  const unfit = draft.othersBarOne(crosses);
  const fit = [...draft.drained, ...draft.others.filter((node) => !unfit.includes(node))];
  for (const node of fit) draft.change(node, { labels: { [key]: "10" } });
  for (const node of unfit) draft.change(node, { labels: { [key]: "9" } });
  const term = (operator: string, ...values: string[]): Json => ({ matchExpressions: [{ key, operator, values }] });
  const byName = fit.map((node) => ({ matchFields: [{ key: "metadata.name", operator: "In", values: [node] }] }));
  const terms = [
    [term("In", "10", "11")],
    [term("NotIn", "9")],
    [term("Gt", "9")],
    [term("Lt", "9"), term("In", "10")],
    byName,
  ];
  const specs = [
    { nodeSelector: { [key]: "10" } },
    ...terms.map((nodeSelectorTerms) => required("nodeAffinity", { nodeSelectorTerms })),
  ];
  draft.app(app, draft.usual(), { spec: draft.dice.pick(specs) });
};

const toleratesCordon: Rule = (draft, app, crosses) => {
  const cordon = {
    key: "node.kubernetes.io/unschedulable",
    operator: "Exists",
    effect: crosses ? "NoSchedule" : "NoExecute",
  };
  const [home = ""] = draft.here();
  const preferred = [
    { weight: 100, preference: { matchExpressions: [{ key: HOSTNAME, operator: "In", values: [home] }] } },
  ];
  const affinity = { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: preferred } };
  const tolerations = [cordon, { key: RESERVED, operator: "Exists" }];
  draft.app(app, [...draft.elsewhere(), home], { spec: { tolerations, ...(draft.dice.chance(70) && { affinity }) } });
};

const hostPorts: Rule = (draft, app, crosses) => {
  const port = draft.dice.between(1024, 9999);
  const binding = (fields?: Json): Json => ({ ports: [{ containerPort: port, hostPort: port, ...fields }] });
  const taken = draft.othersBarOne(false);
  const last = draft.others.filter((node) => !taken.includes(node));
  const rival = draft.dice.pick<Json>(
    crosses ? [{}, { hostIP: "127.0.0.1" }] : [{ protocol: "UDP" }, { hostIP: "127.0.0.2" }],
  );
  draft.app(app, [...taken, ...draft.here()], { container: binding({ hostIP: "127.0.0.1" }) });
  draft.add(deployment(`${app}-rival`, last, draft.options({ container: binding(rival) })));
};

const antiAffinity: Rule = (draft, app, crosses) => {
  const [leaving = ""] = draft.here();
  if (draft.dice.chance(50)) return draft.app(app, [...draft.othersBarOne(crosses), leaving], { spec: apart(app) });
  // One replica in each zone but the leaving pod's own; crossing takes that zone too.
  const zones = new Map(draft.others.map((node) => [draft.zoneOf(node), node]));
  if (!crosses) zones.delete(draft.zoneOf(leaving));
  draft.app(app, [...zones.values(), leaving], { spec: apart(app, ZONE) });
};

/** The rule belongs to the pods that are there already, and holds within their namespace only. */
const repelled: Rule = (draft, app, crosses) => {
  const foreign = !crosses && draft.dice.chance(50);
  draft.app(app, draft.usual());
  const options = draft.options({ namespace: foreign ? app : "default", spec: apart(app) });
  draft.add(deployment(`${app}-recluse`, draft.othersBarOne(crosses || foreign), options));
};

const affinity: Rule = (draft, app, crosses) => {
  const topologyKey = draft.dice.pick([HOSTNAME, ZONE]);
  const namespace = crosses ? app : "default";
  draft.add(deployment(`${app}-anchor`, draft.elsewhere(1), draft.options({ namespace })));
  // A pod that matches its own term may be the first of its group.
  const labelSelector = { matchLabels: { app: !crosses && draft.dice.chance(30) ? app : `${app}-anchor` } };
  draft.app(app, draft.usual(), { spec: required("podAffinity", [{ labelSelector, topologyKey }]) });
};

const spreading: Rule = (draft, app, crosses) => {
  const byHost = { topologyKey: HOSTNAME };
  const constraints = crosses
    ? [
        byHost,
        { ...byHost, matchLabelKeys: ["pod-template-hash"] },
        { ...byHost, nodeTaintsPolicy: "Honor", minDomains: 9 },
      ]
    : [
        { ...byHost, maxSkew: 2 },
        { ...byHost, nodeTaintsPolicy: "Honor" },
        { ...byHost, whenUnsatisfiable: "ScheduleAnyway" },
        {},
      ];
  draft.app(app, [...draft.others, ...draft.drained], { spec: spread(app, draft.dice.pick<Json>(constraints)) });
};

export const PLACEMENT_RULES = {
  taints,
  nodeAffinity,
  toleratesCordon,
  hostPorts,
  antiAffinity,
  repelled,
  affinity,
  spreading,
};
