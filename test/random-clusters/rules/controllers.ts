import { budget, deployment, job, replicaSet, statefulSet } from "../../builders";
import type { Rule } from "../draft";

const FITS_NOWHERE = { spec: { template: { spec: { nodeSelector: { pool: "retired" } } } } };

const onlyReplica: Rule = (draft, app, crosses) => {
  draft.app(app, [...draft.elsewhere(1), ...draft.here()], { parallel: true, unready: [crosses ? 0 : 1] });
};

/** They start so slowly that none is Ready before the next node's turn. */
const allReplicasLeave: Rule = (draft, app, crosses) => {
  draft.replicas(app, draft.here(2), { startMs: 4000 });
  if (!crosses) draft.add(budget(app, { maxUnavailable: 1 }));
};

const orderedSet: Rule = (draft, app, crosses) => {
  const on = [...draft.elsewhere(1), ...draft.here(), ...draft.elsewhere(1)];
  const options = crosses ? { unready: [0] } : draft.dice.pick([{ unready: [2] }, { unready: [0], parallel: true }]);
  draft.add(statefulSet(app, on, draft.options(options)));
};

/** The template has changed to one that fits nowhere. The strategy decides which one a replacement gets. */
const revisions: Rule = (draft, app, crosses) => {
  const updateStrategy = crosses ? { type: "OnDelete", rollingUpdate: null } : { rollingUpdate: { partition: 9 } };
  const options = { ...draft.options({ later: FITS_NOWHERE }), patch: { spec: { updateStrategy } } };
  draft.add(statefulSet(app, draft.usual(), options));
};

/** A ReplicaSet uses its new template at once. A paused Deployment keeps the old one. */
const changedTemplate: Rule = (draft, app, crosses) => {
  const later = { spec: { ...FITS_NOWHERE.spec, ...(!crosses && { paused: true }) } };
  draft.add((crosses ? replicaSet : deployment)(app, draft.usual(), draft.options({ later })));
};

const pinnedTemplate: Rule = (draft, app, crosses) => {
  const [nodeName] = crosses ? draft.here() : draft.elsewhere(1);
  const later = { spec: { template: { spec: { nodeName } } } };
  draft.add(replicaSet(app, [...draft.elsewhere(1), ...draft.here()], draft.options({ later })));
};

const batchJob: Rule = (draft, app, crosses) => {
  const ignored = { action: "Ignore", onPodConditions: [{ type: "DisruptionTarget" }] };
  const fatal = { action: "FailJob", onExitCodes: { operator: "NotIn", values: [0] } };
  const policies = [undefined, undefined, [ignored], [fatal, ignored], [ignored, fatal]];
  const rules = draft.dice.pick(policies);
  const on = crosses ? [...draft.here(), ...draft.elsewhere(draft.dice.between(0, 1))] : draft.here();
  const patch = { spec: { backoffLimit: draft.dice.between(0, 1), podFailurePolicy: rules && { rules } } };
  draft.add(job(app, on, draft.options({ patch, phase: crosses ? undefined : ("Succeeded" as const) })));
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
