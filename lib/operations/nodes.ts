import { SluiceError } from "@/lib/api/errors";
import type { NodeDetail, NodesPatch, NodesReply } from "@/lib/api/nodes";
import { matchesVersion, nodesByName, poolOf, zoneOf } from "@/lib/cluster/nodes";
import { byKey, type Pod } from "@/lib/cluster/objects";
import { isDaemon, isMirror, isServing, isTerminating, podsOn } from "@/lib/cluster/pods";
import { matches, parseSelector } from "@/lib/cluster/selector";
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
        cpu: pod.spec.requests.cpu ?? 0,
        memory: pod.spec.requests.memory ?? 0,
      })),
  };
}

interface Choice {
  selector?: string;
  pool?: string;
  zone?: string;
  kubeletVersion?: string;
  kernelVersion?: string;
}

export async function selectNodes(
  scope: Scope,
  { selector = "", pool, zone, kubeletVersion, kernelVersion }: Choice,
): Promise<string[]> {
  const labels = parseSelector(selector);
  const { state } = await requireCurrent(await readCluster(scope));
  return nodesByName(state)
    .filter((node) => matches(labels, node.labels))
    .filter((node) => (!pool || poolOf(node) === pool) && (!zone || zoneOf(node) === zone))
    .filter((node) => !kubeletVersion || matchesVersion(node.kubeletVersion, kubeletVersion))
    .filter((node) => !kernelVersion || matchesVersion(node.kernelVersion, kernelVersion))
    .map(({ name }) => name);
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
