import { execa } from "execa";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { Observer } from "@/e2e/support/observer";
import { runSluice } from "@/e2e/support/sluice";
import type { Preview } from "@/lib/api/preview";
import { startSandbox, type Sandbox } from "@/sandbox/sandbox";
import { findTool } from "@/sandbox/tools";
import { until } from "@/sandbox/until";
import { budget, deployment, job, nodes, object, pod } from "@/test/builders";
import { codes, finding } from "@/test/previews";
import { nodePool, pool } from "@/test/what-ifs";
import { fileWith } from "../built/fixtures";

let sandbox: Sandbox;

beforeAll(async () => void (sandbox = await startSandbox()));
afterEach(() => sandbox.reset());
afterAll(() => sandbox.stop());

const sluice = (line: string, ...more: string[]) =>
  runSluice([...line.split(" "), ...more], { env: { KUBECONFIG: sandbox.kubeconfig } });
const preview = async (line = "a"): Promise<Preview> => JSON.parse((await sluice(`preview ${line} -o json`)).stdout);

async function observe(): Promise<Observer> {
  const observer = await Observer.start(sandbox);
  onTestFinished(() => observer.stop());
  return observer;
}

const FULL = [pool("web", ["a", "b"]), deployment("api", ["a"], { cpu: 3 }), pod("ballast", "b", { cpu: 3 })];

test("in a full pool that grows, a surge waits for the new node and nothing goes down", async () => {
  await sandbox.load(FULL);
  await sandbox.autoscale({ pool: "web", max: 3, joinMs: 7000 });
  const observer = await observe();
  const { exitCode, stdout } = await sluice("drain a --surge");
  await observer.catchUp();
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining("waiting for a new node")]);
  expect(observer.lowestReady("api")).toBe(1);
});

test("when an autoscaler out of sight says no, the run pauses with its words and the replica serves", async () => {
  await sandbox.load(FULL);
  await sandbox.autoscale({ pool: "web", max: 2, hidden: true });
  const observer = await observe();
  const { exitCode, stdout, stderr } = await sluice("drain a --surge --autoscaled web");
  await observer.catchUp();
  expect([exitCode, stdout + stderr]).toEqual([1, expect.stringContaining("cluster-autoscaler says")]);
  expect(observer.lowestReady("api")).toBe(1);
});

test("under Karpenter a budget of one only paces a full pool, up to the NodePool's limit", async () => {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const definition = object(["apiextensions.k8s.io/v1", "CustomResourceDefinition"], "nodepools.karpenter.sh", {
    spec: {
      group: "karpenter.sh",
      scope: "Cluster",
      names: { kind: "NodePool", plural: "nodepools" },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  });
  await sandbox.api.apply(definition);
  onTestFinished(() => sandbox.api.delete(definition));
  await sandbox.load(
    pool("web", ["a", "b"], { labels: { "karpenter.sh/nodepool": "web" } }),
    deployment("api", ["a", "a", "b", "b"], { cpu: "1800m" }),
    budget("api", { maxUnavailable: 1 }),
  );
  const verdictAt = async (cpu: number) => {
    await until("the NodePool is served", () =>
      sandbox.api.apply(nodePool("web", { limits: { cpu } })).catch(() => false),
    );
    return (await preview()).verdict;
  };
  expect([await verdictAt(12), await verdictAt(8)]).toEqual(["safe", "blocked"]);
});

test.each(["deployment", "poddisruptionbudget"])(
  "a fix's command for a %s leads to the verdict that it carries",
  async (kind) => {
    await sandbox.load(nodes("a", "b"), deployment("api", ["a"]), budget("api", { minAvailable: 1 }));
    const fix = finding(await preview(), "budget-blocks").fixes!.find(({ command }) => command?.includes(kind))!;
    const kubectl = `kubectl() { '${await findTool("kubectl")}' --kubeconfig '${sandbox.kubeconfig}' "$@"; }`;
    await execa("sh", ["-c", `${kubectl}; ${fix.command}`]);
    await sandbox.kubectl("wait", "pdb/api", "--for=jsonpath={.status.disruptionsAllowed}=1", "--timeout=60s");
    const after = await preview();
    expect([after.verdict, codes(after)]).toEqual([fix.verdict, expect.not.arrayContaining(["blocker budget-blocks"])]);
  },
);

test("a plan refuses a Job that started after its review, and the flags that it prints accept that", async () => {
  await sandbox.load(nodes("a", "b"), deployment("api", ["a"]));
  const plan = fileWith(await preview(), "plan.json");
  await sandbox.api.create(job("report", [""], { spec: { nodeSelector: { "kubernetes.io/hostname": "a" } } }));
  await until(
    "the Job runs",
    async () =>
      (await sandbox.api.list("/api/v1/pods")).filter(({ status }) => status?.phase === "Running").length === 2,
  );

  const { exitCode, stderr } = await sluice("drain --yes --plan", plan);
  expect([exitCode, stderr.split("New since the plan was made:")[1]]).toEqual([1, expect.stringContaining("report")]);
  expect((await sandbox.api.get("/api/v1/nodes/a")).spec?.unschedulable).toBeUndefined();

  const [flags] = stderr.match(/--accept \S+( --accept \S+)*/)!;
  expect((await sluice(`drain ${flags} --plan`, plan)).exitCode).not.toBe(1);
});
