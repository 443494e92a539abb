import { expect } from "@playwright/test";
import type { ServedSluice } from "@/e2e/support/sluice";
import { NODES, PODS } from "@/sandbox/paths";
import type { Sandbox } from "@/sandbox/sandbox";
import { budget, deployment, nodes } from "@/test/builders";

export const on = (sandbox: Sandbox): string[] => ["--kubeconfig", sandbox.kubeconfig];

export const appsOn = async ({ api }: Sandbox, node: string) =>
  (await api.list(`${PODS}?fieldSelector=spec.nodeName=${node}`)).map(({ metadata }) => metadata.labels?.app);

export const isCordoned = async ({ api }: Sandbox, node: string) =>
  (await api.get(`${NODES}/${node}`)).spec?.unschedulable === true;

/** Web cannot leave node a until `liftBudget`, which holds a run in mid-drain for as long as a test needs. */
export const HELD_WEB = [nodes("a", "b"), deployment("web", ["a", "b"]), budget("web", { minAvailable: 2 })];

export const liftBudget = ({ api }: Sandbox) => api.patch(budget("web", {}), { spec: { minAvailable: 1 } });

/** Waits until Sluice's own cache has the app Ready on the node. */
export const untilReadyOn = (sluice: ServedSluice, node: string, app: string) =>
  expect
    .poll(async () => (await (await sluice.fetch(`/api/nodes/${node}/detail`)).json()).pods)
    .toContainEqual(expect.objectContaining({ ready: true, workload: expect.objectContaining({ name: app }) }));
