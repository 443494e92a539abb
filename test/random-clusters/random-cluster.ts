import type { Manifest } from "@/lib/sample/manifest";
import { Dice } from "./dice";
import { ClusterBuilder, type Rule } from "./cluster-builder";
import { ADMISSION_RULES } from "./rules/admission";
import { CONTROLLER_RULES } from "./rules/controllers";
import { CROWD_RULES } from "./rules/crowd";
import { DATA_RULES } from "./rules/data";
import { EVICTION_RULES } from "./rules/evictions";
import { PLACEMENT_RULES } from "./rules/placement";
import { RESOURCE_RULES } from "./rules/resources";
import { STORAGE_RULES } from "./rules/storage";

const RULES = Object.entries({
  ...EVICTION_RULES,
  ...RESOURCE_RULES,
  ...PLACEMENT_RULES,
  ...STORAGE_RULES,
  ...CONTROLLER_RULES,
  ...CROWD_RULES,
});

/** Some of these show only to a real API server, so the tests that have none go without them. */
export const LIVE_RULES = { ...DATA_RULES, ...ADMISSION_RULES };

export interface Mix {
  /** Rules of which the cluster gets one from each set, beside the usual ones. */
  also?: readonly Record<string, Rule>[];
  /** Whether a rule is crossed, where that is not left to the dice. */
  unsafe?: boolean;
}

export interface RandomCluster {
  seed: number;
  manifests: Manifest[];
  drain: string[];
  /** The names of its rules. Those that it crosses end in "!". */
  rules: string[];
}

/**
 * Two to five rules, each with an app that is named after it. In a little over half of the clusters all are near
 * misses, though some of those add up to harm. In the rest, one or two are crossed.
 */
export function randomCluster(seed: number, { also = [], unsafe }: Mix = {}): RandomCluster {
  const dice = new Dice(seed);
  const builder = new ClusterBuilder(dice);
  const crossed = !unsafe && dice.chance(55) ? 0 : dice.pick([1, 1, 2]);
  const usual = dice.shuffled(RULES).slice(0, dice.between(2, 5));
  const further = also.map((set) => dice.pick(Object.entries(set)));
  const rules = (further.length > 0 ? dice.shuffled([...usual, ...further]) : usual).map(([name, rule], index) => {
    const app = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    rule(builder, app, index < crossed);
    return index < crossed ? `${app}!` : app;
  });
  return { seed, manifests: builder.finish(), drain: builder.drained, rules };
}

/** With these, apps compete for room or the scheduler's tie-break picks the outcome, so two real drains may differ. */
const LEFT_TO_CHANCE =
  /^(room|more-room|overhead|pod-slots|preemption|tolerates-cordon|dead-node|crowd|second-crowd)!?$/;

/** The first clusters in which each app's fate is its own, and one node leaves. */
export function determinedClusters(count: number): RandomCluster[] {
  const found: RandomCluster[] = [];
  for (let seed = 1; found.length < count; seed++) {
    const cluster = randomCluster(seed);
    if (cluster.drain.length === 1 && !cluster.rules.some((rule) => LEFT_TO_CHANCE.test(rule))) found.push(cluster);
  }
  return found;
}
