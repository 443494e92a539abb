import { ANY_NAMESPACE, maySelect, selects, where } from "@/lib/cluster/indexes";
import type { Pod } from "@/lib/cluster/objects";
import { matches, type Selector } from "@/lib/cluster/selector";
import { Table } from "@/lib/cluster/table";

type Terms = readonly { selector?: Selector }[];

const spreadOf = ({ spec }: Pod): Terms => spec.spread.filter(({ required }) => required);
const anySelects = (terms: Terms, { labels }: Pod): boolean => terms.some(({ selector }) => matches(selector, labels));
const filed = (scope: string, terms: Terms): string[] => terms.flatMap(({ selector }) => selects(scope, selector));
const claimNames = (pod: Pod): string[] => pod.spec.claims.map((claim) => where.claim(pod.namespace, claim));

const SPREADS = "spreads";
/** Under this scope a pod is filed by its own labels, where another pod's anti-affinity can find it. */
const LABELLED = "labelled";

/** Unschedulable pods, filed by what could help them beyond room on one node. It errs towards trying again. */
export class ParkedPods {
  private readonly keys = new Set<string>();
  private readonly table = new Table<Pod>((pod) => [
    ...filed(ANY_NAMESPACE, [...spreadOf(pod), ...pod.spec.podAffinity.required, ...pod.spec.podAntiAffinity.required]),
    ...maySelect(LABELLED, pod.labels),
    ...claimNames(pod),
    ...(spreadOf(pod).length > 0 ? [SPREADS] : []),
  ]);

  get isEmpty(): boolean {
    return this.keys.size === 0;
  }

  add(pod: Pod): void {
    this.keys.add(pod.key);
    this.table.set(pod.key, pod);
  }

  remove({ key }: Pod): void {
    if (this.keys.delete(key)) this.table.set(key, undefined);
  }

  all(): readonly Pod[] {
    return this.table.all();
  }

  spreading(): readonly Pod[] {
    return this.table.find(SPREADS);
  }

  /** The other pod has got a node, or has begun to leave one. */
  swayedBy(other: Pod): Pod[] {
    return this.interestedIn(other).filter(
      (pod) =>
        (pod.namespace === other.namespace && anySelects(spreadOf(pod), other)) ||
        anySelects(pod.spec.podAffinity.required, other),
    );
  }

  /** The other pod is off its node, and the scheduler sees that this helps them. */
  releasedBy(other: Pod): Pod[] {
    const avoidsIt = ({ spec }: Pod): boolean =>
      spec.podAntiAffinity.required.length > 0 &&
      spec.podAntiAffinity.required.every((term) => anySelects([term], other));
    return [...this.interestedIn(other).filter(avoidsIt), ...this.under(claimNames(other))];
  }

  /** It may help these too, but the scheduler does not notice: it repelled them, or was the last of their group. */
  overlookedAfter(other: Pod): Pod[] {
    const repelling = other.spec.podAntiAffinity.required;
    const mindsIt = (pod: Pod): boolean =>
      anySelects(pod.spec.podAntiAffinity.required, other) ||
      [other, pod].every((one) => anySelects(pod.spec.podAffinity.required, one));
    return [
      ...this.interestedIn(other).filter(mindsIt),
      ...this.under(filed(LABELLED, repelling)).filter((pod) => anySelects(repelling, pod)),
    ];
  }

  has({ key }: Pod): boolean {
    return this.keys.has(key);
  }

  private interestedIn(other: Pod): Pod[] {
    return this.under(maySelect(ANY_NAMESPACE, other.labels));
  }

  private under(names: readonly string[]): Pod[] {
    return names.flatMap((name) => this.table.find(name));
  }
}
