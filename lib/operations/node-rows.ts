import { isDeepStrictEqual } from "node:util";
import { setTimeout as sleep } from "node:timers/promises";
import { mapped } from "@/lib/api/group";
import type { Load } from "@/lib/api/common";
import { isTrouble } from "@/lib/api/conditions";
import type { NodeRow, NodesReply, ShownNode } from "@/lib/api/nodes";
import { marksOn, noteOf } from "@/lib/cluster/cordon-note";
import { isControlPlane, nodesByName, occupiedBy, poolOf, zoneOf } from "@/lib/cluster/nodes";
import type { Node, Pod } from "@/lib/cluster/objects";
import type { Resources } from "@/lib/cluster/pod-spec";
import { podsOn } from "@/lib/cluster/pods";
import { isPassingTaint, troubleOf } from "@/lib/cluster/trouble";
import { baselineOn } from "@/lib/drain/nodes/before-drain";
import type { Cluster } from "@/lib/runs/cluster";
import type { Sluice } from "./sluice";
import { Verdicts } from "./verdicts";
import { inSlices } from "./waiting";

const STATUS = { True: "Ready", False: "NotReady", Unknown: "Unknown" } as const;

const BATCH_MS = 250;

/** The page at one moment, ready to be compared with another. */
export interface NodesFrame {
  reply: NodesReply;
  byName: ReadonlyMap<string, NodeRow>;
}

const loadOf = ({ cpu = 0, memory = 0, pods = 0 }: Resources): Load => ({ cpu, memory, pods });

export const shownOf = (node: Node): ShownNode => ({
  uid: node.uid,
  unschedulable: node.unschedulable,
  cordon: noteOf(node),
  outsideCordon: (node.unschedulable && node.outsideCordon) || null,
});

function rowOf(node: Node, pods: readonly Pod[], drain: NodeRow["drain"]): NodeRow {
  const requested = loadOf(occupiedBy(pods));
  const taints = node.taints.filter(({ effect }) => effect !== "PreferNoSchedule");
  return {
    name: node.name,
    status: STATUS[node.ready],
    problems: node.conditions.filter((each) => each.type !== "Ready" && isTrouble(each)).map(({ type }) => type),
    trouble: troubleOf(node) ?? null,
    drained: baselineOn(node) !== undefined,
    leftBehind: node.unschedulable ? [] : marksOn(node),
    tainted: taints.length > 0,
    dedicated: taints.some(({ key }) => !isPassingTaint(key)),
    controlPlane: isControlPlane(node),
    zone: zoneOf(node) ?? null,
    pool: poolOf(node) ?? null,
    kubeletVersion: node.kubeletVersion ?? null,
    kernelVersion: node.kernelVersion ?? null,
    labels: node.labels,
    podCount: requested.pods,
    requested,
    allocatable: loadOf(node.allocatable),
    ...shownOf(node),
    drain,
  };
}

/** The nodes page of one cluster, shared by all who look. A row keeps its identity until what it shows changes. */
export class NodeRows {
  private static readonly byCluster = new WeakMap<Cluster, NodeRows>();
  private readonly verdicts: Verdicts;
  private readonly built = new WeakMap<Node, { pods: readonly Pod[]; drain: NodeRow["drain"]; row: NodeRow }>();
  private coming?: Promise<NodesFrame>;

  private constructor(
    sluice: Sluice,
    private readonly cluster: Cluster,
  ) {
    this.verdicts = new Verdicts(sluice, cluster);
  }

  static of(sluice: Sluice, cluster: Cluster): NodeRows {
    const rows = NodeRows.byCluster.get(cluster) ?? new NodeRows(sluice, cluster);
    NodeRows.byCluster.set(cluster, rows);
    return rows;
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    const stops = [this.cluster.subscribe(listener), this.verdicts.subscribe(listener)];
    return () => stops.forEach((stop) => stop());
  };

  row(node: Node): NodeRow {
    const pods = podsOn(this.cluster.state, node.name);
    const drain = this.verdicts.nodes.get(node.name) ?? null;
    const known = this.built.get(node);
    if (known?.pods === pods && known.drain === drain) return known.row;
    const fresh = known?.pods === pods ? { ...known.row, drain } : rowOf(node, pods, drain);
    const row = known && isDeepStrictEqual(known.row, fresh) ? known.row : fresh;
    this.built.set(node, { pods, drain, row });
    return row;
  }

  wantVerdicts(): void {
    this.verdicts.want();
  }

  reply(): NodesReply {
    this.wantVerdicts();
    return this.replyOf(nodesByName(this.cluster.state).map((node) => this.row(node)));
  }

  private replyOf(nodes: NodeRow[]): NodesReply {
    const { stale, reason, syncedAt } = this.cluster.health;
    const checked = { done: nodes.filter(({ drain }) => drain).length, total: nodes.length };
    return {
      cluster: this.cluster.uid,
      stale,
      staleReason: reason,
      syncedAt,
      checked,
      nodes,
    };
  }

  async frame(): Promise<NodesFrame> {
    this.wantVerdicts();
    // What changes meanwhile calls for another frame.
    const reply = this.replyOf(await inSlices(mapped(nodesByName(this.cluster.state), (node) => this.row(node))));
    return { reply, byName: new Map(reply.nodes.map((row) => [row.name, row])) };
  }

  /** Gathers changes for a moment. It is made once, however many ask meanwhile. */
  nextFrame(): Promise<NodesFrame> {
    return (this.coming ??= sleep(BATCH_MS).then(() => {
      this.coming = undefined;
      return this.frame();
    }));
  }
}
