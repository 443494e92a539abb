/** Does to the sandbox what a preview has only supposed. */
import path from "node:path";
import { execa } from "execa";
import { Observer } from "@/e2e/support/observer";
import type { Drainer } from "@/e2e/support/oracle";
import { restDetector } from "@/e2e/support/rest";
import type { AddedNodes } from "@/lib/api/what-if";
import { ignoring } from "@/sandbox/api";
import { nodeLike } from "@/sandbox/node-like";
import { NODES } from "@/sandbox/paths";
import { ownerOf } from "@/sandbox/pods";
import type { Sandbox } from "@/sandbox/sandbox";
import { findTool } from "@/sandbox/tools";
import { until } from "@/sandbox/until";

export async function settle(sandbox: Sandbox): Promise<void> {
  const observer = await Observer.start(sandbox);
  await until("the cluster to come to rest", await restDetector(sandbox, observer)).finally(() => observer.stop());
}

export async function addNodes(sandbox: Sandbox, added: readonly AddedNodes[] = []): Promise<void> {
  for (const { like, count } of added) {
    const model = await sandbox.api.get(`${NODES}/${like}`);
    await sandbox.load(Array.from({ length: count }, (_, index) => nodeLike(model, `${like}-more-${index + 1}`)));
  }
}

/** As a person would, who pastes a fix's command into a shell. */
export async function runCommand({ kubeconfig, folder }: Sandbox, command: string): Promise<void> {
  const PATH = [path.dirname(await findTool("kubectl")), process.env.PATH].join(path.delimiter);
  await execa("sh", ["-c", command], { env: { PATH, KUBECONFIG: kubeconfig, HOME: folder } });
}

/** The nodes and their pods vanish, as they have once a cloud's controller and the garbage collector have noticed. */
export const loseNodes: Drainer = async (sandbox, observer, nodes) => {
  const { api } = sandbox;
  const lost = observer.pods.filter(({ node }) => node && nodes.includes(node));
  await Promise.all(nodes.map((node) => api.delete(`${NODES}/${node}`)));
  await Promise.all(lost.map(({ object }) => api.delete(object, { gracePeriodSeconds: 0 }).catch(ignoring(404))));
  await until("the cluster to come to rest", await restDetector(sandbox, observer));
  const sets = lost.filter(({ object }) => ownerOf(object)?.kind === "StatefulSet").map(({ app }) => app);
  const lacksMajority = (app: string): boolean =>
    observer.readyAtFirst(app) >= 3 && 2 * observer.lowestReady(app) <= observer.readyAtFirst(app);
  return { harms: sets.filter(lacksMajority).map((app) => ({ app, what: "lost its majority" })) };
};
