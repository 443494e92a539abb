import { listed } from "@/lib/api/common";
import { say } from "@/lib/api/message";
import type { Kind } from "@/lib/cluster/objects";
import { builtInKind } from "@/lib/cluster/workloads";
import { interrupted } from "../outcomes/moves";
import type { Prediction } from "../outcomes/prediction";
import type { Breaches, Wording } from "./rule";

/** They add findings, but as a rule do not decide what becomes of a pod. */
const SIDE_KINDS: readonly Kind[] = ["Service", "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"];

/** Kinds that are not known, where that could matter though no pod's fate is called unknown for it. */
export function gaps(_: Breaches, prediction: Prediction): Wording[] {
  const { state } = prediction;
  const moves = state.gaps.size > 0 ? interrupted(prediction.moves) : [];
  if (moves.length === 0) return [];
  const kinds = new Set(SIDE_KINDS);
  for (const move of moves) for (const kind of move.gaps) kinds.add(kind);
  const unpredicted = new Set(
    moves.flatMap(({ unknowns }) => unknowns.flatMap((missing) => ("name" in missing ? missing.name : []))),
  );
  const unreported = (gap: string): Kind[] =>
    [...kinds].filter((kind) => state.gaps.get(kind) === gap && !unpredicted.has(kind)).sort();
  const [absent, forbidden] = [unreported("absent"), unreported("forbidden")];
  const ownerless = moves.some(({ pod }) => absent.some((kind) => pod.owner && builtInKind(pod.owner) === kind));
  const findings: Wording[] = [];
  if (absent.length > 0) {
    findings.push({
      code: "not-in-snapshot",
      cause: absent.join(),
      title: say`The snapshot holds no ${listed(absent, absent.length)}.`,
      detail: say`The preview takes it that the cluster has none${ownerless ? ", except that a pod whose controller is missing is assumed to be replaced" : ""}.`,
      remedy: "If the cluster has some, take the snapshot with sluice snapshot.",
    });
  }
  if (forbidden.length > 0) {
    findings.push({
      code: "not-checked",
      cause: forbidden.join(),
      title: say`Sluice may not list ${listed(forbidden)}.`,
      detail: "Services and admission webhooks that lose their last backend may go unreported.",
      remedy: "Grant list and watch on them in all namespaces.",
    });
  }
  return findings;
}
