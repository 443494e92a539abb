import type { Json } from "@/lib/sample/manifest";
import { apart, deployment, HOSTNAME, spread, ZONE } from "../../builders";
import { RESERVED, type Rule } from "../cluster-builder";

const required = (kind: string, terms: unknown): Json => ({
  affinity: { [kind]: { requiredDuringSchedulingIgnoredDuringExecution: terms } },
});

const taints: Rule = (builder, app, crosses) => {
  const taint = { key: RESERVED, value: "batch", effect: "NoSchedule" } as const;
  const fitting = [
    { key: RESERVED, value: "batch" },
    { key: RESERVED, operator: "Exists", effect: "NoSchedule" },
  ];
  const unfitting = [
    { key: RESERVED, value: "web" },
    { key: RESERVED, operator: "Exists", effect: "NoExecute" },
  ];
  const tolerated = !crosses && builder.dice.chance(50);
  for (const node of builder.others) builder.change(node, { taints: [{ ...taint, effect: "PreferNoSchedule" }] });
  for (const node of builder.othersBarOne(crosses || tolerated)) builder.change(node, { taints: [taint] });
  builder.app(app, builder.usual(), { spec: { tolerations: [builder.dice.pick(tolerated ? fitting : unfitting)] } });
};

const nodeAffinity: Rule = (builder, app, crosses) => {
  const key = `example.com/${app}`;
  const unfit = builder.othersBarOne(crosses);
  const fit = [...builder.drained, ...builder.others.filter((node) => !unfit.includes(node))];
  for (const node of fit) builder.change(node, { labels: { [key]: "10" } });
  for (const node of unfit) builder.change(node, { labels: { [key]: "9" } });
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
  builder.app(app, builder.usual(), { spec: builder.dice.pick(specs) });
};

const toleratesCordon: Rule = (builder, app, crosses) => {
  const cordon = {
    key: "node.kubernetes.io/unschedulable",
    operator: "Exists",
    effect: crosses ? "NoSchedule" : "NoExecute",
  };
  const [home = ""] = builder.here();
  const preferred = [
    { weight: 100, preference: { matchExpressions: [{ key: HOSTNAME, operator: "In", values: [home] }] } },
  ];
  const affinity = { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: preferred } };
  const tolerations = [cordon, { key: RESERVED, operator: "Exists" }];
  builder.app(app, [...builder.elsewhere(), home], {
    spec: { tolerations, ...(builder.dice.chance(70) && { affinity }) },
  });
};

const hostPorts: Rule = (builder, app, crosses) => {
  const port = builder.dice.between(1024, 9999);
  const binding = (fields?: Json): Json => ({ ports: [{ containerPort: port, hostPort: port, ...fields }] });
  const taken = builder.othersBarOne(false);
  const last = builder.others.filter((node) => !taken.includes(node));
  const rival = builder.dice.pick<Json>(
    crosses ? [{}, { hostIP: "127.0.0.1" }] : [{ protocol: "UDP" }, { hostIP: "127.0.0.2" }],
  );
  builder.app(app, [...taken, ...builder.here()], { container: binding({ hostIP: "127.0.0.1" }) });
  builder.add(deployment(`${app}-rival`, last, builder.options({ container: binding(rival) })));
};

const antiAffinity: Rule = (builder, app, crosses) => {
  const [leaving = ""] = builder.here();
  if (builder.dice.chance(50))
    return builder.app(app, [...builder.othersBarOne(crosses), leaving], { spec: apart(app) });
  // One replica in each zone but the leaving pod's own; crossing takes that zone too.
  const zones = new Map(builder.others.map((node) => [builder.zoneOf(node), node]));
  if (!crosses) zones.delete(builder.zoneOf(leaving));
  builder.app(app, [...zones.values(), leaving], { spec: apart(app, ZONE) });
};

/** The rule belongs to the pods that are there already, and holds within their namespace only. */
const repelled: Rule = (builder, app, crosses) => {
  const foreign = !crosses && builder.dice.chance(50);
  builder.app(app, builder.usual());
  const options = builder.options({ namespace: foreign ? app : "default", spec: apart(app) });
  builder.add(deployment(`${app}-recluse`, builder.othersBarOne(crosses || foreign), options));
};

const affinity: Rule = (builder, app, crosses) => {
  const topologyKey = builder.dice.pick([HOSTNAME, ZONE]);
  const namespace = crosses ? app : "default";
  builder.add(deployment(`${app}-anchor`, builder.elsewhere(1), builder.options({ namespace })));
  // A pod that matches its own term may be the first of its group.
  const labelSelector = { matchLabels: { app: !crosses && builder.dice.chance(30) ? app : `${app}-anchor` } };
  builder.app(app, builder.usual(), { spec: required("podAffinity", [{ labelSelector, topologyKey }]) });
};

const spreading: Rule = (builder, app, crosses) => {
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
  builder.app(app, [...builder.others, ...builder.drained], {
    spec: spread(app, builder.dice.pick<Json>(constraints)),
  });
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
