import { readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { Observer } from "@/e2e/support/observer";
import { BIN, isolatedEnv, printed, runSluice, temporaryFolder } from "@/e2e/support/sluice";
import { startSandbox, type Sandbox } from "@/sandbox/sandbox";
import { findTool } from "@/sandbox/tools";
import { budget, daemonSet, deployment, nodes } from "@/test/builders";
import { fileWith } from "../built/fixtures";

let sandbox: Sandbox;
let dataDir = temporaryFolder();

beforeAll(async () => void (sandbox = await startSandbox()));
afterEach(() => {
  dataDir = temporaryFolder();
  return sandbox.reset();
});
afterAll(() => sandbox.stop());

const sluice = (line: string, ...more: string[]) =>
  runSluice([...line.split(" "), ...more], { env: { KUBECONFIG: sandbox.kubeconfig, SLUICE_DATA_DIR: dataDir } });

const cordoned = async () =>
  (await sandbox.api.list("/api/v1/nodes")).flatMap(({ metadata, spec }) => (spec?.unschedulable ? metadata.name : []));

const appsOn = async (node: string) =>
  (await sandbox.api.list("/api/v1/pods")).flatMap(({ metadata, spec }) =>
    spec?.nodeName === node ? metadata.labels?.app : [],
  );

async function observe(): Promise<Observer> {
  const observer = await Observer.start(sandbox);
  onTestFinished(() => observer.stop());
  return observer;
}

test("a drain empties a node within a budget of one", async () => {
  await sandbox.load(
    nodes("a", "b"),
    deployment("web", ["a", "a", "a", "b"]),
    budget("web", { maxUnavailable: 1 }),
    daemonSet("logs"),
  );
  const observer = await observe();
  const { exitCode, stdout, stderr } = await sluice("drain a --ignore-daemonsets");
  await observer.catchUp();
  expect([exitCode, stderr, stdout]).toEqual([0, "", expect.stringContaining("SUCCEEDED")]);
  expect([await appsOn("a"), await cordoned()]).toEqual([["logs"], ["a"]]);
  expect([observer.lowestReady("web"), observer.readyNow("web")]).toEqual([3, 4]);
  expect(observer.removed.map(({ removal }) => removal?.by)).toEqual(["eviction", "eviction", "eviction"]);
});

test("a roll runs --exec while the node is empty and cordoned, and a failure is resumed with a new command", async () => {
  await sandbox.load(nodes("a", "b", "c"), deployment("web", ["a", "b"]));
  const observer = await observe();
  const log = join(temporaryFolder(), "log");
  const kubectl = await findTool("kubectl");
  const record = `{ '${kubectl}' get nodes -o name --field-selector spec.unschedulable=true
    '${kubectl}' get pods -o name --field-selector spec.nodeName=$NODE; } >> '${log}'`;

  const failed = await sluice("roll a b --keep-order --exec", `test $NODE = a && ${record}`);
  expect([failed.exitCode, await cordoned()]).toEqual([1, ["b"]]);
  const [, id] = failed.stderr.match(/sluice resume (\S+)/)!;
  expect((await sluice(`show ${id} -o json`)).stdout).not.toContain(log);

  expect((await sluice(`resume ${id} --exec`, record)).exitCode).toBe(0);
  await observer.catchUp();
  expect(readFileSync(log, "utf8")).toBe("node/a\nnode/b\n");
  expect([await cordoned(), observer.appsAtZero]).toEqual([[], []]);
});

test("Ctrl-C pauses a drain, and another terminal resumes it and takes a pod's way out", async () => {
  await sandbox.load(nodes("a", "b"), deployment("held", ["a", "b"]), budget("held", { maxUnavailable: 0 }));
  const drain = sluice("drain a --yes");
  const [, id, pod] = await printed(drain, /sluice unstick delete (\S+) (\S+) /);
  drain.kill("SIGINT");
  expect(await drain).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/Still cordoned: a\.\n.*sluice resume/),
  });
  expect(JSON.parse((await sluice("list --active -o json")).stdout).drains).toMatchObject([{ id, state: "paused" }]);

  const resumed = sluice(`resume ${id}`);
  await printed(resumed, /is stuck/);
  expect(await sluice(`unstick delete ${id} ${pod}`)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("--yes"),
  });
  expect(await appsOn("a")).toEqual(["held"]);
  expect((await sluice(`unstick delete ${id} ${pod} --yes`)).exitCode).toBe(0);
  expect([(await resumed).exitCode, await appsOn("a")]).toEqual([0, []]);
});

test("another terminal ends a node's maintenance, and cancels what SIGTERM left", async () => {
  await sandbox.load(nodes("a", "b"));
  const roll = sluice("roll a b --keep-order");
  const [, id] = await printed(roll, /sluice maintenance done (\S+) a /);
  await Promise.all([printed(roll, /sluice maintenance done \S+ b /), sluice(`maintenance done ${id} a`)]);
  roll.kill("SIGTERM");
  expect([(await roll).exitCode, await cordoned()]).toEqual([1, ["b"]]);
  expect(await sluice(`cancel ${id}`)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("CANCELLED") });
  expect(await cordoned()).toEqual([]);
});

test("a missing right and an expired login are each named in one line, and nothing changes", async () => {
  await sandbox.load(nodes("a"));
  for (const [identity, cause] of [
    [{ user: "viewer", groups: [] }, /^error: .*list (nodes|pods).*$/],
    [{ token: "expired" }, /^error: .*log in.*$/i],
  ] as const) {
    const { exitCode, stderr } = await sluice("drain a --yes --kubeconfig", sandbox.kubeconfigFor(identity));
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(cause)]);
  }
  expect(await cordoned()).toEqual([]);
});

test("kubectl sluice previews, and a snapshot gives the same findings", async () => {
  await sandbox.load(nodes("a", "b"), deployment("only", ["a"]));
  const plugins = temporaryFolder();
  symlinkSync(BIN, join(plugins, "kubectl-sluice"));
  const live = await execa(await findTool("kubectl"), ["sluice", "preview", "a", "-o", "json"], {
    env: { ...isolatedEnv(), KUBECONFIG: sandbox.kubeconfig, PATH: plugins + delimiter + process.env.PATH },
    reject: false,
  });
  const saved = await sluice("preview a -o json --snapshot", fileWith((await sluice("snapshot")).stdout));
  const risksIn = (json: string) =>
    JSON.parse(json).findings.flatMap(({ id, severity }: { id: string; severity: string }) =>
      severity === "risk" ? id : [],
    );
  expect([live.exitCode, saved.exitCode]).toEqual([2, 2]);
  expect(risksIn(saved.stdout)).toEqual(risksIn(live.stdout));
});
