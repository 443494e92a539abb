import { messageOf } from "@/lib/api/errors";
import type { ClusterObject } from "@/lib/cluster/objects";
import { ClusterState } from "@/lib/cluster/state";
import { OPERATOR_RESOURCES } from "../objects/custom";
import { heartbeatOf } from "../objects/nodes";
import { listConverter } from "../objects/replicas";
import { uidFor, type Resource } from "../objects/resource";
import { resourceFor, RESOURCES } from "../objects/resources";
import { Coverage } from "./coverage";
import { Flaw, FORMAT_VERSION } from "./format";
import type { KubernetesObject, List, Place, Visitor } from "./lists";

const isWanted = ({ only }: Resource, { metadata, reason }: KubernetesObject): boolean =>
  (!only?.reason || only.reason === reason) &&
  (!only?.name || only.name === metadata?.name) &&
  (!only?.namespace || only.namespace === metadata?.namespace);

const REDACTED = /^[0x*-]+$|^\W*(hidden|redacted)\W*$/i;

/** Gathers objects into a cluster, and notes what the files lack. */
export class Collector implements Visitor {
  private readonly state = new ClusterState();
  private readonly convert = listConverter();
  private readonly coverage = new Coverage();
  /** Kinds that were looked for, so that having no objects of them means that there are none. */
  private readonly listed = new Set<string>();
  private readonly forbidden = new Set<string>();
  private lastHeartbeatAt = 0;
  /** By UID, the key of the pod that has it. */
  private readonly podKeys = new Map<string, string>();

  object(object: KubernetesObject, place: Place, isInList: boolean): void {
    this.coverage.noteObject(object, isInList);
    const resource = resourceFor(object);
    if (!resource || resource.transient || !isWanted(resource, object)) return;
    try {
      this.state.put(this.distinguished(this.convert(resource, object)));
      if (resource.kind === "Node") this.lastHeartbeatAt = Math.max(this.lastHeartbeatAt, heartbeatOf(object));
    } catch (error) {
      throw new Flaw(`is malformed ${place()}: ${messageOf(error)}`);
    }
  }

  /** Sluice goes by UIDs, but anonymising makes them all alike, and so does copying a pod. Then names have to do. */
  private distinguished(object: ClusterObject): ClusterObject {
    const { kind, namespace, name, key, uid, owner } = object;
    const isCopy = kind === "Pod" && (this.podKeys.get(uid) ?? key) !== key;
    if (kind === "Pod" && !isCopy) this.podKeys.set(uid, key);
    if (isCopy || REDACTED.test(uid)) object.uid = uidFor(kind, namespace, name);
    if (owner && REDACTED.test(owner.uid)) object.owner = { ...owner, uid: uidFor(owner.kind, namespace, owner.name) };
    return object;
  }

  sample(): void {
    this.coverage.isSample = true;
  }

  list(list: List): void {
    const { sluice } = list;
    if (sluice && sluice.version > FORMAT_VERSION) {
      throw new Flaw(`has format ${sluice.version}, and this Sluice reads up to ${FORMAT_VERSION}: upgrade Sluice`);
    }
    this.coverage.noteList(list);
    for (const kind of sluice?.listed ?? []) this.listed.add(kind);
    for (const kind of sluice?.forbidden ?? []) this.forbidden.add(kind);
  }

  finish(): ClusterState {
    const { state } = this;
    for (const { kind, transient } of RESOURCES) {
      if (transient || state.all(kind).length > 0 || this.listed.has(kind)) continue;
      state.gaps.set(kind, this.forbidden.has(kind) ? "forbidden" : "absent");
    }
    for (const { kind } of OPERATOR_RESOURCES) if (this.forbidden.has(kind)) state.gaps.set(kind, "forbidden");
    if (state.gaps.has("Node")) throw new Flaw("holds no nodes: write one with `sluice snapshot`, or include nodes");
    state.snapshot = { onlyNamespaces: this.coverage.onlyNamespaces(), takenAt: this.lastHeartbeatAt || undefined };
    return state;
  }
}
