import type { KubernetesObject, List } from "./lists";

/** default, kube-system, kube-public and kube-node-lease. */
const BUILT_IN_NAMESPACES = 4;
/** All that must-gather collects unless it is asked for more. */
const OPENSHIFT_OWN = /^(default$|openshift|kube-)/;

/** Works out whether a tool was asked for the pods of every namespace. Neither kubectl nor the API server records that. */
export class Coverage {
  private readonly podNamespaces = new Set<string>();
  /** Of the list that is being read. */
  private current = { namespaces: new Set<string>(), hasPods: false };
  private podLists = 0;
  private isFromTool = false;
  private hasToolsPods = false;
  private isWhole = false;
  isSample = false;

  noteObject({ kind, metadata }: KubernetesObject, isInList: boolean): void {
    const namespace = typeof metadata?.namespace === "string" ? metadata.namespace : "";
    if (kind === "Pod") this.podNamespaces.add(namespace || "default");
    if (!isInList) this.isFromTool ||= kind === "Node" && metadata?.resourceVersion !== undefined;
    else if (namespace) {
      this.current.namespaces.add(namespace);
      this.current.hasPods ||= kind === "Pod";
    }
  }

  noteList({ kind, metadata, sluice }: List): void {
    const { namespaces, hasPods } = this.current;
    this.current = { namespaces: new Set(), hasPods: false };
    this.isWhole ||= sluice !== undefined;
    // Nobody gives a List a resource version by hand, and tools always do, if only an empty one.
    if (metadata?.resourceVersion === undefined) return;
    this.isFromTool = true;
    this.hasToolsPods ||= hasPods;
    if (hasPods || kind === "PodList") this.podLists += 1;
    // Either one list spans namespaces, or the tool went through them one by one.
    this.isWhole ||= (hasPods && namespaces.size > 1) || (this.hasToolsPods && this.podLists >= BUILT_IN_NAMESPACES);
  }

  /** The namespaces whose pods were read, where the cluster probably has others. */
  onlyNamespaces(): string[] | undefined {
    const namespaces = [...this.podNamespaces].sort();
    const isMustGather =
      namespaces.some((name) => name.startsWith("openshift-")) && namespaces.every((name) => OPENSHIFT_OWN.test(name));
    if (this.isSample || (isMustGather && this.podLists > 1)) return namespaces;
    const isHandWritten = !this.isFromTool || (namespaces.length > 0 && !this.hasToolsPods);
    return this.isWhole || isHandWritten ? undefined : namespaces;
  }
}
