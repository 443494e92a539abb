import type { Node, Pod } from "@/lib/cluster/objects";
import { isFinished, podsOn } from "@/lib/cluster/pods";
import { EVERY, type Change, type ClusterState } from "@/lib/cluster/state";
import { layoutOf, type Layout } from "./layout";
import { BarrierCounts } from "./node-taints";
import type { Site } from "./plugin";

export const HOSTNAME = "kubernetes.io/hostname";

/**
 * What is worth keeping at hand about one state, for as long as its writes leave it true. A fork takes from its base
 * whatever it has not changed, so that no simulation has to pass over all nodes.
 */
class Survey {
  private readonly base?: Survey;
  /** `undefined` for those that have been written to. */
  private readonly sites = new Map<string, Site | undefined>();
  private hasOwnLayout = false;
  private currentLayout?: Layout;
  private currentBarriers?: BarrierCounts;

  constructor(private readonly state: ClusterState) {
    this.base = state.base && surveyOf(state.base);
    for (const change of [...state.differences("Node"), ...state.differences("Pod")]) this.notice(change);
    state.subscribe((change) => this.notice(change));
  }

  layout(): Layout {
    this.state.reads?.note("layout", EVERY);
    return (this.currentLayout ??=
      (this.hasOwnLayout ? undefined : this.base?.layout()) ?? layoutOf(this.state.all("Node")));
  }

  barriers(): BarrierCounts {
    this.state.reads?.note("Node", EVERY);
    return (this.currentBarriers ??=
      this.base?.barriers().after(this.state.differences("Node")) ?? BarrierCounts.of(this.state.all("Node")));
  }

  site(name: string): Site | undefined {
    this.state.reads?.note("site", name);
    return this.peek(name);
  }

  /** Like `site`, for a caller who notes in `reads` itself what it depends on. */
  peek(name: string): Site | undefined {
    const known = this.sites.get(name);
    if (known) return known;
    if (this.base && !this.sites.has(name)) return this.base.peek(name);
    const node = this.state.get("Node", name);
    const site = node && { node, residents: podsOn(this.state, name), supposed: false };
    if (site) this.sites.set(name, site);
    return site;
  }

  private notice({ before, after }: Change): void {
    for (const object of [before, after]) {
      if (object?.kind === "Pod" && object.node) this.forget(object.node);
      if (object?.kind !== "Node") continue;
      this.forget(object.name);
      this.currentBarriers = undefined;
      if (before?.labels !== after?.labels) [this.hasOwnLayout, this.currentLayout] = [true, undefined];
    }
  }

  private forget(name: string): void {
    if (this.base) this.sites.set(name, undefined);
    else this.sites.delete(name);
  }
}

const newSurvey = (state: ClusterState): Survey => new Survey(state);

export const surveyOf = (state: ClusterState): Survey => state.companion(newSurvey);

/** The node that a pod occupies. The scheduler does not see finished pods. */
export const hostOf = (state: ClusterState, pod: Pod): Node | undefined =>
  pod.node === undefined || isFinished(pod) ? undefined : state.get("Node", pod.node);
