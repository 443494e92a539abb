import { memo } from "@/lib/cluster/memo";
import type { Node, Pod } from "@/lib/cluster/objects";
import { isFinished } from "@/lib/cluster/pods";
import { labelValue } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";

export const HOSTNAME = "kubernetes.io/hostname";

/** Which nodes exist and how labels group them. It holds names, so it outlives cordons and heartbeats. */
class Layout {
  readonly names: readonly string[];
  private readonly groups = new Map<string, Map<string, string[]>>();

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
}

const layoutOfList = memo((nodes: readonly Node[]) => new Layout(nodes));

const tracked = memo((state: ClusterState): { layout?: Layout } => {
  const current: { layout?: Layout } = {};
  state.subscribe(({ before, after }) => {
    if ((before ?? after)?.kind === "Node" && before?.labels !== after?.labels) current.layout = undefined;
  });
  return current;
});

/** A fork that asks before it writes to a node shares its base's layout, and so never passes over all nodes. */
export const layoutOf = (state: ClusterState): Layout => (tracked(state).layout ??= layoutOfList(state.all("Node")));

/** The node that a pod occupies. The scheduler does not see finished pods. */
export const hostOf = (state: ClusterState, pod: Pod): Node | undefined =>
  pod.node === undefined || isFinished(pod) ? undefined : state.get("Node", pod.node);
