import { merged, type Json } from "@/lib/sample/manifest";
import { apart, budget, HOSTNAME, priorityClass, spread, ZONE } from "../../builders";
import type { ClusterBuilder, Rule } from "../cluster-builder";

function constraint({ dice, others, drained }: ClusterBuilder, app: string, peers: readonly string[]): Json {
  const topologyKey = dice.pick([HOSTNAME, ZONE]);
  const term = { labelSelector: { matchLabels: { app: dice.pick(peers) } }, topologyKey };
  const hosts = { key: HOSTNAME, operator: dice.pick(["In", "NotIn"]), values: dice.picks([...others, ...drained], 3) };
  const policies = {
    nodeTaintsPolicy: dice.pick(["Honor", "Ignore"]),
    nodeAffinityPolicy: dice.pick(["Honor", "Ignore"]),
  };
  return dice.pick([
    {},
    {},
    spread(app, { topologyKey, maxSkew: dice.between(1, 3), ...policies }),
    spread(dice.pick(peers), { topologyKey, maxSkew: dice.between(1, 2), ...policies }),
    apart(dice.pick(peers), topologyKey),
    { affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } },
    {
      affinity: {
        nodeAffinity: {
          requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [hosts] }] },
        },
      },
    },
    { nodeSelector: { [ZONE]: dice.pick(["east", "west"]) } },
  ]);
}

/** Not steered to either side of an edge: a few apps, anywhere, with any constraints on each other and on room. */
const crowd: Rule = (builder, name) => {
  const { dice } = builder;
  const apps = ["x", "y", "z"].slice(dice.between(0, 1)).map((suffix) => `${name}-${suffix}`);
  builder.add(priorityClass(name, 100));
  for (const app of apps) {
    const on = dice.shuffled([
      ...builder.usual(),
      ...dice.picks([...builder.others, ...builder.drained], dice.between(0, 1)),
    ]);
    const spec = merged(constraint(builder, app, apps), dice.chance(30) ? constraint(builder, app, apps) : {});
    builder.replicas(app, on, {
      cpu: `${dice.between(1, 6) * 250}m`,
      unready: dice.chance(15) ? [dice.between(0, on.length - 1)] : [],
      spec: { ...spec, priorityClassName: dice.chance(20) ? name : undefined },
    });
    const rule = dice.pick([
      { maxUnavailable: 1 },
      { maxUnavailable: "34%" },
      { minAvailable: 1 },
      { minAvailable: "50%" },
    ]);
    if (dice.chance(40)) builder.add(budget(app, rule));
  }
  if (dice.chance(50)) builder.limit("cpu", () => dice.between(2, 16) * 250);
};

export const CROWD_RULES = { crowd, secondCrowd: crowd };
