import { budget, deployment, job, replicaSet, statefulSet } from "../../builders";
import type { Rule } from "../cluster-builder";

const FITS_NOWHERE = { spec: { template: { spec: { nodeSelector: { pool: "retired" } } } } };

const onlyReplica: Rule = (builder, app, crosses) => {
  builder.app(app, [...builder.elsewhere(1), ...builder.here()], { parallel: true, unready: [crosses ? 0 : 1] });
};

/** They start so slowly that none is Ready before the next node's turn. */
const allReplicasLeave: Rule = (builder, app, crosses) => {
  builder.replicas(app, builder.here(2), { startMs: 4000 });
  if (!crosses) builder.add(budget(app, { maxUnavailable: 1 }));
};

const orderedSet: Rule = (builder, app, crosses) => {
  const on = [...builder.elsewhere(1), ...builder.here(), ...builder.elsewhere(1)];
  const options = crosses ? { unready: [0] } : builder.dice.pick([{ unready: [2] }, { unready: [0], parallel: true }]);
  builder.add(statefulSet(app, on, builder.options(options)));
};

/** The template has changed to one that fits nowhere. The strategy decides which one a replacement gets. */
const revisions: Rule = (builder, app, crosses) => {
  const updateStrategy = crosses ? { type: "OnDelete", rollingUpdate: null } : { rollingUpdate: { partition: 9 } };
  const options = { ...builder.options({ later: FITS_NOWHERE }), patch: { spec: { updateStrategy } } };
  builder.add(statefulSet(app, builder.usual(), options));
};

/** A ReplicaSet uses its new template at once. A paused Deployment keeps the old one. */
const changedTemplate: Rule = (builder, app, crosses) => {
  const later = { spec: { ...FITS_NOWHERE.spec, ...(!crosses && { paused: true }) } };
  builder.add((crosses ? replicaSet : deployment)(app, builder.usual(), builder.options({ later })));
};

const pinnedTemplate: Rule = (builder, app, crosses) => {
  const [nodeName] = crosses ? builder.here() : builder.elsewhere(1);
  const later = { spec: { template: { spec: { nodeName } } } };
  builder.add(replicaSet(app, [...builder.elsewhere(1), ...builder.here()], builder.options({ later })));
};

const batchJob: Rule = (builder, app, crosses) => {
  const ignored = { action: "Ignore", onPodConditions: [{ type: "DisruptionTarget" }] };
  const fatal = { action: "FailJob", onExitCodes: { operator: "NotIn", values: [0] } };
  const policies = [undefined, undefined, [ignored], [fatal, ignored], [ignored, fatal]];
  const rules = builder.dice.pick(policies);
  const on = crosses ? [...builder.here(), ...builder.elsewhere(builder.dice.between(0, 1))] : builder.here();
  const patch = { spec: { backoffLimit: builder.dice.between(0, 1), podFailurePolicy: rules && { rules } } };
  builder.add(job(app, on, builder.options({ patch, phase: crosses ? undefined : ("Succeeded" as const) })));
};

export const CONTROLLER_RULES = {
  onlyReplica,
  allReplicasLeave,
  orderedSet,
  revisions,
  changedTemplate,
  pinnedTemplate,
  batchJob,
};
