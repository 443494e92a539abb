import type { Manifest } from "@/lib/sample/manifest";
import { ApiError, type Api } from "@/sandbox/api";
import { NODES, pathOf } from "@/sandbox/paths";
import { isFinished, ownerOf } from "@/sandbox/pods";
import type { Sandbox } from "@/sandbox/sandbox";
import { until } from "@/sandbox/until";
import type { Observer } from "./observer";
import { countsEviction, restDetector } from "./rest";

export const DRAIN_FLAGS = ["--force", "--delete-emptydir-data", "--ignore-daemonsets"];
const ORIGINAL = "original-pod";
const PATIENCE_MS = 180_000;

export const isSpared = (pod: Manifest): boolean =>
  pod.metadata.annotations?.["kubernetes.io/config.mirror"] !== undefined ||
  (ownerOf(pod)?.kind === "DaemonSet" && !isFinished(pod));

/**
 * Cordons all the nodes and has kubectl drain each in turn, as `kubectl drain A B` does, and waits for the cluster to
 * come to rest. kubectl would wait for ever on a blocked node, so it is ended once it can get no further.
 */
export async function kubectlDrain(sandbox: Sandbox, observer: Observer, nodes: readonly string[]): Promise<void> {
  const { api } = sandbox;
  // A replacement that lands on a later node is not evicted again, as in a drain by Sluice.
  const originals = observer.pods.filter(({ node }) => node && nodes.includes(node));
  await Promise.all(originals.map(({ object }) => api.patch(object, { metadata: { labels: { [ORIGINAL]: "" } } })));
  await Promise.all(nodes.map((node) => api.patch(`${NODES}/${node}`, { spec: { unschedulable: true } })));

  const isAtRest = await restDetector(sandbox, observer);
  for (const node of nodes) {
    const leaving = originals.filter((pod) => pod.node === node && !isSpared(pod.object));
    const kubectl = sandbox.kubectl("drain", node, ...DRAIN_FLAGS, `--pod-selector=${ORIGINAL}`);
    let printed = "";
    kubectl.stdout.on("data", (chunk) => (printed += chunk));
    let awaitsRetrySince: number | undefined;
    const canGetNoFurther = async (): Promise<boolean> => {
      const waiting = leaving.filter(({ removal }) => !removal);
      if (!waiting.every(({ namespace, name }) => printed.includes(`evicting pod ${namespace}/${name}\n`)))
        return false;
      const changes = observer.changes;
      if (awaitsRetrySince === changes || !(await isAtRest())) return false;
      const refused = await Promise.all(waiting.map(({ object }) => isRefused(api, object)));
      if (!refused.every(Boolean)) awaitsRetrySince = changes;
      if (awaitsRetrySince === changes || (await countsEviction(api))) return false;
      await observer.catchUp();
      return observer.changes === changes;
    };
    try {
      await until(`kubectl to drain ${node}`, () => kubectl.exitCode !== null || canGetNoFurther(), PATIENCE_MS);
    } finally {
      kubectl.kill();
    }
    const { exitCode, stderr } = await kubectl;
    if (exitCode && !stderr.includes("error when evicting"))
      throw new Error(`kubectl did not drain ${node}: ${stderr}`);
  }
  await until("the cluster to come to rest", isAtRest, PATIENCE_MS);
}

async function isRefused(api: Api, pod: Manifest): Promise<boolean> {
  const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name: pod.metadata.name } };
  try {
    await api.create(eviction, `${pathOf(pod)}/eviction?dryRun=All`);
    return false;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return error.status !== 404;
  }
}
