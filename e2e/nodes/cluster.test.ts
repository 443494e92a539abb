import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { NODES, PODS } from "@/sandbox/paths";
import { containersOf, isServing } from "@/sandbox/pods";
import { application, serviceFor } from "@/sandbox/real/application";
import { until } from "@/sandbox/until";
import { deployment, job } from "@/test/builders";
import { useRealCluster } from "../support/real-cluster";
import { printed } from "../support/sluice";

const ROOT = join(import.meta.dirname, "../..");

function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const processes = () =>
  readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => ({
      pid,
      parent: orNothing(() => /PPid:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]),
      network: orNothing(() => readlinkSync(`/proc/${pid}/ns/net`)),
      name: orNothing(() => readFileSync(`/proc/${pid}/comm`, "utf8").trim()),
      startedAt: orNothing(() => readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ")[19]),
    }));

function descendantsOf(pid: string, all = processes()): ReturnType<typeof processes> {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

const host = () => ({
  links: Object.keys(networkInterfaces()),
  mounts: readFileSync("/proc/self/mounts", "utf8"),
  settings: ["kernel/hostname", "kernel/panic", "vm/overcommit_memory", "net/ipv4/ip_forward"].map((name) =>
    readFileSync(`/proc/sys/${name}`, "utf8"),
  ),
  folders: ["/var/lib/kubelet", "/var/log/pods", "/run/containerd", "/var/lib/cni", "/opt/containerd"].map(existsSync),
});

describe("a cluster of real nodes", () => {
  const cluster = useRealCluster();

  test("counts the requests that a power cut loses, and none that a dead kubelet does not", async () => {
    await cluster.load(
      ["a", "b"].map((node) => [deployment(`on-${node}`, [node], application()), serviceFor(`on-${node}`)]),
    );
    const traffic = await cluster.traffic(["on-a", "on-b"]);
    await cluster.node("b").stopKubelet();
    await cluster.node("a").powerOff();
    await expect(cluster.node("a").run("true")).rejects.toMatchObject({ exitCode: 255 });
    await cluster.node("a").powerOn();
    await until("the restart", async () =>
      (await cluster.api.list(PODS)).some((pod) => containersOf(pod)[0].restartCount === 1 && isServing(pod)),
    );
    const tallies = await traffic.stop();
    expect(tallies["on-a"].failures).not.toEqual([]);
    expect(tallies["on-b"].failures).toEqual([]);
    expect(tallies["on-b"].sent).toBeGreaterThan(10);
  });

  test("reboots a node when a pod asks for it, and has the pod's log", async () => {
    const bootOf = async (name: string) => (await cluster.api.get(`${NODES}/${name}`)).status?.nodeInfo.bootID;
    const before = await bootOf("c");
    const script =
      "[ -e /machine/patched ] && echo patched $NODE && exit 0; touch /machine/patched; request-reboot; sleep 600";
    await cluster.api.create(job("patch", ["c"], application({ script }, { spec: { nodeName: "c" } })));
    const done = await until("the Job", async () =>
      (await cluster.api.list(PODS)).find(({ status }) => status?.phase === "Succeeded"),
    );
    expect([await bootOf("c"), cluster.node("c").boots]).toEqual([expect.not.stringMatching(before), 1]);
    expect((await cluster.kubectl("logs", done.metadata.name)).stdout).toBe("patched c");
  });
});

test("Ctrl-C leaves no process or file behind, and the host is as it was", async () => {
  const before = host();
  const program = `
    const { startRealCluster } = await import("./sandbox/real/cluster.ts");
    const { SHOP } = await import("./sandbox/real/shop.ts");
    const cluster = await startRealCluster();
    await cluster.load(SHOP);
    await cluster.traffic(["web"]);
    console.log("Running in", cluster.folder);`;
  const owner = execa(process.execPath, ["--import=tsx", "--input-type=module", "--eval", program], {
    cwd: ROOT,
    reject: false,
    stdin: "ignore",
  });
  onTestFinished(() => void owner.kill());
  const [, folder] = await printed(owner, /Running in (\S+)\n/);
  const started = descendantsOf(`${owner.pid}`);
  expect(started.map(({ name }) => name)).toEqual(expect.arrayContaining(["kubelet", "kube-proxy", "httpd"]));
  expect(host()).toEqual(before);

  owner.kill("SIGINT");
  const left = () =>
    processes().filter(
      (now) => now.network && started.some((it) => it.pid === now.pid && it.startedAt === now.startedAt),
    );
  await expect.poll(() => [left(), existsSync(folder)], { timeout: 60_000 }).toEqual([[], false]);
  expect(host()).toEqual(before);
});

test("where namespaces cannot be made, the tier fails and says why", async () => {
  const { exitCode, stderr } = await execa(
    "setpriv",
    ["--bounding-set=-sys_admin", process.execPath, "scripts/test-nodes.js", "--help"],
    { cwd: ROOT, reject: false },
  );
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/^error: Real nodes cannot run here: .*namespaces/)]);
});
