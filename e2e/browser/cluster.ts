import { expect, type Page } from "@playwright/test";
import type { ServedSluice, serveSluice } from "@/e2e/support/sluice";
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

/** The node's `sluice/cordon` annotation, as the API server has it. */
export const noteOn = async ({ api }: Sandbox, node: string) =>
  JSON.parse((await api.get(`${NODES}/${node}`)).metadata.annotations?.["sluice/cordon"] ?? "null");

/** What a colleague or a script does through the same server. */
export const post = (sluice: ServedSluice, path: string, body: object = {}) =>
  sluice.fetch(path, { method: "POST", body: JSON.stringify(body) });

/** Starts a run with all of its findings accepted, and returns its id. */
export async function startRun(sluice: ServedSluice, nodes: string[], options = {}, rest = {}): Promise<string> {
  const { findings } = await (await post(sluice, "/api/previews", { nodes, options })).json();
  const accept = findings.map(({ id }: { id: string }) => id);
  const reply = await (await post(sluice, "/api/drains", { nodes, options, accept, ...rest })).json();
  expect(reply).toHaveProperty("id");
  return reply.id;
}

/** Stops a server, and starts another at its address: by default with its token. */
export async function restart(serve: typeof serveSluice, old: ServedSluice, args: string[], token = old.token) {
  await old.stop();
  return serve([...args, "--port", new URL(old.url).port], { env: { SLUICE_TOKEN: token } });
}

/** A slow link: the first request that matches waits in the browser until it is let through. */
export async function holdRequest(page: Page, url: RegExp) {
  let [arrive, release] = [() => {}, () => {}];
  const arrived = new Promise<void>((resolve) => (arrive = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(url, async (route) => {
    if (route.request().method() === "POST") {
      arrive();
      await released;
    }
    await route.continue();
  });
  return { arrived, release };
}

/** Keeps word of changes from the preview, so that only the server's refusal can tell of them. */
export const freezePreview = (page: Page) =>
  page.route(/\/api\/previews\/changes/, (route) =>
    route.fulfill({ contentType: "text/event-stream", body: `data: {"basis":"frozen"}\n\n` }),
  );
