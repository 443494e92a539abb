import { SluiceError } from "@/lib/api/errors";
import type { NodeFilter } from "@/lib/api/node-filter";
import type { NodeDetail, NodesPatch, NodesReply } from "@/lib/api/nodes";
import { nodesMatching } from "@/lib/cluster/node-filter";
import { byKey, type Pod } from "@/lib/cluster/objects";
import type { Resources } from "@/lib/cluster/pod-spec";
import { isDaemon, isFinished, isMirror, isServing, isTerminating, podsOn } from "@/lib/cluster/pods";
import { workloadOf } from "@/lib/cluster/workloads";
import type { Scope } from "./caller";
import { NodeRows, type NodesFrame } from "./node-rows";
import { readCluster, requireCurrent, requireExpected } from "./reading";
import { authorizeReading } from "./rights";
import { changes } from "./waiting";

export const listNodes = async (scope: Scope): Promise<NodesReply> =>
  NodeRows.of(scope.sluice, await readCluster(scope)).reply();

const statusOf = (pod: Pod): string =>
  isTerminating(pod) ? "Terminating" : (pod.trouble ?? pod.stopReason ?? pod.phase);

/** A finished pod holds nothing of its node. */
const requestsOf = (pod: Pod): Resources => (isFinished(pod) ? {} : pod.spec.requests);

export async function getNode(scope: Scope, name: string): Promise<NodeDetail> {
  const cluster = await readCluster(scope);
  const { state } = cluster;
  const node = state.get("Node", name);
  if (!node)
    throw new SluiceError(
      "not-found",
      `There is no node "${name}" in ${cluster.context}: check the name and the context.`,
    );
  const rows = NodeRows.of(scope.sluice, cluster);
  rows.wantVerdicts();
  return {
    ...rows.row(node),
    createdAt: node.createdAt,
    osImage: node.osImage ?? null,
    conditions: [...node.conditions],
    taints: [...node.taints],
    pods: podsOn(state, name)
      .toSorted(byKey)
      .map((pod) => ({
        uid: pod.uid,
        namespace: pod.namespace,
        name: pod.name,
        workload: workloadOf(state, pod),
        status: statusOf(pod),
        ready: isServing(pod),
        restarts: pod.restarts,
        lastExit: pod.lastExit,
        daemon: isDaemon(pod) || isMirror(pod),
        cpu: requestsOf(pod).cpu ?? 0,
        memory: requestsOf(pod).memory ?? 0,
      })),
  };
}

export async function selectNodes(scope: Scope, filter: NodeFilter): Promise<string[]> {
  const { state } = await requireCurrent(await readCluster(scope));
  return nodesMatching(state, filter).map(({ name }) => name);
}

export async function watchNodes(scope: Scope, signal: AbortSignal): Promise<AsyncIterable<NodesPatch>> {
  const cluster = await readCluster(scope);
  const rows = NodeRows.of(scope.sluice, cluster);
  return (async function* () {
    let sent: NodesFrame | undefined;
    let sentHead: string | undefined;
    for await (const _ of changes(rows.subscribe, signal, { restMs: 0, idleMs: 10_000 })) {
      const frame = await (sent ? rows.nextFrame() : rows.frame());
      await authorizeReading(scope);
      // A page must not come to show another cluster as if it were the same.
      if (sent) requireExpected({ ...scope, cluster: sent.reply.cluster }, cluster);
      const { nodes, ...head } = frame.reply;
      const changed = nodes.filter((row) => sent?.byName.get(row.name) !== row);
      const removed = sent?.reply.nodes.filter(({ name }) => !frame.byName.has(name)).map(({ name }) => name) ?? [];
      // The page needs the data's age only to within ten seconds, until it is stale.
      const gist = JSON.stringify({ ...head, syncedAt: Math.floor(head.syncedAt / 10_000) });
      if (changed.length + removed.length > 0 || gist !== sentHead)
        yield { ...head, reset: !sent, nodes: changed, removed };
      [sent, sentHead] = [frame, gist];
    }
  })();
}
