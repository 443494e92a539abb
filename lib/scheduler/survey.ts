import { memo } from "@/lib/cluster/memo";
import type { Node, Pod } from "@/lib/cluster/objects";
import { isFinished, podsOn } from "@/lib/cluster/pods";
import { labelValue } from "@/lib/cluster/selector";
import type { ClusterState } from "@/lib/cluster/state";
import type { Site } from "./plugin";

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

/** What is worth keeping at hand about one state, for as long as its writes leave it true. */
class Survey {
  private currentLayout?: Layout;
  private readonly sites = new Map<string, Site>();

  constructor(private readonly state: ClusterState) {
    state.subscribe(({ before, after }) => {
      for (const object of [before, after]) {
        if (object?.kind === "Pod" && object.node) this.sites.delete(object.node);
        if (object?.kind !== "Node") continue;
        this.sites.delete(object.name);
        if (before?.labels !== after?.labels) this.currentLayout = undefined;
      }
    });
  }

  /** A fork that asks before it writes to a node shares its base's layout, and so never passes over all nodes. */
  layout(): Layout {
    return (this.currentLayout ??= layoutOfList(this.state.all("Node")));
  }

  site(name: string): Site | undefined {
    const known = this.sites.get(name);
    if (known) return known;
    const node = this.state.get("Node", name);
    const site = node && { node, residents: podsOn(this.state, name), supposed: false };
    if (site) this.sites.set(name, site);
    return site;
  }
}

const newSurvey = (state: ClusterState): Survey => new Survey(state);

export const surveyOf = (state: ClusterState): Survey => state.companion(newSurvey);

/** The node that a pod occupies. The scheduler does not see finished pods. */
export const hostOf = (state: ClusterState, pod: Pod): Node | undefined =>
  pod.node === undefined || isFinished(pod) ? undefined : state.get("Node", pod.node);
