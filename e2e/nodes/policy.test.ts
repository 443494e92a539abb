import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { loadAll } from "js-yaml";
import { expect, onTestFinished, test } from "vitest";
import type { RunSummary } from "@/lib/api/runs";
import type { Manifest } from "@/lib/sample/manifest";
import { NODES } from "@/sandbox/paths";
import { application } from "@/sandbox/real/application";
import { MACHINE } from "@/sandbox/real/node";
import { SHOP } from "@/sandbox/real/shop";
import { job, namespace } from "@/test/builders";
import { tokenOf } from "../support/accounts";
import { jobTemplate } from "../support/job-template";
import { useRealCluster } from "../support/real-cluster";
import { CHART, helm, NAMESPACE } from "../support/release";
import { runSluice, serveSluice } from "../support/sluice";

const cluster = useRealCluster({ nodeGraceSeconds: 25 });

const PATCH = "echo once >>/machine/patches; request-reboot; sleep 600";

/** As a node problem detector would. */
async function report(node: string, status: "True" | "False"): Promise<void> {
  const patch = JSON.stringify({ status: { conditions: [{ type: "RebootRequired", status }] } });
  expect((await cluster.kubectl("patch", "node", node, "--subresource=status", "--patch", patch)).stderr).toBe("");
}

/** The server and the policy's command run beside the cluster, each with the chart's account and nothing more. */
async function standingPolicy(extraArgs: string[] = []) {
  const { api } = cluster;
  const policy = { enabled: true, job: "patch", surge: true, soak: "0s", extraArgs };
  const values = { jobs: { namespace: "default" }, rbac: { surge: true }, policy };
  const chart = loadAll(await helm(["template", "sluice", CHART], values)).filter(Boolean) as Manifest[];
  await api.apply(namespace(NAMESPACE));
  for (const each of chart.filter(({ kind }) => /Role|ServiceAccount/.test(kind))) await api.apply(each);
  const { template } = chart.find(({ kind }) => kind === "CronJob")!.spec.jobTemplate.spec;

  await api.apply(jobTemplate("patch", application({ script: PATCH })));
  // The nodes have no image of Sluice, so this takes the place of the policy's pod on one of them.
  const labels = { "sluice/role": template.metadata.labels["sluice/role"] };
  await cluster.load(SHOP, job("policy", ["b"], application({ script: "sleep 600", graceSeconds: 1 }, { labels })));
  await Promise.all(cluster.nodes.map(({ name }) => report(name, "True")));

  const notices: { event: string; state: string; message: string }[] = [];
  const webhook = createServer(async (request, response) =>
    response.end(void notices.push((await json(request)) as never)),
  );
  await once(webhook.listen(0, "127.0.0.1"), "listening");
  const server = await serveSluice(["--kubernetes-tokens"], {
    env: {
      KUBECONFIG: cluster.kubeconfigFor({ token: await tokenOf(cluster, NAMESPACE, "sluice") }),
      SLUICE_NOTIFY_URL: `http://127.0.0.1:${(webhook.address() as AddressInfo).port}`,
    },
  });

  const cordons: string[] = [];
  const patched = new Set<string>();
  const watch = await api.watch(NODES, ({ metadata: { name }, spec }) => {
    if (spec?.unschedulable && !cordons.includes(name)) cordons.push(name);
    if (cluster.node(name).boots > 0 && patched.size < patched.add(name).size) void report(name, "False");
  });
  onTestFinished(async () => {
    watch.stop();
    await server.stop();
    webhook.close();
  });

  const args: string[] = template.spec.containers[0].args;
  const token = await tokenOf(cluster, NAMESPACE, template.spec.serviceAccountName);
  return {
    notices,
    cordons,
    fire: (key = crypto.randomUUID()) =>
      runSluice(
        args.map((arg) => (arg.startsWith("--server=") ? `--server=${server.url}` : arg)),
        { env: { SLUICE_TOKEN: token, SLUICE_START_KEY: key } },
      ),
    runs: async (): Promise<RunSummary[]> => (await (await server.fetch("/api/drains")).json()).drains,
  };
}

const patchesOf = (node: string): number => {
  const file = cluster.node(node).file(`${MACHINE}/patches`);
  return existsSync(file) ? readFileSync(file, "utf8").split("once").length - 1 : 0;
};

test("the chart's policy patches and reboots three nodes with no failed request, and then has nothing to do", async () => {
  const { fire, runs, cordons } = await standingPolicy();
  const traffic = await cluster.traffic(["web", "cart"]);
  const key = crypto.randomUUID();
  const doomed = fire(key);
  await expect.poll(() => doomed.exitCode ?? cordons.length > 0, { timeout: 60_000 }).toBe(true);
  doomed.kill("SIGKILL");
  const { exitCode, stdout, stderr } = await fire(key);
  expect(exitCode, stdout + stderr).toBe(0);
  const { web, cart } = await traffic.stop();
  expect([web.failures, cart.failures]).toEqual([[], []]);
  expect(web.sent).toBeGreaterThan(100);

  expect((await fire()).exitCode).toBe(0);
  const rolled = { phase: "done", cordoned: false, rebooted: true, job: { status: "rebooted", removed: true } };
  expect(await runs()).toMatchObject([{ state: "succeeded", nodes: [rolled, rolled, rolled] }]);
  for (const { name, boots } of cluster.nodes) expect([patchesOf(name), boots], name).toEqual([1, 1]);
});

test("a patch that breaks the first node touches no other, that night or the next", async () => {
  const { fire, runs, cordons, notices } = await standingPolicy(["--node-timeout=5s"]);
  for (const node of cluster.nodes) node.offMs = Infinity;
  expect(await fire()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("did not come back") });
  const [broken] = cordons;
  // It no longer says that it needs a reboot, so the next night names only the others.
  await report(broken!, "False");
  expect(await fire()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`is paused on ${broken}`) });

  expect([cordons, await runs()]).toMatchObject([[broken], [{ state: "paused" }]]);
  for (const { name } of cluster.nodes) expect(patchesOf(name), name).toBe(name === broken ? 1 : 0);
  const alarms = () => notices.flatMap(({ event, state }) => (event === "needs-attention" ? state : []));
  await expect.poll(alarms).toEqual(["paused", "refused"]);
});
