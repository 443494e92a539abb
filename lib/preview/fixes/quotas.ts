import { formatAmount } from "@/lib/cluster/quantity";
import { withFate } from "../outcomes/moves";
import type { Fixer } from "./fixer";
import { changing } from "./object-change";

/** A quota that refuses replacements is raised by what all of them need. */
export const quotaFixes: Fixer = ({ code, about }, { prediction: { moves } }) => {
  if (code !== "not-recreated") return [];
  const refusals = withFate(moves, "pending").flatMap(({ pod, fate: { why } }) =>
    why.reason === "quota" && !why.unstated ? [{ ...why, pod }] : [],
  );
  const own = refusals.find(({ pod }) => about.some((subject) => subject.pod.uid === pod.uid));
  if (!own) return [];
  const { quota, resource, used } = own;
  const needed = refusals.filter((other) => other.quota === quota && other.resource === resource);
  const limit = formatAmount(
    resource,
    needed.reduce((sum, refusal) => sum + refusal.needed, used),
  );
  const hard = Object.entries(quota.hard).map(([name, amount]) => [name, formatAmount(name, amount)]);
  const matchExpressions = quota.scopes.map(({ key, operator, values }) => ({ scopeName: key, operator, values }));
  return changing(quota, {
    title: `Raise ${resource} in quota ${quota.key} to ${limit}`,
    cost: `The namespace may use more than its ${formatAmount(resource, own.hard)}.`,
    apiVersion: "v1",
    patch: { hard: { [resource]: limit } },
    spec: { hard: { ...Object.fromEntries(hard), [resource]: limit }, scopeSelector: { matchExpressions } },
  });
};
