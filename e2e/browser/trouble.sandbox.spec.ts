/** Trouble is visible, and every error has a way on. */
import { expect } from "@playwright/test";
import { grant } from "@/e2e/support/accounts";
import { FaultProxy } from "@/e2e/support/fault-proxy";
import { NODES, pathOf } from "@/sandbox/paths";
import { node, nodes, object, pod } from "@/test/builders";
import { audit } from "./audit";
import { isCordoned, on, restart, startRun } from "./cluster";
import { test } from "./fixtures";

const RBAC = "rbac.authorization.k8s.io/v1";

test("a node's page shows its warnings, its pressure and why its pods stopped", async ({ ui, sandbox, serve }) => {
  const [hungry, evicted] = [pod("hungry", "a"), pod("evicted", "a")];
  await sandbox.load(nodes("a", "b"), hungry, evicted);
  const { api } = sandbox;
  const conditions = ["DiskPressure", "EtcdIsVoter"].map((type) => ({ type, status: "True" }));
  await api.patch(`${NODES}/a/status`, { status: { conditions } }, "strategic-merge");
  const killed = { terminated: { exitCode: 137, reason: "OOMKilled" } };
  const container = { name: "main", image: "x", imageID: "x", ready: false, restartCount: 41 };
  await api.patch(`${pathOf(hungry)}/status`, {
    status: {
      conditions: [{ type: "Ready", status: "False" }],
      containerStatuses: [{ ...container, state: killed, lastState: killed }],
    },
  });
  await api.patch(`${pathOf(evicted)}/status`, { status: { phase: "Failed", reason: "Evicted" } });
  const event = {
    involvedObject: { kind: "Node", name: "a", uid: "a" },
    type: "Warning",
    reason: "ImageGCFailed",
    message: "wanted to free 2 GiB",
    count: 7,
  };
  await api.create(object(["v1", "Event"], `gc-${Date.now()}`, event, { namespace: "default" }));

  await ui.signIn(await serve(on(sandbox)));
  await expect(ui.nodes.row("a")).toContainText("DiskPressure");
  await expect(ui.main).toContainText("1 with a problem");
  await ui.nodes.names.first().click();
  await expect(ui.row("Events", "ImageGCFailed").first()).toContainText(/Warning.*wanted to free 2 GiB.*7 times/);
  await expect(ui.row("Pods", "hungry")).toContainText(/OOMKilled.*41 restarts/);
  await expect(ui.row("Pods", "evicted")).toContainText("Evicted");
  const alarms = ui.page.getByRole("region", { name: "Conditions" }).locator("dl > div:has(.text-bad) dt");
  await expect(alarms).toHaveText(["DiskPressure"]);
  await audit(ui.page);
});

test("a person who may patch one node cordons that one, and keeps the focus", async ({ ui, sandbox, serve }) => {
  await sandbox.load(nodes("a", "b"));
  const person = { kind: "User", name: "owner-of-a" } as const;
  const rules = [{ apiGroups: [""], resources: ["nodes"], verbs: ["patch"], resourceNames: ["a"] }];
  const watching = { apiGroups: [""], resources: ["nodes", "pods"], verbs: ["watch"] };
  await sandbox.api.apply(object([RBAC, "ClusterRole"], person.name, { rules: [...rules, watching] }));
  const binding = { roleRef: { kind: "ClusterRole", name: person.name }, subjects: [person] };
  await sandbox.api.apply(object([RBAC, "ClusterRoleBinding"], person.name, binding));
  await grant(sandbox, person, "read");

  await ui.open(await serve(["--kubeconfig", sandbox.kubeconfigFor({ user: person.name, groups: [] })]), "/nodes/b");
  await expect(ui.button("Cordon…")).toHaveAccessibleDescription(/may not patch nodes b/);
  await expect(ui.page.getByRole("region", { name: "Events" })).toContainText("may not list events");
  await ui.visit("/nodes/a");
  await ui.run.act("Cordon");
  await expect(ui.button("Uncordon…")).toBeFocused();
  expect(await isCordoned(sandbox, "a")).toBe(true);
});

test("a wrong context, a restarted API server and a new token each have a way on", async ({
  ui,
  sandbox,
  serve,
  expectedErrors,
}) => {
  expectedErrors.push(/net::ERR_/, /status of (400|401|404|503)/);
  await sandbox.load(node("a", { labels: { pool: "blue" } }), node("b"));
  const proxy = await FaultProxy.start(sandbox);
  const args = ["--kubeconfig", proxy.kubeconfig];
  const first = await serve(args);
  await ui.signIn(first);
  await ui.visit("/history?context=absent");
  await expect(ui.main.getByRole("alert")).toContainText("absent");
  await ui.button("Open sandbox").click();
  await expect(ui.nodes.names).toHaveText(["a", "b"]);

  // The proxy keeps the API server away for as long as it takes to type.
  const reconnect = proxy.on(/./, { lose: "request" });
  const restarted = sandbox.restartApiServer();
  proxy.dropWatches();
  await expect(ui.header.getByRole("alert")).toContainText("out of reach");
  await ui.nodes.selector.fill("pool=blue");
  await expect(ui.page.getByRole("search").getByRole("alert")).toContainText("keeps asking");
  await expect(ui.main).not.toContainText("No node matches");
  await restarted;
  reconnect();
  await expect(ui.nodes.names).toHaveText(["a"]);

  await ui.visit(`/drains/${await startRun(first, ["b"], { roll: true })}`);
  await expect(ui.run.state).toHaveText("In maintenance");
  const second = await restart(serve, first, args, "another-token-of-enough-length");
  const banner = ui.header.getByRole("alert");
  await expect(banner).toContainText(/You are signed out.*open the link that it printed/);
  await expect(banner).not.toContainText("Bearer");
  const elapsed = await ui.run.figure("Elapsed").innerText();
  await ui.page.waitForResponse(/nodes\/stream/);
  await ui.page.waitForResponse(/nodes\/stream/);
  expect(await ui.run.figure("Elapsed").innerText()).toBe(elapsed);
  await ui.page.request.get(second.loginUrl);
  await expect(banner).toBeHidden();
  await ui.page.close();
  await proxy.stop();
});
