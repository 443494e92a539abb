import { memo } from "@/lib/cluster/memo";
import type { Node, Pod } from "@/lib/cluster/objects";
import { labelValue } from "@/lib/cluster/selector";
import { wantsNode } from "./filters/node-affinity";

/** Each daemon pod has an affinity of its own. */
const MOST_SELECTIONS = 500;

/** Which nodes exist and how labels group them. It holds names, so it outlives cordons and heartbeats. */
export class Layout {
  /** Sorted. */
  readonly names: readonly string[];
  private readonly groups = new Map<string, Map<string, string[]>>();
  private readonly selections = new Map<string, Layout>();

  constructor(private readonly nodes: readonly Node[]) {
    this.names = nodes.map(({ name }) => name).sort();
  }

  /** The names of the nodes in each domain of a topology. */
  domains(topologyKey: string): ReadonlyMap<string, readonly string[]> {
    let domains = this.groups.get(topologyKey);
    if (domains) return domains;
    this.groups.set(topologyKey, (domains = new Map()));
    for (const { name, labels } of this.nodes) {
      const domain = labelValue(labels, topologyKey);
      if (domain !== undefined && !domains.get(domain)?.push(name)) domains.set(domain, [name]);
    }
    return domains;
  }

  /** The part that the pod's node selector and required affinity admit. */
  wantedBy(pod: Pod): Layout {
    const { nodeSelector, nodeAffinity } = pod.spec;
    if (!nodeAffinity.required && Object.keys(nodeSelector).length === 0) return this;
    const key = JSON.stringify([nodeSelector, nodeAffinity.required]);
    let selection = this.selections.get(key);
    if (selection) return selection;
    if (this.selections.size === MOST_SELECTIONS) this.selections.clear();
    const nodes = this.nodes.filter((node) => wantsNode(pod, node));
    this.selections.set(key, (selection = nodes.length === this.nodes.length ? this : new Layout(nodes)));
    return selection;
  }

  /** The position of the first name that does not come before this one. */
  positionOf(name: string): number {
    let [low, high] = [0, this.names.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.names[middle] ?? "") < name) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

export const layoutOf = memo((nodes: readonly Node[]) => new Layout(nodes));
